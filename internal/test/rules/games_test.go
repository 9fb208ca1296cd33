package rules

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/roomtide/roomtide/games/dots"
	"github.com/roomtide/roomtide/games/sea"
	"github.com/roomtide/roomtide/games/serpent"
	"github.com/roomtide/roomtide/games/shooter"
	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/roomd/game"
)

// ranges narrows the fields of a random row to where play is.
type ranges map[string][2]float64

// bundled lists the games. The first table of each has its rule.
var bundled = []struct {
	game.Definition
	ranges
}{
	{dots.Game, nil},
	{shooter.Game, ranges{"x": {-23, 23}, "y": {-17, 17}, "z": {0, 6}, "health": {0, 20}}},
	{serpent.Game, ranges{"x": {-1800, 1800}, "y": {-1800, 1800}, "score": {0, 9}}},
	{sea.Game, ranges{"x": {0, 1024}, "y": {0, 1024}}},
}

func TestEachGamesRuleGivesTheSameBitsInNode(t *testing.T) {
	for _, g := range bundled {
		t.Run(engine.GameOf(g.Definition).Info().Name, gameTrial(g.Definition, g.ranges, *steps).inNode)
	}
}

// randomFields returns a random record, and its fields as a page has them.
func randomFields(r *rand.Rand, layout *codec.Layout, narrowed ranges) (codec.Record, map[string]any) {
	record, fields := layout.NewRecord(), map[string]any{}
	for i := range layout.Fields {
		f := &layout.Fields[i]
		limits, ok := narrowed[f.Name]
		if !ok {
			limits = [2]float64{f.Min, f.Max}
		}
		switch f.Kind {
		case codec.KindBool:
			f.SetInt(record, r.Int64N(2))
			fields[f.Name] = f.Int(record) == 1
		case codec.KindEnum:
			f.SetInt(record, r.Int64N(int64(len(f.Names))))
			fields[f.Name] = f.Names[f.Int(record)]
		case codec.KindVector:
			f.SetVector(record, [3]float64{r.NormFloat64() * f.Max / 2, r.NormFloat64() * f.Max / 2})
			fields[f.Name] = map[string]float64{"x": f.Vector(record)[0], "y": f.Vector(record)[1]}
		case codec.KindAngle:
			limits = [2]float64{-math.Pi, math.Pi}
			fallthrough
		case codec.KindLinear, codec.KindInt:
			f.SetFloat(record, limits[0]+r.Float64()*(limits[1]-limits[0]))
			fields[f.Name] = f.Float(record)
		}
	}
	return record, fields
}

func mix(hash uint32, v reflect.Value) uint32 {
	x := 0.0
	switch {
	case v.Kind() == reflect.Struct:
		return mix(mix(hash, v.Field(0)), v.Field(1))
	case v.CanFloat():
		x = v.Float()
	case v.CanInt():
		x = float64(v.Int())
	case v.Bool():
		x = 1
	}
	hash = (hash ^ uint32(math.Float64bits(x)>>32)) * 16777619
	hash = (hash ^ uint32(math.Float64bits(x))) * 16777619
	return hash ^ hash>>15
}

// fuses reports whether this build fuses a product with a sum, given an inexact product, rounded and negated.
//
//go:noinline
func fuses(a, b, negated float64) bool { return a*b+negated != 0 }

// gameTrial runs a game's rule in episodes, each from a random row and with random
// inputs. An episode's line has hashes of every step's fields, rounded and as the rule left them.
func gameTrial(definition game.Definition, narrowed ranges, steps int) trial {
	const length = 250
	g := engine.GameOf(definition).(*room.Game)
	schema, r := g.Types(), rand.New(rand.NewPCG(*seed, 0))
	rowType := schema.Tables[0]
	root := reflect.New(schema.Values.Type)
	world := schema.Open(root.UnsafePointer(), 1, nil)
	table := (*state.Table)(root.Elem().FieldByName(rowType.Name).Addr().UnsafePointer())
	id, data := table.Add(1)
	row, cuts := reflect.NewAt(rowType.Type, data), reflect.ValueOf(table.Find(id)).Elem().FieldByName("cuts")
	var predicted []reflect.Value
	for _, f := range reflect.VisibleFields(rowType.Type) {
		if strings.Contains(f.Tag.Get("net"), "predict") {
			predicted = append(predicted, row.Elem().FieldByIndex(f.Index))
		}
	}

	// A game.Step is a pointer to a state.Step.
	step, predict, args := new(state.Step), row.MethodByName("Predict"), make([]reflect.Value, 2)
	args[1] = reflect.NewAt(reflect.TypeFor[game.Step](), unsafe.Pointer(&step)).Elem()
	step.Open(world, 1/float64(g.Info().TickRate), reflect.TypeFor[any](), func(any) { predict.Call(args) })

	var inputs []reflect.Value
	var pageRows, pageInputs []map[string]any
	for range 1000 {
		record, fields := randomFields(r, schema.Input.Wire, nil)
		input := reflect.New(schema.Input.Type)
		schema.Input.Load(input.UnsafePointer(), record)
		inputs, pageInputs = append(inputs, input.Elem()), append(pageInputs, fields)
	}
	var want []string
	for episode := range steps / length {
		record, fields := randomFields(r, rowType.Wire, narrowed)
		rowType.Load(data, record)
		pageRows = append(pageRows, fields)
		raw, rounded, teleports, pick := uint32(0), uint32(0), 0, uint32(episode)
		for i := range length {
			if i%(1+episode%32) == 0 { // some episodes hold their keys for longer
				pick = pick*1664525 + 1013904223
			}
			args[0] = inputs[int(pick>>8)%len(inputs)]
			before := cuts.Uint()
			step.Run(1, 1)
			step.End()
			teleports += int(uint8(cuts.Uint() - before))
			for _, field := range predicted {
				raw = mix(raw, field)
			}
			world.RoundOwned(1)
			for _, field := range predicted {
				rounded = mix(rounded, field)
			}
		}
		want = append(want, fmt.Sprintf("%d/%d %d", rounded, teleports, raw))
	}

	job := map[string]any{
		"schema": g.Schema(), "table": rowType.Wire.Name, "tickRate": g.Info().TickRate, "length": length, "rows": pageRows, "inputs": pageInputs,
	}
	return trial{script("games.ts", "../../../games/"+g.Info().Name+"/web/rules.gen.ts", job), func(t *testing.T, got []string) {
		wrong, wrongRaw := 0, 0
		for i := range want {
			if strings.Fields(got[i])[0] != strings.Fields(want[i])[0] {
				wrong++
			}
			if got[i] != want[i] {
				wrongRaw++
			}
		}
		t.Logf("of %d episodes of %d steps, %d differ once rounded, and %d before", len(want), length, wrong, wrongRaw)
		if wrong > 0 || wrongRaw > 0 && !fuses(0.1, 10, -1) {
			t.Fail()
		}
	}}
}
