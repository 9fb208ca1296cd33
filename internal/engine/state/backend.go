package state

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// A message from the backend is JSON, with fields named as on the wire. It is never quantized:
// where a tag gives a range, a length or names, a value that does not fit is refused.

// BackendType describes a game.Message.
type BackendType struct {
	part
	// Route is its name in the admin API.
	Route string
	Type  reflect.Type
}

// BackendBuffer is the untyped half of a game.Message: pointers to the messages of one tick.
type BackendBuffer struct{ values []any }

// Values returns those pointers.
func (b *BackendBuffer) Values() []any { return b.values }

func (m *BackendType) bufferIn(w *World) *BackendBuffer {
	return (*BackendBuffer)(unsafe.Add(w.root, m.offset))
}

func (s *Schema) addBackend(p part, body reflect.Type) error {
	if body.Kind() != reflect.Struct {
		return fmt.Errorf("%s: %s must be a struct", p.path, Spell(body))
	}
	var err error
	walk(body, map[reflect.Type]bool{}, func(outer reflect.Type, f reflect.StructField) bool {
		leaf := innermost(f.Type)
		switch kind := leaf.Kind(); {
		case !f.IsExported():
			err = fmt.Errorf("%s: %s.%s cannot be read, because it is not exported", p.path, typeName(outer), f.Name)
		case ReadsItself(f.Type) || ReadsItself(leaf):
			return false
		case kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Func || kind == reflect.Chan || isPart(leaf):
			err = fmt.Errorf("%s: %s.%s cannot be a %s: use a value, or a json.RawMessage", p.path, typeName(outer), f.Name, Spell(leaf))
		}
		return true
	})
	s.Backend = append(s.Backend, &BackendType{p, WireName(p.Name), body})
	return err
}

// ReadsItself reports whether a type has its own way to be read from JSON.
func ReadsItself(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[json.Unmarshaler]()) || p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// CheckMessage says why the game cannot take a message, or returns nil.
func (s *Schema) CheckMessage(name string, body []byte) *proto.Error {
	_, _, err := s.readMessage(name, body)
	return err
}

// DeliverMessage shows a message to the rules until the end of the next tick.
func (w *World) DeliverMessage(name string, body []byte) error {
	m, value, err := w.readMessage(name, body)
	if err != nil {
		return err
	}
	in := m.bufferIn(w)
	in.values = append(in.values, value.Interface())
	return nil
}

func (s *Schema) readMessage(name string, body []byte) (*BackendType, reflect.Value, *proto.Error) {
	var routes []string
	for _, m := range s.Backend {
		if routes = append(routes, m.Route); !strings.EqualFold(m.Route, name) {
			continue
		}
		value := reflect.New(m.Type)
		if err := s.enums.read(body, value.Elem(), "", m.Route); err != nil {
			return nil, value, wire.Errorf(proto.CodeBadRequest, "%v", err)
		}
		return m, value, nil
	}
	return nil, reflect.Value{}, wire.Errorf(proto.CodeNotFound, "the game has no message %.64q; it has %q", name, routes)
}

// Members yields a struct's fields by their names on the wire, with those of embedded structs.
func Members(t reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		_ = eachField(t, 0, func(f reflect.StructField) error {
			if !yield(WireName(f.Name), f) {
				return errors.New("stop")
			}
			return nil
		})
	}
}

// EnumOf returns the names of an integer's values, given the tag of the field that holds it, or nil.
func (s *Schema) EnumOf(t reflect.Type, tag reflect.StructTag) []string { return s.enums.of(t, tag) }

// read stores JSON in a zero value. A member that is missing or null leaves its field zero.
func (e enums) read(text json.RawMessage, v reflect.Value, tag reflect.StructTag, path string) error {
	var members map[string]json.RawMessage
	var elements []json.RawMessage
	switch kind := v.Kind(); {
	case string(text) == "null":
		return nil
	case ReadsItself(v.Type()):
	case kind == reflect.Struct || kind == reflect.Map:
		if json.Unmarshal(text, &members) != nil {
			return fmt.Errorf("%s must be a JSON object", path)
		}
		return e.readMembers(members, v, tag, path)
	case kind == reflect.Slice || kind == reflect.Array:
		if json.Unmarshal(text, &elements) != nil {
			return fmt.Errorf("%s must be a JSON array", path)
		}
		return e.readElements(elements, v, tag, path)
	case (v.CanInt() || v.CanUint()) && e.of(v.Type(), tag) != nil:
		var name string
		names := e.of(v.Type(), tag)
		if json.Unmarshal(text, &name) != nil || !slices.Contains(names, name) {
			return fmt.Errorf("%s must be one of %q", path, names)
		}
		text = strconv.AppendInt(nil, int64(slices.Index(names, name)), 10)
	case kind == reflect.Int64 || kind == reflect.Uint64: // many a backend cannot write these as numbers
		text = json.RawMessage(strings.Trim(string(text), `"`))
	}
	if err := json.Unmarshal(text, v.Addr().Interface()); err != nil {
		return fmt.Errorf("%s is %.64s, which is no %s", path, text, Spell(v.Type()))
	}
	return checkRange(v, parseTag(reflect.StructField{Tag: tag}), path)
}

func (e enums) readMembers(members map[string]json.RawMessage, v reflect.Value, tag reflect.StructTag, path string) error {
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		read := e.readField
		if v.Kind() == reflect.Map {
			read = e.readEntry
		}
		if err := read(name, members[name], v, tag, path); err != nil {
			return err
		}
	}
	return nil
}

// readField also takes a name in another case, such as Go's own.
func (e enums) readField(name string, text json.RawMessage, v reflect.Value, _ reflect.StructTag, path string) error {
	var names []string
	for own, f := range Members(v.Type()) {
		if names = append(names, own); strings.EqualFold(own, name) {
			return e.read(text, reflect.NewAt(f.Type, unsafe.Add(v.Addr().UnsafePointer(), f.Offset)).Elem(), f.Tag, path+"."+own)
		}
	}
	return fmt.Errorf("%s has no field %.64q; it has %q", path, name, names)
}

func (e enums) readEntry(name string, text json.RawMessage, v reflect.Value, tag reflect.StructTag, path string) error {
	key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	path = fmt.Sprintf("%s[%.64q]", path, name)
	spelt, _ := json.Marshal(name) // a string always encodes
	if key.Kind() != reflect.String && e.of(key.Type(), "") == nil {
		spelt = []byte(name)
	}
	if err := errors.Join(e.read(spelt, key, "", path), e.read(text, element, tag, path)); err != nil {
		return err
	}
	v.SetMapIndex(key, element)
	return nil
}

func (e enums) readElements(elements []json.RawMessage, v reflect.Value, tag reflect.StructTag, path string) error {
	most := len(elements)
	if t := parseTag(reflect.StructField{Tag: tag}); v.Kind() == reflect.Array {
		most = v.Len()
	} else if t.has("cap") && !strings.Contains(t.keys["cap"], ":") {
		most = t.count("cap", 0)
	}
	if len(elements) > most {
		return fmt.Errorf("%s has %d elements, and can have at most %d", path, len(elements), most)
	}
	if v.Kind() == reflect.Slice {
		v.Grow(len(elements))
		v.SetLen(len(elements))
	}
	for i, text := range elements {
		if err := e.read(text, v.Index(i), tag, fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
	}
	return nil
}

func checkRange(v reflect.Value, t *tag, path string) error {
	if v.Kind() == reflect.String && v.Len() > t.count("len", math.MaxInt32) {
		return fmt.Errorf("%s has %d bytes, over the limit of its tag", path, v.Len())
	}
	if !v.CanInt() && !v.CanUint() && !v.CanFloat() {
		return nil
	}
	x, low, high := v.Convert(reflect.TypeFor[float64]()).Float(), t.number("min", math.Inf(-1)), t.number("max", math.Inf(1))
	if x < low || x > high {
		return fmt.Errorf("%s is %v, outside its range of %v to %v", path, v, low, high)
	}
	return nil
}
