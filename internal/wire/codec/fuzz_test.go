package codec_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
)

func fromHex(t fataler, text string) []byte {
	data, err := hex.DecodeString(text)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return data
}

// Any schema that is accepted compiles to itself, and carries a world.
func FuzzSchema(f *testing.F) {
	f.Add(marshal(f, everyShape(f)))
	f.Add(marshal(f, nestedShapes(f)))
	f.Add([]byte(`{"version":1,"tables":[{"name":"t","cap":2,"fields":[{"name":"a","kind":"linear","min":-1,"max":2,"bits":3}]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := codec.ParseSchema(data)
		if err != nil {
			return
		}
		again, err := codec.ParseSchema(marshal(t, s))
		if err != nil || !bytes.Equal(marshal(t, again), marshal(t, s)) {
			t.Fatalf("%s compiles to something else: %v", marshal(t, s), err)
		}
		if len(s.Tilemaps) > 0 {
			return // a world has no tiles
		}
		for _, g := range s.Grids {
			if g.Width*g.Height*g.Block*g.Block > 1<<16 {
				return // valid, but slow to play
			}
		}
		w, e := newWorld(s, 1), codec.NewEncoder(s)
		a := newAudience(e, 1, 1)
		for range 3 {
			w.step()
			a.send(t, w, advance(t, e, w.frame, 1, 1), 1)
		}
	})
}

// Whatever is decoded is a valid frame, and a keyframe mends whatever is not.
func FuzzSnapshots(f *testing.F) {
	s := everyShape(f)
	var streams map[string][]goldenSnapshot
	readGolden(f, "streams", &streams)
	for _, stream := range streams {
		f.Add(fromHex(f, stream[0].Bytes), fromHex(f, stream[1].Bytes), fromHex(f, stream[2].Bytes))
	}
	keyframe, clean := fromHex(f, streams["player"][0].Bytes), codec.NewDecoder(s)
	decode(f, clean, keyframe)
	want := viewOf(s, clean.Frame())
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		d, failed := codec.NewDecoder(s), true
		for _, message := range [][]byte{a, b, c} {
			_, err := d.Decode(message)
			if failed && len(message) > 0 && message[0] >= wire.DownDelta && !errors.Is(err, codec.ErrNeedKeyframe) {
				t.Fatalf("a delta with no keyframe before it gives %v", err)
			}
			if failed = err != nil; !failed {
				viewOf(s, d.Frame()) // panics on an enum or a string that is out of range
				advance(t, codec.NewEncoder(s), d.Frame(), 0, 1)
			}
		}
		if decode(t, d, keyframe); !reflect.DeepEqual(viewOf(s, d.Frame()), want) {
			t.Fatal("something outlived a keyframe")
		}
	})
}

// Whatever follows a golden keyframe of the nested shapes or of tiles decodes to a valid frame, or is refused.
func FuzzShapes(f *testing.F) {
	var streams map[string]struct {
		Schema    json.RawMessage
		Snapshots []goldenSnapshot
	}
	readGolden(f, "shapes", &streams)
	for name, stream := range streams {
		for _, snapshot := range stream.Snapshots {
			f.Add(name, fromHex(f, snapshot.Bytes))
		}
	}
	f.Fuzz(func(t *testing.T, name string, message []byte) {
		s, err := codec.ParseSchema(streams[name].Schema)
		if err != nil {
			return
		}
		d := codec.NewDecoder(s)
		decode(t, d, fromHex(t, streams[name].Snapshots[0].Bytes))
		if _, err := d.Decode(message); err == nil {
			viewOf(s, d.Frame()) // panics on an enum or a length that is out of range
			advance(t, codec.NewEncoder(s), d.Frame(), 0, 1)
		}
	})
}

func FuzzNestedCommand(f *testing.F) {
	s := nestedShapes(f)
	f.Add(s.AppendCommand(nil, codec.Command{Record: newThing(&s.Commands[0], rand.New(rand.NewPCG(1, 1))).record}))
	fuzzMessages(f, "", s.DecodeCommand, s.AppendCommand)
}

// fuzzMessages checks that whatever is accepted encodes to a message that means the same.
func fuzzMessages[M any](f *testing.F, kind string, decode func([]byte, *M) error, encode func([]byte, M) []byte) {
	var golden []goldenMessage
	readGolden(f, "messages", &golden)
	for _, m := range golden {
		if m.Type == kind {
			f.Add(fromHex(f, m.Bytes))
		}
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		var got, again M
		if decode(message, &got) != nil {
			return
		}
		if err := decode(encode(nil, got), &again); err != nil || !reflect.DeepEqual(got, again) {
			t.Fatalf("%+v comes back as %+v, %v", got, again, err)
		}
	})
}

func FuzzInput(f *testing.F) {
	s := everyShape(f)
	fuzzMessages(f, "input", s.DecodeInput, s.AppendInput)
}

func FuzzCommand(f *testing.F) {
	s := everyShape(f)
	fuzzMessages(f, "command", s.DecodeCommand, s.AppendCommand)
}

func FuzzEvent(f *testing.F) {
	s := everyShape(f)
	fuzzMessages(f, "event", s.DecodeEvent, func(dst []byte, e codec.Event) []byte {
		return codec.AppendEvent(dst, e.Number, s.AppendEventBody(nil, e))
	})
}
