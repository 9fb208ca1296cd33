package codec

import (
	"iter"
	"strings"
)

// The versions of the wire. A schema has the lowest that describes it, so that the
// clients of the first can play every game that needs no more.
const (
	// flatVersion has flat records, and grids that every viewer sees whole.
	flatVersion = 1
	// shapesVersion adds structs, arrays, slices, 64-bit integers, lines, tile maps and requests.
	shapesVersion = 2
)

// Schema describes everything that a game sends. It travels to clients as
// JSON. Fill it in and call Compile, or get one from ParseSchema; after that it
// must not change, and is safe for concurrent use.
type Schema struct {
	// Version is set by Compile.
	Version int `json:"version"`
	// Values are room-wide, and every viewer sees them. A value for one player
	// is an Owner field in a row of theirs.
	Values   Layout    `json:"values"`
	Tables   []Table   `json:"tables,omitempty"`
	Grids    []Grid    `json:"grids,omitempty"`
	Tilemaps []Tilemap `json:"tilemaps,omitempty"`
	Input    Layout    `json:"input"`
	Commands []Layout  `json:"commands,omitempty"`
	Events   []Layout  `json:"events,omitempty"`
}

// Parts names what an Encoder counts bytes for: each table, grid and tile map.
func (s *Schema) Parts() (parts []string) {
	for i := range s.Tables {
		parts = append(parts, s.Tables[i].Name)
	}
	for i := range s.Grids {
		parts = append(parts, s.Grids[i].Name)
	}
	for i := range s.Tilemaps {
		parts = append(parts, s.Tilemaps[i].Name)
	}
	return parts
}

// Layout is a list of fields: the shape of a Record.
type Layout struct {
	// Name is empty for a schema's Values and Input.
	Name   string  `json:"name,omitempty"`
	Fields []Field `json:"fields,omitempty"`
	// Tag is a hash of an input's, command's or event's layout, set by Compile.
	// It starts each such message, so that one coded for another layout is known.
	Tag uint32 `json:"tag,omitempty"`
	// Request marks a command that is answered, and the event of the same name that answers it.
	Request bool `json:"request,omitempty"`
	// Spectators marks a command that they may send too. A client that ignores it loses nothing else.
	Spectators bool `json:"spectators,omitempty"`

	zero          Record
	public, owner block
}

// Table describes a set of rows, each with an id and perhaps an owner.
type Table struct {
	Layout
	// Cap is the most rows that the table holds.
	Cap int `json:"cap"`
	// Still suits many rows of which few change at a time: unchanged rows cost
	// nothing rather than a bit each, and no field is CodingMoving by default.
	Still bool `json:"still,omitempty"`
	// Position has the paths of one vector field, or of two or three linear ones. Under a
	// budget, rows enter a view in order of their distance from its focus.
	Position []string `json:"position,omitempty"`

	axes  []lane // of Position
	trail *Field
}

// Grid describes a rectangle of cells that every viewer sees.
type Grid struct {
	Name string `json:"name"`
	// Width and Height count the cells on the wire.
	Width  int `json:"width"`
	Height int `json:"height"`
	// Block is how many of the game's cells lie along a side of one cell on the
	// wire, which is their average. Zero means 1.
	Block int `json:"block"`
	// Cell is linear, a vector or an integer. It needs no name.
	Cell Field `json:"cell"`

	zeroLine Record
}

// Kind is what a field holds.
type Kind string

// The kinds of field, with the settings that each reads.
const (
	// KindLinear is a multiple of Step from Min to Max. It saturates.
	KindLinear Kind = "linear"
	// KindAngle is radians from -π up to π in Bits bits, 16 by default. It wraps.
	KindAngle Kind = "angle"
	// KindVector has Dims multiples of Step, and is clamped to the length Max.
	KindVector Kind = "vector"
	// KindInt is a whole number from Min to Max, at most 2³²-1 apart. It saturates.
	KindInt Kind = "int"
	// KindInt64 is any int64 or, if Unsigned, any uint64. If Min is below Max, both
	// are within ±2⁵³ and it saturates at them.
	KindInt64 Kind = "int64"
	// KindBool is 0 or 1.
	KindBool Kind = "bool"
	// KindEnum is an index into Names.
	KindEnum Kind = "enum"
	// KindID is a RowID or a PlayerID.
	KindID Kind = "id"
	// KindString is at most Cap bytes of UTF-8, without control characters, but for
	// line feeds if it has Lines.
	KindString Kind = "string"
	// KindTrail is a row's Trail: at most Cap points, each axis like a linear
	// field. A table has at most one, and nothing else has any.
	KindTrail Kind = "trail"
	// KindStruct has Fields.
	KindStruct Kind = "struct"
	// KindArray has Cap elements, each an Elem.
	KindArray Kind = "array"
	// KindSlice has up to Cap elements, each an Elem.
	KindSlice Kind = "slice"
)

// IsNested reports whether a field of this kind holds others.
func (k Kind) IsNested() bool { return k == KindStruct || k == KindArray || k == KindSlice }

// Coding is how a field's changes travel in a delta.
type Coding string

// The codings.
const (
	// CodingMoving predicts that the last step repeats and sends the error. It is
	// the default for linear, angle and vector fields outside a Still table.
	CodingMoving Coding = "moving"
	// CodingDelta sends the difference, and is the default for other numbers.
	CodingDelta Coding = "delta"
	// CodingChange sends the whole value when it changes. It is the only coding
	// for bool, enum, id and string fields, and for lists and all within them.
	CodingChange Coding = "change"
)

// Field is one quantized value. Its methods work once its schema is compiled.
type Field struct {
	Name   string `json:"name,omitempty"`
	Kind   Kind   `json:"kind"`
	Coding Coding `json:"coding,omitempty"`

	// Min and Max are moved inwards to multiples of Step by Compile, so zero is
	// always exact. A vector's Max stays as given.
	Min  float64 `json:"min,omitempty"`
	Max  float64 `json:"max,omitempty"`
	Step float64 `json:"step,omitempty"`
	// Bits may be given instead of Step. Compile sets it to the width of one
	// number, which is at most 24 for any but a whole number.
	Bits int `json:"bits,omitempty"`
	// Dims is 2, the default, or 3.
	Dims  int      `json:"dims,omitempty"`
	Cap   int      `json:"cap,omitempty"`
	Names []string `json:"names,omitempty"`

	Fields []Field `json:"fields,omitempty"`
	// Elem needs no name.
	Elem *Field `json:"elem,omitempty"`
	// List is set by Compile for an array or a slice, and reaches its elements.
	List *List `json:"-"`
	// TypeName is what the game calls a struct, for generated code.
	TypeName string `json:"-"`

	Lines    bool `json:"lines,omitempty"`
	Unsigned bool `json:"unsigned,omitempty"`
	// BigInt asks a JavaScript client for an exact value and not a number. The wire ignores it.
	BigInt bool `json:"bigint,omitempty"`

	// Float32 says that the game holds the value in a float32, so that every
	// decoder rounds it to one.
	Float32 bool `json:"float32,omitempty"`
	// Owner fields reach only the owner of their row. A struct passes it on to its
	// fields, and within a list it has no meaning.
	Owner bool `json:"owner,omitempty"`
	// Predict marks state that clients simulate ahead. The wire ignores it.
	Predict bool `json:"predict,omitempty"`

	// A stored word q means (q+low)*Step, and is at most top.
	low       int64
	top       uint32
	at, words int // its place in a Record, which within a list is an element's
}

// Record holds the quantized values of a Layout or a Grid. Read and write it
// through their fields. Equal values make equal records.
type Record []uint32

// NewRecord returns a record in which every field is as near zero as it can be.
func (l *Layout) NewRecord() Record { return append(Record{}, l.zero...) }

// Field returns the field with the given name, or nil. The name may lead into
// structs, as "body.pos" does.
func (l *Layout) Field(name string) *Field {
	f := &Field{Fields: l.Fields}
	for step := range strings.SplitSeq(name, ".") {
		if f = member(f.Fields, step); f == nil {
			break
		}
	}
	return f
}

func member(fields []Field, name string) *Field {
	for i := range fields {
		if fields[i].Name == name {
			return &fields[i]
		}
	}
	return nil
}

// Leaves yields the fields that are not structs with their paths, and in the place of
// a struct its own.
func (l *Layout) Leaves() iter.Seq2[string, *Field] {
	return func(yield func(string, *Field) bool) { leaves(&Field{Kind: KindStruct, Fields: l.Fields}, "", yield) }
}

// Leaves is Layout.Leaves for a list's element, which may be its only leaf.
func (l *List) Leaves() iter.Seq2[string, *Field] {
	return func(yield func(string, *Field) bool) { leaves(l.field.Elem, "", yield) }
}

func leaves(f *Field, path string, yield func(string, *Field) bool) bool {
	if f.Kind != KindStruct {
		return yield(path, f)
	}
	for i := range f.Fields {
		if !leaves(&f.Fields[i], strings.TrimPrefix(path+"."+f.Fields[i].Name, "."), yield) {
			return false
		}
	}
	return true
}

// block is the fields of a layout that have the same audience, in wire order.
type block struct {
	fields []*Field // the leaves, all but a trail
	moving []lane
	slow   []*Field // those not CodingMoving
}

// lane is one number of a field.
type lane struct {
	field *Field
	at    int
	bits  uint
	top   uint32
}
