package save

import (
	"reflect"
	"unsafe"
)

// Enum is an integer whose values have names, somewhere within a type.
type Enum struct {
	// Path leads to it through fields and elements, as in ".Bag[].Kind".
	Path  string
	Names []string

	typ *Type
}

// Enums lists the enums within a compiled type, whose own path is given.
func (t *Type) Enums(path string) (all []Enum) {
	if t.names != nil {
		all = append(all, Enum{path, t.names, t})
	}
	if t.key != nil {
		all = append(all, t.key.Enums(path+"[key]")...)
	}
	if t.elem != nil {
		all = append(all, t.elem.Enums(path+"[]")...)
	}
	for _, f := range t.fields {
		all = append(all, f.typ.Enums(path+"."+f.name)...)
	}
	return all
}

// Renumber passes every value of one of t's enums, within the value at p, through change.
func (t *Type) Renumber(p unsafe.Pointer, e Enum, change func(int64) int64) {
	switch {
	case t == e.typ && t.kind == kindInt:
		StoreInt(p, t.size, change(LoadInt(p, t.size)))
	case t == e.typ:
		StoreUint(p, t.size, uint64(change(int64(LoadUint(p, t.size)))))
	case t.kind == kindList:
		first, n, _ := t.list(p)
		for i := range n {
			t.elem.Renumber(unsafe.Add(first, uintptr(i)*t.elem.size), e, change)
		}
	case t.kind == kindMap:
		t.renumberEntries(reflect.NewAt(t.goType, p).Elem(), e, change)
	}
	for _, f := range t.fields {
		f.typ.Renumber(unsafe.Add(p, f.offset), e, change)
	}
}

// renumberEntries makes the map anew. Where two keys become one, the entry that is saved as
// the greater bytes stays, so the result does not depend on the order of the map.
func (t *Type) renumberEntries(m reflect.Value, e Enum, change func(int64) int64) {
	if m.Len() == 0 {
		return
	}
	next, kept := reflect.MakeMapWithSize(t.goType, m.Len()), map[any]string{}
	for it := m.MapRange(); it.Next(); {
		key, elem := reflect.New(t.key.goType), reflect.New(t.elem.goType)
		key.Elem().SetIterKey(it)
		elem.Elem().SetIterValue(it)
		t.key.Renumber(key.UnsafePointer(), e, change)
		t.elem.Renumber(elem.UnsafePointer(), e, change)
		var saved Writer
		saved.Value(t.elem, elem.UnsafePointer())
		if k := key.Elem().Interface(); string(saved.Buf) > kept[k] {
			kept[k] = string(saved.Buf)
			next.SetMapIndex(key.Elem(), elem.Elem())
		}
	}
	m.Set(next)
}
