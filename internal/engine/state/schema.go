// Package state holds a game's world without knowing its types: the tags that
// describe it, its tables and their history, what each viewer may see of it, and
// its part of a checkpoint. Package game wraps these types in generic ones.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"strings"
	"unsafe"

	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/wire/codec"
)

// Pointer lets package game hand over its values without importing unsafe.
func Pointer[T any](p *T) unsafe.Pointer { return unsafe.Pointer(p) }

// Schema is a game's compiled types. Its lists are indexed like those of Wire.
type Schema struct {
	Wire *codec.Schema
	// JSON is Wire as it travels, and Hash changes when that does.
	JSON []byte
	Hash uint32

	Values, Input    Layout
	Tables           []*TableType
	Events, Commands []*MessageType

	grids []*gridType
	saved *save.Type // the world without its tables, grids and messages
}

// part is a field of the world with a type from package game.
type part struct {
	// Name is the field's name in Go.
	Name   string
	path   string
	offset uintptr
}

// MessageType describes an event or a command.
type MessageType struct {
	part
	Layout
}

// TableType describes a table.
type TableType struct {
	part
	Layout

	cap             int
	rewind, private bool
	trail           *field
	space           *space // nil without a pos tag
	saved           *save.Type
	// hash changes with the row's wire layout, in which history is stored.
	hash uint32
}

func isPart(t reflect.Type) bool {
	return wraps[Table](t) || wraps[GridSize](t) || wraps[EventSender](t) || wraps[CommandBuffer](t)
}

// Compile reads the tags of a world and its input. An error names the field at fault.
func Compile(world, input reflect.Type) (*Schema, error) {
	s := &Schema{Wire: new(codec.Schema)}
	var err error
	if s.Values, s.Wire.Values, err = compileLayout(world, inWorld); err != nil {
		return nil, err
	}
	if s.Input, s.Wire.Input, err = compileLayout(input, inInput); err != nil {
		return nil, err
	}
	if err := eachField(world, 0, s.addPart); err != nil {
		return nil, err
	}
	if s.saved, err = compileSaved(world, inWorld); err != nil {
		return nil, err
	}
	if err := s.Wire.Compile(); err != nil {
		return nil, err
	}
	if s.JSON, err = json.Marshal(s.Wire); err != nil {
		return nil, err
	}
	s.Hash = crc32.ChecksumIEEE(s.JSON)
	return s, s.bind()
}

func (s *Schema) bind() error {
	s.Values.bind(&s.Wire.Values)
	s.Input.bind(&s.Wire.Input)
	for i, m := range s.Events {
		m.bind(&s.Wire.Events[i])
	}
	for i, m := range s.Commands {
		m.bind(&s.Wire.Commands[i])
	}
	for i, g := range s.grids {
		g.wire = &s.Wire.Grids[i]
	}
	for i, t := range s.Tables {
		t.bind(&s.Wire.Tables[i].Layout)
		layout, err := json.Marshal(t.Wire)
		if err != nil {
			return err
		}
		t.hash = crc32.ChecksumIEEE(layout)
	}
	return nil
}

func (s *Schema) addPart(f reflect.StructField) (err error) {
	if !isPart(f.Type) {
		return nil
	}
	p, t := part{f.Name, typeName(s.Values.Type) + "." + f.Name, f.Offset}, parseTag(f)
	held := f.Type.Field(1).Type
	switch _, derived := t.keys["derived"]; {
	case derived:
		return fmt.Errorf("%s: a %s cannot be derived", p.path, f.Type)
	case !f.IsExported():
		return fmt.Errorf("%s cannot be sent or saved, because it is not exported", p.path)
	case wraps[Table](f.Type):
		return s.addTable(p, held, t)
	case wraps[GridSize](f.Type):
		return s.addGrid(p, held.Elem(), t)
	case t.present:
		return fmt.Errorf("%s: an event or command takes no tag; tag the fields of %s", p.path, held)
	}
	m := &MessageType{part: p}
	var wire codec.Layout
	if m.Layout, wire, err = compileLayout(held, inMessage); err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	wire.Name = wireName(f.Name)
	if wraps[EventSender](f.Type) {
		s.Events, s.Wire.Events = append(s.Events, m), append(s.Wire.Events, wire)
	} else {
		s.Commands, s.Wire.Commands = append(s.Commands, m), append(s.Wire.Commands, wire)
	}
	return nil
}

func (s *Schema) addTable(p part, row reflect.Type, t *tag) (err error) {
	t.need("cap=100", "cap")
	table := &TableType{part: p, cap: t.count("cap", 0), rewind: t.flag("rewind"), private: t.flag("private")}
	wire := codec.Table{Cap: table.cap, Still: t.flag("still")}
	pos, hasPos := t.text("pos")
	cell := t.number("cell", 0)
	if err := t.finish(p.path); err != nil {
		return err
	}
	if table.Layout, wire.Layout, err = compileLayout(row, inRow); err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	if table.saved, err = compileSaved(row, inRow); err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	wire.Name = wireName(p.Name)
	for i := range table.fields {
		if table.fields[i].class == classTrail {
			table.trail = &table.fields[i]
		}
	}
	var axes []axis
	for name := range strings.SplitSeq(pos, ":") {
		if f := table.named(name); f != nil {
			wire.Position = append(wire.Position, wireName(name))
			axes = appendAxes(axes, f, wire.Field(wireName(name)))
		} else if hasPos {
			return fmt.Errorf("%s: pos names %q, which is not a sent field of %s", p.path, name, typeName(row))
		}
	}
	if hasPos || cell != 0 {
		if table.space, err = newSpace(axes, cell, table.cap); err != nil {
			return fmt.Errorf("%s: %w", p.path, err)
		}
	}
	s.Tables, s.Wire.Tables = append(s.Tables, table), append(s.Wire.Tables, wire)
	return nil
}

// compileSaved describes the fields of a world or a row that a checkpoint holds.
func compileSaved(t reflect.Type, where place) (*save.Type, error) {
	return save.Compile(t, typeName(t), save.Rules{
		Skip: func(f reflect.StructField, depth int) (bool, error) {
			tag := parseTag(f)
			switch {
			case isPart(f.Type) && (depth > 0 || where != inWorld):
				return false, errors.New("a table, grid, event or command must be a field of the world itself")
			case isPart(f.Type) || tag.flag("derived"):
				return true, nil
			}
			return false, tag.err
		},
		Blob: func(t reflect.Type) *save.Blob {
			if wraps[Trail](t) {
				return &trailBlob
			}
			return nil
		},
	})
}
