package codec

// SchemaVersion is the version of the wire that this package reads and writes.
const SchemaVersion = 1

// Schema describes everything that a game sends. It travels to clients as
// JSON. Fill it in and call Compile, or get one from ParseSchema; after that it
// must not change, and is safe for concurrent use.
type Schema struct {
	// Version is set by Compile.
	Version int `json:"version"`
	// Values are room-wide, and every viewer sees them. A value for one player
	// is an Owner field in a row of theirs.
	Values   Layout   `json:"values"`
	Tables   []Table  `json:"tables,omitempty"`
	Grids    []Grid   `json:"grids,omitempty"`
	Input    Layout   `json:"input"`
	Commands []Layout `json:"commands,omitempty"`
	Events   []Layout `json:"events,omitempty"`
}

// Layout is a list of fields: the shape of a Record.
type Layout struct {
	// Name is empty for a schema's Values and Input.
	Name   string  `json:"name,omitempty"`
	Fields []Field `json:"fields,omitempty"`
	// Tag is a hash of an input's, command's or event's layout, set by Compile.
	// It starts each such message, so that one coded for another layout is known.
	Tag uint32 `json:"tag,omitempty"`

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
	// Position names one vector field, or two or three linear ones. Under a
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
	// KindBool is 0 or 1.
	KindBool Kind = "bool"
	// KindEnum is an index into Names.
	KindEnum Kind = "enum"
	// KindID is a RowID or a PlayerID.
	KindID Kind = "id"
	// KindString is at most Cap bytes of UTF-8, without control characters.
	KindString Kind = "string"
	// KindTrail is a row's Trail: at most Cap points, each axis like a linear
	// field. A table has at most one, and nothing else has any.
	KindTrail Kind = "trail"
)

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
	// for bool, enum, id and string fields.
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

	// Float32 says that the game holds the value in a float32, so that every
	// decoder rounds it to one.
	Float32 bool `json:"float32,omitempty"`
	// Owner fields reach only the owner of their row.
	Owner bool `json:"owner,omitempty"`
	// Predict marks state that clients simulate ahead. The wire ignores it.
	Predict bool `json:"predict,omitempty"`

	// A stored word q means (q+low)*Step, and is at most top.
	low       int64
	top       uint32
	at, words int // its place in a Record
}

// Record holds the quantized values of a Layout or a Grid. Read and write it
// through their fields. Equal values make equal records.
type Record []uint32

// NewRecord returns a record in which every field is as near zero as it can be.
func (l *Layout) NewRecord() Record { return append(Record{}, l.zero...) }

// Field returns the field with the given name, or nil.
func (l *Layout) Field(name string) *Field {
	for i := range l.Fields {
		if l.Fields[i].Name == name {
			return &l.Fields[i]
		}
	}
	return nil
}

// block is the fields of a layout that have the same audience, in wire order.
type block struct {
	fields []*Field // all but a trail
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
