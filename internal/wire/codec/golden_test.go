package codec_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// The files in proto/testdata are the wire's promise, and the TypeScript tests read
// them too. A change in their bytes needs a new version of the schema.
const goldenDir = "../../../proto/testdata/"

var update = flag.Bool("update", false, "rewrite the golden files in proto/testdata")

func marshal(t fataler, v any) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return data
}

// lines writes a JSON array with an item on each line.
func lines[T any](t fataler, items []T) string {
	var all []string
	for _, item := range items {
		all = append(all, string(marshal(t, item)))
	}
	return "[\n" + strings.Join(all, ",\n") + "\n]"
}

func readGolden(t fataler, name string, into any) []byte {
	t.Helper()
	data, err := os.ReadFile(goldenDir + name + ".json")
	if err == nil && into != nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	return data
}

func checkGolden(t *testing.T, name, text string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(goldenDir+name+".json", []byte(text+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got := strings.ReplaceAll(string(readGolden(t, name, nil)), "\r", ""); got != text+"\n" {
		t.Errorf("the wire no longer matches proto/testdata/%s.json; -update and git diff show how", name)
	}
}

func TestGoldenSchema(t *testing.T) {
	text, err := json.MarshalIndent(everyShape(t), "", " ")
	if err != nil {
		t.Fatal(err)
	}
	checkGolden(t, "schema", string(text))
}

type goldenSnapshot struct {
	Bytes  string         `json:"bytes"`
	Header map[string]any `json:"header"`
	// Digest is the SHA-256 of the view as compact JSON with sorted keys. Only some snapshots spell the view out.
	Digest string          `json:"digest"`
	View   json.RawMessage `json:"view,omitempty"`
}

// snapshotOf decodes a message, and returns it in the form of the golden files.
func snapshotOf(t fataler, s *codec.Schema, d *codec.Decoder, message []byte) goldenSnapshot {
	t.Helper()
	h := decode(t, d, message)
	view := marshal(t, viewOf(s, d.Frame()))
	digest := sha256.Sum256(view)
	return goldenSnapshot{hex.EncodeToString(message), map[string]any{
		"keyframe": h.Keyframe, "tick": h.Tick, "since": h.Since, "interval": h.Interval, "resting": h.Resting, "input": h.Input, "lead": h.Lead,
	}, hex.EncodeToString(digest[:]), view}
}

func viewOf(s *codec.Schema, f *codec.Frame) map[string]any {
	view := valuesOf(&s.Values, f.Values)
	for i := range s.Tables {
		table, rows := &s.Tables[i], []any{}
		for j := range f.Tables[i].Len() {
			row, fields := f.Tables[i].Row(j), valuesOf(&table.Layout, f.Tables[i].Record(j))
			fields["id"], fields["owner"], fields["cuts"] = row.ID, row.Owner, row.Cuts
			if table.Field("body") != nil {
				points := [][2]float64{}
				for _, p := range row.Trail.Points {
					points = append(points, [2]float64{float64(p.X), float64(p.Y)})
				}
				fields["body"] = map[string]any{"first": row.Trail.First, "points": points}
			}
			rows = append(rows, fields)
		}
		view[table.Name] = rows
	}
	for i := range s.Grids {
		g, cells := &s.Grids[i], []float64{}
		for n := range g.Width * g.Height {
			if cell := g.At(f.Grids[i], n%g.Width, n/g.Width); g.Cell.Kind == codec.KindVector {
				v := g.Cell.Vector(cell)
				cells = append(cells, v[:g.Cell.Dims]...)
			} else {
				cells = append(cells, g.Cell.Float(cell))
			}
		}
		view[g.Name] = cells
	}
	for i := range s.Tilemaps {
		m, cells := &s.Tilemaps[i], []any{}
		for n := range m.Width * m.Height {
			var value any
			if cell := (codec.Record{0}); m.Received(f.Tilemaps[i], n%m.Width, n/m.Width) {
				m.Cell.SetInt(cell, f.Tilemaps[i].At(n))
				value = valueOf(&m.Cell, cell)
			}
			cells = append(cells, value)
		}
		view[m.Name] = cells
	}
	return view
}

// A player under a budget, the spectators and a newcomer among them watch a
// world that plays, rests and plays again at another send interval.
func TestGoldenStreams(t *testing.T) {
	s := everyShape(t)
	w, e := newWorld(s, 7), codec.NewEncoder(s)
	player, spectators := newAudience(e, 1, 1), newAudience(e, 0, 2)
	player.view.Budget = 220
	streams, decoders := map[string][]goldenSnapshot{}, map[string]*codec.Decoder{}
	record := func(name string, message []byte) {
		if len(message) == 0 {
			return
		}
		if decoders[name] == nil {
			decoders[name] = codec.NewDecoder(s)
		}
		snapshot := snapshotOf(t, s, decoders[name], message)
		if len(streams[name]) > 1 || name != "player" {
			snapshot.View = nil
		}
		streams[name] = append(streams[name], snapshot)
	}
	for range 20 {
		w.step()
	}
	for n := range 60 {
		if n < 20 || n >= 30 {
			w.step()
			player.shuffle(w)
		}
		if n == 45 {
			player.view.Reset()
		}
		interval := 1 + n/40
		since := advance(t, e, w.frame, 1+(n-1)/40, interval)
		message, _ := player.send(t, w, since, interval)
		record("player", message)
		message, _ = spectators.send(t, w, since, interval)
		record("spectator", message)
		if n == 50 {
			record("newcomer", spectators.view.AppendKeyframe(nil))
		} else if n > 50 {
			record("newcomer", message)
		}
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(streams)) {
		parts = append(parts, `"`+name+`": `+lines(t, streams[name]))
	}
	checkGolden(t, "streams", "{"+strings.Join(parts, ",\n")+"}")
}

type goldenMessage struct {
	Type    string         `json:"type"`
	Name    string         `json:"name"`
	Number  uint32         `json:"number"`
	Tick    float64        `json:"tick"`
	Given   map[string]any `json:"given"`
	Decoded map[string]any `json:"decoded"`
	Bytes   string         `json:"bytes"`
}

// fill gives every field a value that is often out of range or halfway between two steps.
func fill(l *codec.Layout, random *rand.Rand) (codec.Record, map[string]any) {
	r, given := l.NewRecord(), map[string]any{}
	for i := range l.Fields {
		f := &l.Fields[i]
		number := func() float64 {
			x := 1.3 * f.Max * float64(random.IntN(2001)-1000) / 1000
			if random.IntN(2) == 0 {
				return (math.Floor(x/f.Step) + 0.5) * f.Step
			}
			return x
		}
		switch f.Kind {
		case codec.KindString:
			text := strings.ReplaceAll(texts[random.IntN(len(texts))], "\xff", "")
			f.SetText(r, text)
			given[f.Name] = text
		case codec.KindBool, codec.KindEnum:
			f.SetInt(r, random.Int64N(3))
			given[f.Name] = valueOf(f, r)
		case codec.KindVector:
			v, axes := [3]float64{number(), number(), number()}, map[string]float64{}
			f.SetVector(r, v)
			for i := range f.Dims {
				axes["xyz"[i:i+1]] = v[i]
			}
			given[f.Name] = axes
		default:
			x := number()
			f.SetFloat(r, x)
			given[f.Name] = x
		}
	}
	return r, given
}

func TestGoldenMessages(t *testing.T) {
	s, random := everyShape(t), rand.New(rand.NewPCG(1, 1))
	var all []goldenMessage
	for n := range 32 {
		m := goldenMessage{Number: 1 << n, Tick: float64(random.Uint32() >> n)}
		var message []byte
		var sent, got codec.Record
		var err error
		l := &s.Input
		switch kind := n / 8 % 2; n % 8 {
		case 0:
			var c codec.Command
			m.Type, m.Tick, l = "command", 0, &s.Commands[kind]
			sent, m.Given = fill(l, random)
			message = s.AppendCommand(nil, codec.Command{Number: m.Number, Type: kind, Record: sent})
			err = s.DecodeCommand(message, &c)
			got = c.Record
		case 1:
			var e codec.Event
			m.Type, l = "event", &s.Events[kind]
			sent, m.Given = fill(l, random)
			message = codec.AppendEvent(nil, m.Number, s.AppendEventBody(nil, codec.Event{Type: kind, Tick: proto.Tick(m.Tick), Record: sent}))
			err = s.DecodeEvent(message, &e)
			got = e.Record
		default:
			var in codec.Input
			m.Type, m.Tick = "input", m.Tick+float64(random.IntN(1000))/1000
			sent, m.Given = fill(l, random)
			message = s.AppendInput(nil, codec.Input{Number: m.Number, Seen: m.Tick, Record: sent})
			err = s.DecodeInput(message, &in)
			got = in.Record
		}
		if err != nil || !slices.Equal(got, sent) {
			t.Fatalf("%s %d decodes to %v, %v; want %v", m.Type, n, got, err, sent)
		}
		m.Name, m.Decoded, m.Bytes = l.Name, valuesOf(l, got), hex.EncodeToString(message)
		all = append(all, m)
	}
	checkGolden(t, "messages", lines(t, all))
}

func TestASchemaSurvivesTheJourneyAsJSON(t *testing.T) {
	sent := marshal(t, everyShape(t))
	s, err := codec.ParseSchema(sent)
	if err != nil {
		t.Fatal(err)
	}
	if got := marshal(t, s); !bytes.Equal(got, sent) {
		t.Fatalf("got\n%s\nwant\n%s", got, sent)
	}
}
