package codec_test

import (
	"math"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestABadFieldIsRefusedByName(t *testing.T) {
	for want, f := range map[string]codec.Field{
		`unknown kind "blob"`:                      {Kind: "blob"},
		`unknown coding "zip"`:                     {Kind: codec.KindAngle, Coding: "zip"},
		"min must be below max":                    linear("", 1, math.NaN(), 1),
		"it needs a step":                          linear("", 0, 1, 0),
		"step must be from":                        linear("", 0, 1, -1),
		"step 5 is too coarse":                     linear("", 0, 1, 5),
		"step 1e-09 is too fine:":                  linear("", 0, 1, 1e-9),
		"step 1 is too fine for a":                 {Kind: codec.KindLinear, Min: 1e7, Max: 2e7, Step: 1, Float32: true},
		"bits must be":                             {Kind: codec.KindAngle, Bits: 30},
		"a vector has 2 or 3":                      {Kind: codec.KindVector, Max: 1, Bits: 8, Dims: 4},
		"a vector takes a max":                     {Kind: codec.KindVector, Min: -1, Max: 1, Bits: 8},
		"min and max must be":                      integer("", 0, 1.5),
		"a moving field has":                       {Kind: codec.KindInt, Max: 1 << 24, Coding: codec.CodingMoving},
		"a field of kind bool":                     {Kind: codec.KindBool, Coding: codec.CodingDelta},
		"an enum has":                              {Kind: codec.KindEnum},
		`the name "a" comes twice`:                 {Kind: codec.KindEnum, Names: []string{"a", "a"}},
		"cap must be from 1":                       {Kind: codec.KindString},
		"cap must be from 2":                       {Kind: codec.KindTrail},
		"a list has from 1 to 4096":                slice("", 5000, integer("", 0, 9)),
		"a list's elements must":                   array("", 2, record("")),
		"it makes its record hold":                 array("", 4096, array("", 4096, integer("", 0, 9))),
		"min and max must be whole numbers of the": {Kind: codec.KindInt64, Unsigned: true, Min: -1, Max: 1},
		"a trail must be a public":                 {Kind: codec.KindTrail, Owner: true},
	} {
		f.Name = "hp"
		s := codec.Schema{Tables: []codec.Table{{Layout: layout("dots", f), Cap: 1}}}
		wantError(t, s.Compile(), "table dots: field hp: "+want)
	}
}

func TestABadShapeIsRefused(t *testing.T) {
	x, trail := linear("x", 0, 9, 1), codec.Field{Name: "a", Kind: codec.KindTrail, Max: 9, Step: 1, Cap: 9}
	other, long := trail, codec.Field{Name: "a", Kind: codec.KindString, Cap: 1024}
	other.Name = "b"
	longer := long
	longer.Name = "b"
	deep := x
	for range 9 {
		deep = record("a", deep)
	}
	for want, s := range map[string]codec.Schema{
		"field x: the name is taken":     {Values: layout("", x, x)},
		"table x: the name is taken":     {Values: layout("", x), Tables: []codec.Table{{Layout: layout("x"), Cap: 1}}},
		"field owner: the name is taken": {Tables: []codec.Table{{Layout: layout("t", linear("owner", 0, 9, 1)), Cap: 1}}},
		"event __proto__: a name is":     {Events: []codec.Layout{layout("__proto__")}},
		"can be owner-only":              {Values: layout("", codec.Field{Name: "a", Kind: codec.KindBool, Owner: true})},
		"table t: cap must be":           {Tables: []codec.Table{{Layout: layout("t")}}},
		`position "y" must be`:           {Tables: []codec.Table{{Layout: layout("t", x), Cap: 1, Position: []string{"x", "y"}}}},
		"at most one trail":              {Tables: []codec.Table{{Layout: layout("t", trail, other), Cap: 1}}},
		"grid g: width and height":       {Grids: []codec.Grid{{Name: "g", Width: 1000, Height: 1, Cell: x}}},
		"grid m: it has at most 4096":    {Tilemaps: []codec.Tilemap{{Name: "m", Width: 4096, Height: 4096, Cell: integer("", 0, 9)}}},
		"go at most 8 deep":              {Values: layout("", deep)},
		"over the limit of 2048":         {Commands: []codec.Layout{layout("say", long, longer)}},
	} {
		wantError(t, s.Compile(), want)
	}
}

func TestASchemaOfAnotherVersionIsRefused(t *testing.T) {
	_, err := codec.ParseSchema([]byte(`{"version":3}`))
	wantError(t, err, "version 3")
}

func TestABadFrameIsRefused(t *testing.T) {
	s := compiled(t, &codec.Schema{Tables: []codec.Table{{Layout: layout("dots"), Cap: 2}}})
	for want, ids := range map[string][]proto.RowID{"over its cap of 2": {1, 2, 3}, "row 1 after 2": {2, 1}, "ascend from 1": {0}} {
		f := s.NewFrame()
		for _, id := range ids {
			f.Tables[0].Add(proto.Row{ID: id})
		}
		wantError(t, codec.NewEncoder(s).Advance(f, 1), want)
	}
	wantError(t, codec.NewEncoder(s).Advance(s.NewFrame(), 0), "send interval")
}
