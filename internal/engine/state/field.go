package state

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// place is where a struct is used, which decides what its tags may say.
type place int

const (
	inWorld place = iota
	inRow
	inInput
	inMessage
	inGrid
)

// class is how a sent field lies in memory.
type class uint8

const (
	classFloat class = iota
	classInt
	classUint
	classBool
	classString
	classVector
	classTrail
)

// field binds a Go field to its place on the wire.
type field struct {
	class  class
	hold   bool
	offset uintptr
	size   uintptr // of the number, or of one axis of a vector
	// A number outside low to high is worth a warning.
	low, high float64
	wire      *codec.Field
	name      string // in Go
	path      string // such as Dot.X
}

// compileField takes from t the keys that describe a value of type typ.
func compileField(typ reflect.Type, t *tag, where place) (f field, wire codec.Field) {
	f.size = typ.Size()
	switch zero := reflect.Zero(typ); {
	case wraps[Trail](typ) && where == inRow:
		t.need("min=0,max=1000,step=1,cap=100", "min", "max", "cap")
		f.class, wire = classTrail, linear(t)
		wire.Kind, wire.Cap = codec.KindTrail, t.count("cap", 0)
		return f, wire
	case typ == reflect.TypeFor[ID](), typ == reflect.TypeFor[proto.PlayerID]():
		f.class, wire.Kind = classUint, codec.KindID
	case typ == reflect.TypeFor[time.Duration]():
		t.refuse("a time.Duration does not fit the wire's 32 bits: send a game.Tick from Room.After, or a number of seconds")
		return f, wire
	case typ.Kind() == reflect.Bool:
		f.class, wire.Kind = classBool, codec.KindBool
	case typ.Kind() == reflect.String:
		f.class, wire = classString, codec.Field{Kind: codec.KindString, Cap: t.count("len", 64)}
	case zero.CanInt():
		top := math.Ldexp(1, min(typ.Bits(), 32)-1)
		f.class, wire = classInt, whole(t, -top, top-1, math.Ldexp(1, typ.Bits()-1)-1)
	case zero.CanUint():
		f.class, wire = classUint, whole(t, 0, math.Ldexp(1, min(typ.Bits(), 32))-1, math.Ldexp(1, typ.Bits())-1)
	case zero.CanFloat() && where != inGrid && t.flag("angle"):
		wire = codec.Field{Kind: codec.KindAngle, Bits: t.count("bits", 0), Float32: f.size == 4}
	case zero.CanFloat():
		t.need("min=0,max=1000,step=0.1", "min", "max")
		wire = linear(t)
		wire.Float32 = f.size == 4
	case isVector(typ):
		t.need("length=100,step=0.1", "length")
		f.class, f.size = classVector, typ.Field(0).Type.Size()
		wire = codec.Field{Kind: codec.KindVector, Dims: typ.NumField(), Max: t.number("length", 0), Float32: f.size == 4}
		wire.Step, wire.Bits = precision(t)
	default:
		t.refuse("its type, %s, cannot be sent here: %s", Spell(typ), instead(typ, where))
		return f, wire
	}
	t.flag("send")
	if where == inRow {
		wire.Owner, wire.Predict = t.flag("owner"), t.flag("predict")
	}
	f.hold = where == inInput && t.flag("hold")
	return f, wire
}

// instead says what to do about a type that cannot be sent.
func instead(typ reflect.Type, where place) string {
	isList := typ.Kind() == reflect.Slice || typ.Kind() == reflect.Array || typ.Kind() == reflect.Map
	switch {
	case wraps[Trail](typ):
		return "it must be a field of a table's row"
	case isPart(typ):
		return "it must be a field of the world itself"
	case typ == reflect.TypeFor[time.Time]():
		return "send a game.Tick from Room.After"
	case typ.Kind() == reflect.Struct:
		return "embed it without a tag, and its fields count as this struct's own"
	case isList && (where == inWorld || where == inRow):
		return "make each element a row of a game.Table, which may be private"
	case isList:
		return "use a field or a message for each element, or an integer as a set of bits"
	}
	return "send numbers, flags, strings and vectors"
}

var aliases = strings.NewReplacer(
	reflect.TypeFor[proto.PlayerID]().String(), "game.Player", reflect.TypeFor[ID]().String(), "game.ID",
	reflect.TypeFor[proto.Tick]().String(), "game.Tick", "struct {}", "struct{}")

// Spell writes a type as a game's author does, who knows some by their aliases.
func Spell(t reflect.Type) string { return aliases.Replace(fmt.Sprint(t)) }

func linear(t *tag) codec.Field {
	f := codec.Field{Kind: codec.KindLinear, Min: t.number("min", 0), Max: t.number("max", 0)}
	f.Step, f.Bits = precision(t)
	return f
}

func precision(t *tag) (step float64, bits int) {
	step, bits = t.number("step", 0), t.count("bits", 0)
	if (step == 0) == (bits == 0) {
		t.fail("the tag needs either step or bits")
	}
	return step, bits
}

// whole describes an integer whose default range is low to high, and whose type
// reaches limit.
func whole(t *tag, low, high, limit float64) codec.Field {
	if names, ok := t.text("enum"); ok {
		return codec.Field{Kind: codec.KindEnum, Names: strings.Split(names, "|")}
	}
	f := codec.Field{Kind: codec.KindInt, Min: t.number("min", low), Max: t.number("max", high)}
	if f.Min < low || f.Max > limit {
		t.fail("min=%.0f,max=%.0f does not fit the field's type", f.Min, f.Max)
	}
	return f
}

// isVector reports whether t is a struct of like floats named X, Y and perhaps Z.
func isVector(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() < 2 || t.NumField() > 3 {
		return false
	}
	for i := range t.NumField() {
		if f := t.Field(i); f.Name != "XYZ"[i:i+1] || f.Type != t.Field(0).Type || !reflect.Zero(f.Type).CanFloat() {
			return false
		}
	}
	return true
}

// wraps reports whether t is one of package game's types, each of which starts
// with the untyped value that does its work.
func wraps[Inner any](t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() > 0 && t.Field(0).Type == reflect.TypeFor[Inner]()
}

// check compiles a field on its own, so that the wire's complaint can carry the
// field's Go name.
func check(wire codec.Field, path string) error {
	if err := wire.Check(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
