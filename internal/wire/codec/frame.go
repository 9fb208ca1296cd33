package codec

import (
	"slices"

	"github.com/roomtide/roomtide/proto"
)

// Frame is a quantized world at one tick: what an Encoder takes, and what a
// Decoder gives back. Its lists are indexed like the schema's.
type Frame struct {
	Tick     proto.Tick
	Values   Record
	Tables   []Rows
	Grids    []Record
	Tilemaps []Tiles
}

// NewFrame returns a frame with empty tables and zero values. Its tile maps are the caller's to set.
func (s *Schema) NewFrame() *Frame {
	f := &Frame{Values: s.Values.NewRecord(), Tables: make([]Rows, len(s.Tables)), Grids: make([]Record, len(s.Grids))}
	f.Tilemaps = make([]Tiles, len(s.Tilemaps))
	for i := range s.Tables {
		f.Tables[i].zero = s.Tables[i].zero
	}
	for i := range s.Grids {
		f.Grids[i] = slices.Repeat(s.Grids[i].zeroLine, s.Grids[i].Height)
	}
	return f
}

// Rows is one table of a Frame, in ascending order of id.
type Rows struct {
	rows  []proto.Row
	words Record
	zero  Record
}

// Reset empties the table and keeps its memory.
func (t *Rows) Reset() { t.rows, t.words = t.rows[:0], t.words[:0] }

// Add appends a row, whose id must be above the last, and returns its record to
// be filled in. The record is valid until the next Add. A trail's points are only
// borrowed, and an Encoder quantizes those that are new to it.
func (t *Rows) Add(row proto.Row) Record {
	t.rows = append(t.rows, row)
	t.words = append(t.words, t.zero...)
	return t.words[len(t.words)-len(t.zero):]
}

// Len returns the number of rows.
func (t *Rows) Len() int { return len(t.rows) }

// Row returns the row at index i.
func (t *Rows) Row(i int) proto.Row { return t.rows[i] }

// Record returns the record of the row at index i.
func (t *Rows) Record(i int) Record {
	n := len(t.zero)
	return t.words[i*n : (i+1)*n : (i+1)*n]
}
