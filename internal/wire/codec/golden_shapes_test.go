package codec_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/wire/codec"
)

func TestGoldenShapes(t *testing.T) {
	var parts []string
	for _, stream := range []struct {
		name string
		play func() (*codec.Schema, []goldenSnapshot)
	}{
		{"nested, to an owner", func() (*codec.Schema, []goldenSnapshot) { return playNested(t, 1) }},
		{"nested, to a spectator", func() (*codec.Schema, []goldenSnapshot) { return playNested(t, 0) }},
		{"tiles", func() (*codec.Schema, []goldenSnapshot) { return playTiles(t) }},
	} {
		s, snapshots := stream.play()
		parts = append(parts, fmt.Sprintf("%q: {\"schema\": %s,\n\"snapshots\": %s}", stream.name, marshal(t, s), lines(t, snapshots)))
	}
	checkGolden(t, "shapes", "{"+strings.Join(parts, ",\n")+"}")
}

func TestGoldenShapeMessages(t *testing.T) {
	s := nestedShapes(t)
	var all []map[string]any
	for _, text := range []string{
		`{"offer":[],"path":[],"terms":{"price":0,"until":0},"gold":0,"mask":"0","note":""}`,
		`{"offer":[{"kind":"stone","count":500,"runes":[null,70000]},null,{"kind":"wood","count":2.5,"runes":[]}],"path":[null,{"x":30,"y":-40}],
		  "terms":{"price":7.13,"until":1798675200000},"gold":3e12,"mask":"18446744073709551615","note":"meet at 5\r\n30\tgold\r\u0000é, and more"}`,
		`{"offer":[],"path":[{"x":1,"y":2}],"terms":{"price":-1,"until":-1e30},"gold":4294967296.5,"mask":"9007199254740993","note":"\n\n"}`,
	} {
		var given map[string]any
		if err := json.Unmarshal([]byte(text), &given); err != nil {
			t.Fatal(err)
		}
		l := &s.Commands[0]
		sent := l.NewRecord()
		for name, value := range given {
			give(codec.Bind(l, sent), name, value)
		}
		message := s.AppendCommand(nil, codec.Command{Number: 1, Record: sent})
		var got codec.Command
		if err := s.DecodeCommand(message, &got); err != nil {
			t.Fatal(err)
		}
		all = append(all, map[string]any{"given": given, "decoded": valuesOf(l, got.Record), "bytes": hex.EncodeToString(message)})
	}
	checkGolden(t, "shape-messages", lines(t, all))
}
