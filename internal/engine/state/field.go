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

// class is how a sent field lies in memory.
type class uint8

const (
	classFloat class = iota
	classInt
	classUint
	classInt64 // or uint64, with all its bits
	classBool
	classString
	classVector
	classTrail
	classList
)

// field binds a Go field that is not a struct to its place on the wire.
type field struct {
	class  class
	hold   bool
	offset uintptr
	size   uintptr // of the number, or of one axis of a vector
	// A number outside low to high is worth a warning.
	low, high float64
	wire      *codec.Field
	list      *list  // of a classList
	name      string // in Go, such as Body.X within a struct
	path      string // such as Dot.X
}

// compileScalar takes from t the keys that describe a value of type typ, which is no struct or list.
func compileScalar(typ reflect.Type, t *tag, where place) (f field, wire codec.Field) {
	f.size = typ.Size()
	switch zero := reflect.Zero(typ); {
	case wraps[Trail](typ) && where.use == inRow && where.depth == 0:
		t.need("min=0,max=1000,step=1,cap=100", "min", "max", "cap")
		f.class, wire = classTrail, linear(t)
		wire.Kind, wire.Cap = codec.KindTrail, t.count("cap", 0)
	case typ == reflect.TypeFor[ID](), typ == reflect.TypeFor[proto.PlayerID]():
		f.class, wire.Kind = classUint, codec.KindID
	case typ == reflect.TypeFor[time.Duration]():
		t.refuse("a time.Duration would reach the page as nanoseconds: send a game.Tick from Room.After, or a number of seconds")
	case typ.Kind() == reflect.Bool:
		f.class, wire.Kind = classBool, codec.KindBool
	case typ.Kind() == reflect.String:
		f.class, wire = classString, codec.Field{Kind: codec.KindString, Cap: t.count("len", 64), Lines: t.flag("lines")}
	case zero.CanInt() || zero.CanUint():
		f.class, wire = whole(typ, t, where)
	case zero.CanFloat() && where.use != inGrid && t.flag("angle"):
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
		t.refuse("its type, %s, cannot be sent here: %s", Spell(typ), instead(typ))
	}
	return f, wire
}

// instead says what to do about a type that cannot be sent.
func instead(typ reflect.Type) string {
	switch {
	case wraps[Trail](typ):
		return "it must be a field of a table's row"
	case isPart(typ):
		return "it must be a field of the world itself"
	case typ == reflect.TypeFor[time.Time]():
		return "send a game.Tick from Room.After, or an int64 of milliseconds"
	case typ.Kind() == reflect.Map:
		return "use a slice, or make each entry a row of a game.Table"
	case typ.Kind() == reflect.Pointer:
		return "send a value, or the game.ID of a row"
	}
	return "send numbers, flags, strings and vectors, or structs, arrays and slices of them"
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

// whole describes an integer. It has 64 bits on the wire if its range needs them. An int64 or a
// uint64 has its type's range by default, and any other type as much of it as 32 bits hold.
func whole(typ reflect.Type, t *tag, where place) (class, codec.Field) {
	narrow, sign := classUint, 0
	if reflect.Zero(typ).CanInt() {
		narrow, sign = classInt, 1
	}
	rangeOf := func(bits int) (low, high float64) {
		return math.Ldexp(float64(-sign), bits-1), math.Ldexp(1, bits-sign) - 1
	}
	if names := t.enum(); names != nil {
		return narrow, codec.Field{Kind: codec.KindEnum, Names: names}
	}
	wide := codec.Field{Kind: codec.KindInt64, Unsigned: sign == 0, BigInt: typ.Bits() == 64 && where.use != inGrid && t.flag("bigint")}
	low, high := rangeOf(min(typ.Bits(), 32))
	least32 := low
	if wide.BigInt || where.use != inGrid && (typ.Kind() == reflect.Int64 || typ.Kind() == reflect.Uint64) {
		if !t.has("min") && !t.has("max") {
			t.asked = append(t.asked, "min", "max")
			return classInt64, wide
		}
		high = codec.MaxExact
	}
	low, high = t.number("min", low), t.number("max", high)
	if least, most := rangeOf(typ.Bits()); low < least || high > most {
		t.fail("min=%.0f,max=%.0f does not fit the field's type", low, high)
	}
	if wide.BigInt || low < least32 || high > math.MaxUint32 || high-low > math.MaxUint32 {
		if wide.Min, wide.Max = low, high; low >= high {
			t.fail("min must be below max")
		}
		return classInt64, wide
	}
	return narrow, codec.Field{Kind: codec.KindInt, Min: low, Max: high}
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
