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
	// Backend describes the messages from the game's backend, which are not on the wire.
	Backend []*BackendType

	// Notes are for the author: things that compile, and may not be what was meant.
	Notes []string

	grids    []*gridType
	tilemaps []*tilemapType
	enums    enums
	saved    *save.Type // the world without its tables, grids and messages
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
	return wraps[Table](t) || wraps[GridSize](t) || wraps[EventSender](t) || wraps[CommandBuffer](t) || wraps[BackendBuffer](t)
}

// Compile reads the tags of a world and its input. An error names the field at fault.
func Compile(world, input reflect.Type) (*Schema, error) {
	enums, notes := findEnums(world, input)
	s := &Schema{Wire: new(codec.Schema), enums: enums, Notes: append(findUnsent(world), notes...)}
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
	if s.saved, err = s.compileSaved(world, inWorld); err != nil {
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
	for i, m := range s.tilemaps {
		m.wire = &s.Wire.Tilemaps[i]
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

func (s *Schema) addPart(f reflect.StructField) error {
	if !isPart(f.Type) {
		return nil
	}
	p, t := part{f.Name, typeName(s.Values.Type) + "." + f.Name, f.Offset}, parseTag(f)
	held := f.Type.Field(1).Type
	switch {
	case t.has("derived"):
		return fmt.Errorf("%s: a %s cannot be derived", p.path, f.Type)
	case !f.IsExported():
		return fmt.Errorf("%s cannot be sent or saved, because it is not exported", p.path)
	case wraps[Table](f.Type):
		return s.addTable(p, held, t)
	case wraps[GridSize](f.Type):
		return s.addGrid(p, held.Elem(), t)
	case t.has("spectators"):
		return s.addSpectatorCommand(p, f.Type, t)
	case t.present:
		return fmt.Errorf("%s: an event or command takes no tag; tag the fields of %s", p.path, held)
	}
	if wraps[BackendBuffer](f.Type) {
		return s.addBackend(p, held.Elem())
	}
	if wraps[EventSender](f.Type) {
		return addMessage(&s.Events, &s.Wire.Events, p, held, false)
	}
	// A request is a command, and after it the event that answers it.
	isRequest := f.Type.NumField() > 2
	if err := addMessage(&s.Commands, &s.Wire.Commands, p, held, isRequest); err != nil || !isRequest {
		return err
	}
	reply := f.Type.Field(3).Type
	if answer := reflect.Zero(reply.Field(reply.NumField() - 1).Type); !answer.CanInt() && !answer.CanUint() && answer.Kind() != reflect.Bool && !isNested(answer.Type(), new(tag)) {
		return fmt.Errorf("%s: an answer of type %s needs a tag, so make it the field of a struct", p.path, Spell(answer.Type()))
	}
	p.offset += f.Type.Field(2).Offset
	return addMessage(&s.Events, &s.Wire.Events, p, reply, true)
}

func (s *Schema) addSpectatorCommand(p part, command reflect.Type, t *tag) error {
	if !wraps[CommandBuffer](command) || command.NumField() > 2 {
		return fmt.Errorf("%s: only a Command can be opened to spectators", p.path)
	}
	t.flag("spectators")
	if err := t.finish(p.path); err != nil {
		return err
	}
	if err := addMessage(&s.Commands, &s.Wire.Commands, p, command.Field(1).Type, false); err != nil {
		return err
	}
	s.Wire.Commands[len(s.Wire.Commands)-1].Spectators = true
	return nil
}

func addMessage(types *[]*MessageType, layouts *[]codec.Layout, p part, body reflect.Type, isRequest bool) error {
	layout, wire, err := compileLayout(body, inMessage)
	if err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	wire.Name, wire.Request = WireName(p.Name), isRequest
	*types, *layouts = append(*types, &MessageType{p, layout}), append(*layouts, wire)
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
	if table.saved, err = s.compileSaved(row, inRow); err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	wire.Name = WireName(p.Name)
	for i := range table.fields {
		if table.fields[i].class == classTrail {
			table.trail = &table.fields[i]
		}
	}
	var axes []axis
	for name := range strings.SplitSeq(pos, ":") {
		if f := table.named(name); f != nil {
			wire.Position = append(wire.Position, wirePath(name))
			axes = appendAxes(axes, f, wire.Field(wirePath(name)))
		} else if hasPos {
			return fmt.Errorf("%s: pos names %q, which is not a sent field of %s that holds a number or a vector; within a struct write pos=Body.X:Body.Y", p.path, name, typeName(row))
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
func (s *Schema) compileSaved(t reflect.Type, where use) (*save.Type, error) {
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
		Names: s.enums.of,
		Blob: func(t reflect.Type) *save.Blob {
			if wraps[Trail](t) {
				return &trailBlob
			}
			return nil
		},
	})
}
