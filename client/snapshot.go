package client

import (
	"iter"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// Snapshot is all that a viewer sees at one tick.
type Snapshot struct {
	proto.Header
	// Size is the length in bytes of the message that brought it.
	Size int

	schema *codec.Schema
	frame  *codec.Frame
}

// Values returns the room-wide values.
func (s *Snapshot) Values() Fields { return bind(&s.schema.Values, s.frame.Values) }

// Rows yields the visible rows of a table, in order of id. An unknown table has
// none. In other players' rows, the fields that only an owner sees are zero.
func (s *Snapshot) Rows(table string) iter.Seq2[proto.Row, Fields] {
	return func(yield func(proto.Row, Fields) bool) {
		for t := range s.schema.Tables {
			layout, rows := &s.schema.Tables[t].Layout, &s.frame.Tables[t]
			if layout.Name != table {
				continue
			}
			for i := range rows.Len() {
				if !yield(rows.Row(i), bind(layout, rows.Record(i))) {
					return
				}
			}
		}
	}
}

// Grid returns a grid. An unknown one has no cells.
func (s *Snapshot) Grid(name string) Grid {
	for i := range s.schema.Grids {
		if g := &s.schema.Grids[i]; g.Name == name {
			return Grid{Width: g.Width, Height: g.Height, grid: g, cells: s.frame.Grids[i]}
		}
	}
	return Grid{}
}

// Grid is a rectangle of cells. Outside it, a cell reads as zero.
type Grid struct {
	// Width and Height count the cells that are sent, each of which may be the
	// average of a block of the game's own.
	Width, Height int

	grid  *codec.Grid
	cells codec.Record
}

// Float returns a cell of a grid of numbers.
func (g Grid) Float(x, y int) float64 { return cell(g, x, y, (*codec.Field).Float) }

// Vector returns a cell of a grid of vectors.
func (g Grid) Vector(x, y int) [3]float64 { return cell(g, x, y, (*codec.Field).Vector) }

func cell[T any](g Grid, x, y int, read func(*codec.Field, codec.Record) T) (value T) {
	if g.grid != nil && x >= 0 && x < g.grid.Width && y >= 0 && y < g.grid.Height {
		value = read(&g.grid.Cell, g.grid.At(g.cells, x, y))
	}
	return value
}

// Event is a reliable message from the room.
type Event struct {
	// Name says which of the game's events it is, in lowerCamelCase.
	Name string
	// Tick is when it happened.
	Tick proto.Tick
	Fields
}

// Fields are the values of a row, an input, a command, an event or the room, by
// their lowerCamelCase names. A deploy can change the schema under a client, so
// an unknown name reads as zero, and setting it does nothing.
type Fields codec.Fields

func bind(l *codec.Layout, r codec.Record) Fields { return Fields(codec.Bind(l, r)) }

// Float returns a linear, angle or integer field.
func (f Fields) Float(name string) float64 { return get(f, name, (*codec.Field).Float) }

// Int returns an integer, bool, enum or id field.
func (f Fields) Int(name string) int64 { return get(f, name, (*codec.Field).Int) }

// Text returns a string field.
func (f Fields) Text(name string) string { return get(f, name, (*codec.Field).Text) }

// Vector returns a vector field.
func (f Fields) Vector(name string) [3]float64 { return get(f, name, (*codec.Field).Vector) }

// SetFloat sets a linear, angle or integer field.
func (f Fields) SetFloat(name string, x float64) { set(f, name, (*codec.Field).SetFloat, x) }

// SetInt sets an integer, bool, enum or id field.
func (f Fields) SetInt(name string, n int64) { set(f, name, (*codec.Field).SetInt, n) }

// SetText sets a string field.
func (f Fields) SetText(name, s string) { set(f, name, (*codec.Field).SetText, s) }

// SetVector sets a vector field.
func (f Fields) SetVector(name string, v [3]float64) { set(f, name, (*codec.Field).SetVector, v) }

func get[T any](f Fields, name string, read func(*codec.Field, codec.Record) T) (value T) {
	layout, record := codec.Fields(f).Parts()
	if field := layout.Field(name); field != nil {
		value = read(field, record)
	}
	return value
}

func set[T any](f Fields, name string, write func(*codec.Field, codec.Record, T), value T) {
	layout, record := codec.Fields(f).Parts()
	if field := layout.Field(name); field != nil {
		write(field, record, value)
	}
}
