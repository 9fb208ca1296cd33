// Package save writes Go values compactly, and reads them back into a type that
// may have changed since. A value's bytes hold no names: they follow a
// description of its type, which is written once and matched by field name.
package save

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// A kind's value is part of the stored format.
type kind uint8

const (
	kindBool kind = iota + 1
	kindInt
	kindUint
	kindFloat
	kindString
	kindBlob
	kindList
	kindMap
	kindStruct
)

// Type says how a value is stored. One that was compiled from a Go type can
// write and be read into; one that was read from a description can only be read from.
type Type struct {
	kind      kind
	key, elem *Type
	fields    []field

	goType reflect.Type
	size   uintptr
	blob   *Blob
	names  []string // of an enum's values
	// numbers are all of a value that has nothing else, in order. A flag is written as a byte is.
	numbers []number
}

type number struct {
	kind         kind
	offset, size uintptr
}

// findNumbers needs those of the type's fields.
func (t *Type) findNumbers() (numbers []number) {
	switch t.kind {
	case kindBool, kindInt, kindUint, kindFloat:
		return []number{{t.kind, 0, t.size}}
	}
	for _, f := range t.fields {
		if f.typ.numbers == nil {
			return nil
		}
		for _, n := range f.typ.numbers {
			numbers = append(numbers, number{n.kind, f.offset + n.offset, n.size})
		}
	}
	return numbers
}

type field struct {
	name   string
	offset uintptr
	typ    *Type
}

// Blob stores a value in a format of its own.
type Blob struct {
	Append func(dst []byte, p unsafe.Pointer) ([]byte, error)
	Read   func(data []byte, p unsafe.Pointer) error
	// Sketch, if set, appends a cheap stand-in for the value.
	Sketch func(dst []byte, p unsafe.Pointer) []byte
}

// Rules are the caller's exceptions.
type Rules struct {
	// Skip reports whether a field is left out. Depth is 0 for the fields of the
	// outermost struct and of the structs embedded in it.
	Skip func(f reflect.StructField, depth int) (bool, error)
	// Blob returns the format of a type, or nil.
	Blob func(reflect.Type) *Blob
	// Names returns the names of an integer's values if it is an enum. The tag is that
	// of the field which holds it, perhaps in a list, and is empty for a map's key.
	Names func(reflect.Type, reflect.StructTag) []string
}

const advice = `tag it net:"derived" and build it in Derive, or give its type MarshalBinary and UnmarshalBinary methods`

// Compile returns the Type of the struct t, or an error that names the field that
// cannot be saved, starting from path.
func Compile(t reflect.Type, path string, rules Rules) (*Type, error) {
	c := compiler{rules: rules, open: []reflect.Type{t}}
	typ := &Type{kind: kindStruct, goType: t, size: t.Size()}
	return typ, c.addFields(typ, t, 0, path)
}

type compiler struct {
	rules Rules
	open  []reflect.Type // the types being compiled, outermost first
}

func (c *compiler) compile(t reflect.Type, tag reflect.StructTag, path string) (typ *Type, err error) {
	typ = &Type{goType: t, size: t.Size()}
	if typ.blob = c.blobOf(t); typ.blob != nil {
		typ.kind = kindBlob
		return typ, nil
	}
	if slices.Contains(c.open, t) || len(c.open) >= maxDepth {
		return nil, fmt.Errorf("%s cannot be saved, because %s is nested without end or over %d deep: %s", path, t, maxDepth, advice)
	}
	c.open = append(c.open, t)
	defer func() { c.open = c.open[:len(c.open)-1] }()

	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		typ.kind = kindBool
	case zero.CanInt():
		typ.kind, typ.names = kindInt, c.rules.Names(t, tag)
	case zero.CanUint():
		typ.kind, typ.names = kindUint, c.rules.Names(t, tag)
	case zero.CanFloat():
		typ.kind = kindFloat
	case t.Kind() == reflect.String:
		typ.kind = kindString
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		typ.kind = kindList
		typ.elem, err = c.compile(t.Elem(), tag, path+"[]")
	case t.Kind() == reflect.Map:
		typ.kind = kindMap
		if typ.key, err = c.compile(t.Key(), "", path+"[key]"); err == nil {
			typ.elem, err = c.compile(t.Elem(), tag, path+"[]")
		}
	case t.Kind() == reflect.Struct:
		typ.kind = kindStruct
		err = c.addFields(typ, t, 0, path)
	case t.Kind() == reflect.Pointer:
		err = fmt.Errorf("%s cannot be saved, because it is a pointer: keep a value or a game.ID, or %s", path, advice)
	default:
		err = fmt.Errorf("%s cannot be saved, because its type is %s: %s", path, t, advice)
	}
	typ.numbers = typ.findNumbers()
	return typ, err
}

// addFields flattens embedded structs, so that moving a field into one keeps its value.
func (c *compiler) addFields(to *Type, t reflect.Type, base uintptr, path string) error {
	for f := range t.Fields() {
		name := path + "." + f.Name
		skip, err := c.rules.Skip(f, len(c.open)-1)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case skip || f.Name == "_":
		case f.Anonymous && f.Type.Kind() == reflect.Struct && c.blobOf(f.Type) == nil:
			if err := c.addFields(to, f.Type, base+f.Offset, path); err != nil {
				return err
			}
		case !f.IsExported():
			return fmt.Errorf("%s cannot be saved, because it is not exported: export it, or %s", name, advice)
		case to.field(f.Name, 0) != nil:
			return fmt.Errorf("%s is declared twice, once through an embedded struct", name)
		default:
			typ, err := c.compile(f.Type, f.Tag, name)
			if err != nil {
				return err
			}
			to.fields = append(to.fields, field{f.Name, base + f.Offset, typ})
		}
	}
	return nil
}

func (c *compiler) blobOf(t reflect.Type) *Blob {
	if b := c.rules.Blob(t); b != nil {
		return b
	}
	type marshals interface {
		encoding.BinaryMarshaler
		encoding.BinaryUnmarshaler
	}
	if !reflect.PointerTo(t).Implements(reflect.TypeFor[marshals]()) {
		return nil
	}
	at := func(p unsafe.Pointer) marshals { return reflect.NewAt(t, p).Interface().(marshals) }
	return &Blob{
		Append: func(dst []byte, p unsafe.Pointer) ([]byte, error) {
			data, err := at(p).MarshalBinary()
			return append(dst, data...), err
		},
		Read: func(data []byte, p unsafe.Pointer) error { return at(p).UnmarshalBinary(slices.Clone(data)) },
	}
}

// field finds a field by name, trying the one at index hint first.
func (t *Type) field(name string, hint int) *field {
	if hint < len(t.fields) && t.fields[hint].name == name {
		return &t.fields[hint]
	}
	for i := range t.fields {
		if t.fields[i].name == name {
			return &t.fields[i]
		}
	}
	return nil
}

const maxDepth = 24

// Describe writes the description that Reader.Type reads. A sketch has none.
func (w *Writer) Describe(t *Type) {
	if w.Sketch {
		return
	}
	w.Uint(uint64(t.kind))
	switch t.kind {
	case kindMap:
		w.Describe(t.key)
		w.Describe(t.elem)
	case kindList:
		w.Describe(t.elem)
	case kindStruct:
		w.Len(len(t.fields))
		for _, f := range t.fields {
			w.String(f.name)
			w.Describe(f.typ)
		}
	}
}

// Type reads a description. The result is safe to use even after an error.
func (r *Reader) Type() *Type { return r.readType(0) }

func (r *Reader) readType(depth int) *Type {
	t := &Type{kind: kind(r.Uint())}
	if t.kind < kindBool || t.kind > kindStruct || depth > maxDepth {
		r.Fail("damaged description of a type")
		return &Type{kind: kindBool}
	}
	switch t.kind {
	case kindMap:
		t.key = r.readType(depth + 1)
		t.elem = r.readType(depth + 1)
	case kindList:
		t.elem = r.readType(depth + 1)
	case kindStruct:
		for range r.Len() {
			t.fields = append(t.fields, field{name: r.String(), typ: r.readType(depth + 1)})
		}
	}
	return t
}
