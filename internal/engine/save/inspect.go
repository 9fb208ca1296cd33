package save

import (
	"bytes"
	"fmt"
	"reflect"
	"strconv"
	"unsafe"
)

// Leaf is a saved field that is not itself a struct.
type Leaf struct {
	// Name is the path from the outer struct, such as "Pos.X".
	Name   string
	offset uintptr
	typ    *Type
}

// Leaves lists a compiled struct's fields, and those of the structs within it.
func (t *Type) Leaves() (leaves []Leaf) {
	for _, f := range t.fields {
		if f.typ.kind != kindStruct {
			leaves = append(leaves, Leaf{f.name, f.offset, f.typ})
		}
		for _, inner := range f.typ.Leaves() {
			leaves = append(leaves, Leaf{f.name + "." + inner.Name, f.offset + inner.offset, inner.typ})
		}
	}
	return leaves
}

// WriteForHash writes the leaf of the struct at p for hashing: whole, unless it is a blob with a sketch.
func (l *Leaf) WriteForHash(w *Writer, p unsafe.Pointer) {
	w.Sketch = l.typ.blob != nil && l.typ.blob.Sketch != nil
	w.Value(l.typ, unsafe.Add(p, l.offset))
}

// Text shows the leaf of the struct at p to a person, and shortens a long one.
func (l *Leaf) Text(p unsafe.Pointer) string {
	const mostElements = 16
	at := reflect.NewAt(l.typ.goType, unsafe.Add(p, l.offset))
	switch v, kind := at.Elem(), l.typ.kind; {
	case kind == kindFloat:
		return strconv.FormatFloat(v.Float(), 'g', 7, 64)
	case kind == kindList && v.Len() > mostElements:
		return fmt.Sprintf("%.200s and %d more", fmt.Sprintf("%+v", v.Slice(0, mostElements)), v.Len()-mostElements)
	case kind == kindMap && v.Len() > mostElements:
		return fmt.Sprint(v.Len(), " entries")
	}
	if long, ok := at.Interface().(interface{ Len() int }); ok && l.typ.kind == kindBlob {
		return fmt.Sprint(long.Len(), " long")
	}
	return fmt.Sprintf("%.200s", fmt.Sprintf("%+v", at.Elem()))
}

// Diff describes the first saved part in which the values at a and b differ, such
// as ".Hand[2] is 7 and 9", or returns "" if there is none.
func (t *Type) Diff(a, b unsafe.Pointer) string {
	var wa, wb Writer
	wa.Value(t, a)
	wb.Value(t, b)
	if bytes.Equal(wa.Buf, wb.Buf) {
		return ""
	}
	switch t.kind {
	case kindStruct:
		for _, f := range t.fields {
			if d := f.typ.Diff(unsafe.Add(a, f.offset), unsafe.Add(b, f.offset)); d != "" {
				return "." + f.name + d
			}
		}
	case kindList:
		firstA, na, _ := t.list(a)
		firstB, nb, _ := t.list(b)
		if na != nb {
			return fmt.Sprintf(" has %d and %d elements", na, nb)
		}
		for i := range na {
			at := uintptr(i) * t.elem.size
			if d := t.elem.Diff(unsafe.Add(firstA, at), unsafe.Add(firstB, at)); d != "" {
				return fmt.Sprintf("[%d]%s", i, d)
			}
		}
	case kindBlob:
		return " differs"
	}
	text := func(p unsafe.Pointer) string { return fmt.Sprint(reflect.NewAt(t.goType, p).Elem()) }
	return fmt.Sprintf(" is %.80s and %.80s", text(a), text(b))
}
