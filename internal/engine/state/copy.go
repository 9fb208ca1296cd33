package state

import (
	"reflect"
	"unsafe"
)

// copier copies a value so that the copy shares no sent slice with it. It uses the
// slices that dst already has, so copying to the same place again allocates nothing.
type copier func(dst, src unsafe.Pointer)

func valueAt(t reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

func assigner(t reflect.Type) copier {
	return func(dst, src unsafe.Pointer) { valueAt(t, dst).Set(valueAt(t, src)) }
}

// rowCopier returns the copier of a row type.
func rowCopier(row reflect.Type) copier {
	if deep := structCopier(row, false); deep != nil {
		return deep
	}
	return assigner(row)
}

// sentCopier returns the copier of a sent value, or nil if assigning it will do.
func sentCopier(t reflect.Type) copier {
	switch t.Kind() {
	case reflect.Struct:
		return structCopier(t, true)
	case reflect.Array:
		if each := sentCopier(t.Elem()); each != nil {
			return func(dst, src unsafe.Pointer) { each.repeat(dst, src, t.Len(), t.Elem().Size()) }
		}
	case reflect.Slice:
		each := sentCopier(t.Elem())
		return func(dst, src unsafe.Pointer) {
			to, from := valueAt(t, dst), valueAt(t, src)
			to.SetLen(0)
			to.Grow(from.Len())
			to.SetLen(from.Len())
			if each == nil {
				reflect.Copy(to, from)
			} else {
				each.repeat(to.UnsafePointer(), from.UnsafePointer(), from.Len(), t.Elem().Size())
			}
		}
	}
	return nil
}

func (c copier) repeat(dst, src unsafe.Pointer, n int, size uintptr) {
	for i := range uintptr(n) {
		c(unsafe.Add(dst, i*size), unsafe.Add(src, i*size))
	}
}

// structCopier returns nil if assigning the struct will do. Unless the whole struct
// is sent, only its tagged fields are.
func structCopier(t reflect.Type, sent bool) copier {
	var copiers []copier
	var offsets []uintptr
	deep := false
	for f := range t.Fields() {
		tag := parseTag(f)
		var c copier
		switch {
		case tag.flag("derived"):
		case f.IsExported() && (sent || tag.present):
			c = sentCopier(f.Type)
		case f.Anonymous && f.Type.Kind() == reflect.Struct:
			c = structCopier(f.Type, sent)
		}
		deep = deep || c != nil
		if c == nil {
			c = assigner(f.Type)
		}
		copiers = append(copiers, c)
		offsets = append(offsets, f.Offset)
	}
	if !deep {
		return nil
	}
	return func(dst, src unsafe.Pointer) {
		for i, c := range copiers {
			c(unsafe.Add(dst, offsets[i]), unsafe.Add(src, offsets[i]))
		}
	}
}
