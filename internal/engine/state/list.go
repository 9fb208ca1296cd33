package state

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/roomtide/roomtide/internal/wire/codec"
)

// list moves an array or a slice to and from a record.
type list struct {
	typ     reflect.Type
	element Layout
	size    uintptr // of an element
	path    string
	wire    *codec.Field
}

func compileList(typ reflect.Type, t *tag, path string, where place) (fields []field, wire codec.Field, err error) {
	if typ.Kind() == reflect.Array {
		wire = codec.Field{Kind: codec.KindArray, Cap: typ.Len()}
	} else {
		wire = codec.Field{Kind: codec.KindSlice, Cap: t.sliceCap()}
	}
	where.inList, wire.Elem = true, new(codec.Field)
	l := &list{typ: typ, size: typ.Elem().Size(), path: path}
	l.element.fields, *wire.Elem, err = compileValue(typ.Elem(), t, path+"[]", where)
	return []field{{class: classList, list: l, path: path, hold: where.hold}}, wire, err
}

func (l *list) bind(wire *codec.Field) {
	l.wire = wire
	l.element.bindLeaves(wire.List.Leaves())
}

// elements returns the first element of the list at p, and their number.
func (l *list) elements(p unsafe.Pointer) (first unsafe.Pointer, n int) {
	if l.wire.Kind == codec.KindArray {
		return p, l.wire.Cap
	}
	s := *(*[]struct{})(p)
	return unsafe.Pointer(unsafe.SliceData(s)), len(s)
}

func (l *list) at(first unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(first, uintptr(i)*l.size)
}

func (l *list) quantize(rec codec.Record, p unsafe.Pointer, warnings *Warnings) {
	first, n := l.elements(p)
	if n > l.wire.Cap && warnings != nil && warnings.First(l) {
		warnings.Add(fmt.Sprintf("%s has %d elements, so viewers get only the first cap=%d", l.path, n, l.wire.Cap))
	}
	l.wire.List.SetLen(rec, n)
	for i := range min(n, l.wire.Cap) {
		l.element.Quantize(l.wire.List.At(rec, i), l.at(first, i), warnings)
	}
}

// load gives a slice new memory, which the rules may keep. An empty one is nil.
func (l *list) load(p unsafe.Pointer, rec codec.Record) {
	if l.wire.Kind == codec.KindSlice {
		slice, n := reflect.NewAt(l.typ, p).Elem(), l.wire.List.Len(rec)
		slice.SetZero()
		slice.Grow(n)
		slice.SetLen(n)
	}
	first, n := l.elements(p)
	for i := range n {
		l.element.Load(l.at(first, i), l.wire.List.At(rec, i))
	}
}

// round cuts a slice to what a page can have of it.
func (l *list) round(p unsafe.Pointer, warnings *Warnings) {
	first, n := l.elements(p)
	if n > l.wire.Cap {
		if warnings != nil && warnings.First(l) {
			warnings.Add(fmt.Sprintf("%s has %d elements and is predicted, so it is cut to cap=%d", l.path, n, l.wire.Cap))
		}
		n = l.wire.Cap
		reflect.NewAt(l.typ, p).Elem().SetLen(n)
	}
	for i := range n {
		l.element.round(l.at(first, i), warnings)
	}
}

// blend leaves a slice as it is: p is in a copy of a row, which shares the slice with the live one.
func (l *list) blend(p unsafe.Pointer, a, b codec.Record, share float64) {
	for i := 0; l.wire.Kind == codec.KindArray && i < l.wire.Cap; i++ {
		l.element.blend(l.at(p, i), l.wire.List.At(a, i), l.wire.List.At(b, i), share)
	}
}
