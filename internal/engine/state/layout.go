package state

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/wire/codec"
)

// Layout moves the sent fields of a struct to and from a record.
type Layout struct {
	Type reflect.Type
	Wire *codec.Layout

	fields    []field
	predicted []field
}

// eachField visits the fields of a struct and of the structs embedded in it.
func eachField(t reflect.Type, base uintptr, visit func(reflect.StructField) error) error {
	for f := range t.Fields() {
		f.Offset += base
		var err error
		if _, tagged := f.Tag.Lookup("net"); f.Anonymous && !tagged && f.Type.Kind() == reflect.Struct && !isPart(f.Type) {
			err = eachField(f.Type, f.Offset, visit)
		} else if f.Name != "_" {
			err = visit(f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// compileLayout reads the tags of a struct. The result is bound to its wire
// layout once that has its final address.
func compileLayout(t reflect.Type, where place) (l Layout, wire codec.Layout, err error) {
	l.Type = t
	if t.Kind() != reflect.Struct {
		return l, wire, fmt.Errorf("%s must be a struct", Spell(t))
	}
	err = eachField(t, 0, func(f reflect.StructField) error {
		path, tag := typeName(t)+"."+f.Name, parseTag(f)
		isState := where == inWorld || where == inRow
		_, derived := tag.keys["derived"]
		switch {
		case isState && derived:
			tag.flag("derived")
			return tag.finish(path)
		case where == inWorld && isPart(f.Type):
			return nil
		case isState && !tag.present:
			return tag.finish(path)
		case !f.IsExported():
			return fmt.Errorf("%s cannot be sent, because it is not exported", path)
		}
		bound, wireField := compileField(f.Type, tag, where)
		bound.offset, bound.name, bound.path, wireField.Name = f.Offset, f.Name, path, wireName(f.Name)
		if err := tag.finish(path); err != nil {
			return err
		}
		if where == inRow && slices.Contains([]string{"id", "owner", "cuts"}, wireField.Name) {
			return fmt.Errorf("%s: on the wire every row has its own %s, so rename the field", path, wireField.Name)
		}
		l.fields, wire.Fields = append(l.fields, bound), append(wire.Fields, wireField)
		return check(wireField, path)
	})
	return l, wire, err
}

func typeName(t reflect.Type) string { return cmp.Or(t.Name(), "struct") }

func (l *Layout) bind(wire *codec.Layout) {
	l.Wire = wire
	for i := range l.fields {
		f := &l.fields[i]
		f.wire = &wire.Fields[i]
		f.low, f.high = f.wire.Min-f.wire.Step/2, f.wire.Max+f.wire.Step/2
		if f.wire.Kind == codec.KindAngle {
			f.low, f.high = -math.MaxFloat64, math.MaxFloat64
		}
		if f.wire.Predict {
			l.predicted = append(l.predicted, *f)
		}
	}
}

func (l *Layout) named(name string) *field {
	if i := slices.IndexFunc(l.fields, func(f field) bool { return f.name == name }); i >= 0 {
		return &l.fields[i]
	}
	return nil
}

// Quantize stores the struct at p in rec. Values out of range saturate, and are
// reported to warnings unless that is nil.
func (l *Layout) Quantize(rec codec.Record, p unsafe.Pointer, warnings *Warnings) {
	for i := range l.fields {
		f := &l.fields[i]
		at := unsafe.Add(p, f.offset)
		var x float64
		switch f.class {
		case classFloat:
			x = save.LoadFloat(at, f.size)
			f.wire.SetFloat(rec, x)
		case classInt, classUint:
			n := f.loadWhole(at)
			f.wire.SetInt(rec, n)
			x = float64(n)
		default:
			f.quantizeOther(rec, at, warnings)
			continue
		}
		if !(x >= f.low && x <= f.high) && warnings != nil && warnings.First(f) {
			warnings.Add(fmt.Sprintf("%s is %v, outside its tag's range of %v to %v, so viewers get %v",
				f.path, x, f.wire.Min, f.wire.Max, f.wire.Float(rec)))
		}
	}
}

func (f *field) quantizeOther(rec codec.Record, at unsafe.Pointer, warnings *Warnings) {
	switch f.class {
	case classBool:
		f.wire.SetInt(rec, int64(*(*uint8)(at)))
	case classString:
		f.wire.SetText(rec, *(*string)(at))
	case classVector:
		v, most := f.loadVector(at), f.wire.Max+f.wire.Step
		f.wire.SetVector(rec, v)
		if square := v[0]*v[0] + v[1]*v[1] + v[2]*v[2]; !(square <= most*most) && warnings != nil && warnings.First(f) {
			warnings.Add(fmt.Sprintf("%s is %.6g long, over its tag's length=%v, so viewers get it shortened", f.path, math.Sqrt(square), f.wire.Max))
		}
	}
}

// Load sets the sent fields of the struct at p from rec, all but a trail.
func (l *Layout) Load(p unsafe.Pointer, rec codec.Record) {
	for i := range l.fields {
		l.fields[i].load(p, rec)
	}
}

// LoadHeld is Load for the fields tagged hold alone.
func (l *Layout) LoadHeld(p unsafe.Pointer, rec codec.Record) {
	for i := range l.fields {
		if l.fields[i].hold {
			l.fields[i].load(p, rec)
		}
	}
}

func (f *field) load(p unsafe.Pointer, rec codec.Record) {
	switch at := unsafe.Add(p, f.offset); f.class {
	case classFloat:
		save.StoreFloat(at, f.size, f.wire.Float(rec))
	case classInt, classUint:
		f.storeWhole(at, f.wire.Int(rec))
	case classBool:
		*(*bool)(at) = f.wire.Int(rec) != 0
	case classString:
		*(*string)(at) = f.wire.Text(rec)
	case classVector:
		f.storeVector(at, f.wire.Vector(rec))
	}
}

// round gives the predicted fields of the struct at p the values that a client decodes.
func (l *Layout) round(p unsafe.Pointer, warnings *Warnings) {
	for i := range l.predicted {
		f := &l.predicted[i]
		switch at := unsafe.Add(p, f.offset); f.class {
		case classFloat:
			x := save.LoadFloat(at, f.size)
			if math.IsNaN(x) && warnings.First(f) {
				warnings.Add(f.path + " is NaN, and was rounded as if it were 0")
			}
			save.StoreFloat(at, f.size, f.wire.Round(x))
		case classInt, classUint:
			f.storeWhole(at, min(max(f.loadWhole(at), int64(f.wire.Min)), int64(f.wire.Max)))
		case classVector:
			f.storeVector(at, f.wire.RoundVector(f.loadVector(at)))
		}
	}
}

// blend sets the numbers and flags of the struct at p to what a client draws at
// share of the way from a to b.
func (l *Layout) blend(p unsafe.Pointer, a, b codec.Record, share float64) {
	for i := range l.fields {
		f := &l.fields[i]
		switch at := unsafe.Add(p, f.offset); f.class {
		case classFloat:
			from := f.wire.Float(a)
			step := f.wire.Float(b) - from
			if f.wire.Kind == codec.KindAngle {
				step = math.Remainder(step, 2*math.Pi)
			}
			save.StoreFloat(at, f.size, from+float64(step*share))
		case classVector:
			v, to := f.wire.Vector(a), f.wire.Vector(b)
			for axis := range v {
				v[axis] += float64((to[axis] - v[axis]) * share)
			}
			f.storeVector(at, v)
		case classInt, classUint, classBool:
			f.load(p, a)
		}
	}
}

func (f *field) loadWhole(at unsafe.Pointer) int64 {
	if f.class == classInt {
		return save.LoadInt(at, f.size)
	}
	return int64(min(save.LoadUint(at, f.size), math.MaxInt64))
}

func (f *field) storeWhole(at unsafe.Pointer, n int64) {
	if f.class == classInt {
		save.StoreInt(at, f.size, n)
	} else {
		save.StoreUint(at, f.size, uint64(n))
	}
}

func (f *field) loadVector(at unsafe.Pointer) (v [3]float64) {
	for axis := range f.wire.Dims {
		v[axis] = save.LoadFloat(unsafe.Add(at, uintptr(axis)*f.size), f.size)
	}
	return v
}

func (f *field) storeVector(at unsafe.Pointer, v [3]float64) {
	for axis := range f.wire.Dims {
		save.StoreFloat(unsafe.Add(at, uintptr(axis)*f.size), f.size, v[axis])
	}
}
