package gametest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/roomtide/roomtide/internal/tool/translate"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/roomd/game"
)

// CheckTypes fails if the file at path, usually web/types.gen.ts, is not the
// TypeScript that the game's Go types generate. If a row has a Predict, it also fails
// if that cannot be translated, or if rules.gen.ts in the same folder is not its
// translation. With ROOMTIDE_UPDATE=1 in the environment it writes the files instead.
func CheckTypes(tb testing.TB, def game.Definition, path string) {
	tb.Helper()
	g := compiled(tb, def)
	checkFile(tb, path, g.TypeScript())
	path = filepath.Join(filepath.Dir(path), translate.File)
	if !translate.HasRules(g) {
		if translate.IsOutput(path) && (!updating() || os.Remove(path) != nil) {
			tb.Fatalf("gametest: no row has a Predict any more, so delete %s", path)
		}
		return
	}
	rules, err := translate.Rules(tb.Context(), translate.SourceOf(g, ""))
	if err != nil {
		tb.Fatalf("gametest: the rules cannot be translated for the page:\n%v", err)
	}
	checkFile(tb, path, rules)
}

func updating() bool { return os.Getenv("ROOMTIDE_UPDATE") == "1" }

func checkFile(tb testing.TB, path string, want []byte) {
	tb.Helper()
	if updating() {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, want, 0o644)); err != nil {
			tb.Fatalf("gametest: %v", err)
		}
	}
	const advice = "To write it, run this test with ROOMTIDE_UPDATE=1."
	got, err := os.ReadFile(path)
	if err != nil {
		tb.Fatalf("gametest: %v\n%s", err, advice)
	}
	// Git may have given the file the line endings of Windows.
	gotLines := bytes.Split(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), []byte("\n"))
	wantLines := bytes.Split(want, []byte("\n"))
	for i := range max(len(gotLines), len(wantLines)) {
		if has, should := lineAt(gotLines, i), lineAt(wantLines, i); has != should {
			tb.Fatalf("gametest: %s is out of date at line %d.\n has: %.300s\nwant: %.300s\n%s", path, i+1, has, should, advice)
		}
	}
}

func lineAt(lines [][]byte, i int) string {
	if i < len(lines) {
		return string(lines[i])
	}
	return "the end of the file"
}

// trace is a player's inputs, each with the predicted state that followed it.
type trace struct {
	steps  [][]byte
	inputs uint32 // the number of the last one traced
}

// CheckTrace collects this player's inputs while play runs, each with the predict
// fields of the player's own rows as the next snapshot gave them. It then compares
// that with the file at path, or writes the file under ROOMTIDE_UPDATE=1. A
// TypeScript test reads the file, runs the page's predictor from each step's rows
// with the next step's input, rounds, and must get that step's rows exactly.
//
//	{"version":1,"tick_rate":30,"schema":{...},"steps":[
//	{"rows":{"dots":{"cuts":0,"x":12,"y":40}}},
//	{"input":{"dx":1,"dy":0},"rows":{"dots":{"cuts":0,"x":20,"y":40}}}
//	]}
//
// The player must have had a snapshot, and must send one input for each tick.
// Cuts changes when the row teleports.
func (c *Client[W, I]) CheckTrace(path string, play func()) {
	tb := c.room.tb
	tb.Helper()
	c.trace = &trace{inputs: c.inputs}
	c.traceStep(nil)
	play()
	file := fmt.Appendf(nil, "{\"version\":1,\"tick_rate\":%d,\"schema\":%s,\"steps\":[\n%s\n]}\n",
		c.room.game.Info().TickRate, c.room.game.Schema(), bytes.Join(c.trace.steps, []byte(",\n")))
	c.trace = nil
	checkFile(tb, path, file)
}

func (c *Client[W, I]) traceTick() {
	if c.trace.inputs++; c.inputs != c.trace.inputs || c.header.Input != c.inputs {
		c.room.tb.Fatalf("gametest: a trace needs one input and one snapshot in each tick, and tick %d broke that", c.room.Tick())
	}
	c.traceStep(codec.Bind(&c.room.types.Wire.Input, c.record).Plain(nil))
}

func (c *Client[W, I]) traceStep(input map[string]any) {
	own := map[string]any{}
	for i := range c.room.types.Wire.Tables {
		table, rows := &c.room.types.Wire.Tables[i], &c.decoder.Frame().Tables[i]
		for j := rows.Len() - 1; j >= 0; j-- { // the oldest comes last, and stays
			if row := rows.Row(j); row.Owner == c.player {
				if fields := codec.Bind(&table.Layout, rows.Record(j)).Plain(isPredicted); len(fields) > 0 {
					fields["cuts"], own[table.Name] = row.Cuts, fields
				}
			}
		}
	}
	step, err := json.Marshal(struct {
		Input map[string]any `json:"input,omitzero"`
		Rows  map[string]any `json:"rows"`
	}{input, own})
	c.room.check(err)
	c.trace.steps = append(c.trace.steps, step)
}

func isPredicted(f *codec.Field) bool { return f.Predict }
