package save

import (
	"bytes"
	"fmt"
	"reflect"
	"unsafe"
)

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
