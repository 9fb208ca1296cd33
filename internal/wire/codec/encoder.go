package codec

import (
	"fmt"

	"github.com/roomtide/roomtide/proto"
)

// Encoder turns a room's frames into snapshots. It codes each row once, and its
// Views copy the bits. One goroutine uses an Encoder and all its Views, and once
// they have seen a world at its largest they allocate nothing.
type Encoder struct {
	schema *Schema

	// The latest snapshot.
	number      uint64 // counts calls of Advance
	tick, since proto.Tick
	interval    int
	shared      arena
	values      Record
	motions     []motion
	grids       []Record
	common      []commonPart // the values, then each grid
	commonMoved bool
	tables      []history
	tilemaps    []tileHistory

	// Scratch for whichever view is being written.
	stamp    uint64
	entering []candidate
	filling  []candidate
	waiting  []waitingChunk
	spent    []int // bits for each of the schema's parts

	partBits []int
}

// commonPart is the bits of something that every viewer gets.
type commonPart struct{ update, entry span }

// NewEncoder returns an encoder for a compiled schema.
func NewEncoder(s *Schema) *Encoder {
	empty := s.NewFrame()
	e := &Encoder{
		schema: s, values: empty.Values, motions: make([]motion, len(empty.Values)), grids: empty.Grids,
		common: make([]commonPart, 1+len(s.Grids)), tables: make([]history, len(s.Tables)),
		spent: make([]int, len(s.Parts())), partBits: make([]int, len(s.Parts())+1),
	}
	for i := range e.tables {
		e.tables[i] = history{table: &s.Tables[i], shared: &e.shared}
	}
	for i := range s.Tilemaps {
		e.tilemaps = append(e.tilemaps, tileHistory{tilemap: &s.Tilemaps[i], shared: &e.shared})
	}
	return e
}

// Advance makes f the snapshot that views send next; interval is the number of
// ticks until the one after. It keeps nothing of f but its tiles, which views read
// until the next Advance. An error changes nothing.
func (e *Encoder) Advance(f *Frame, interval int) error {
	if err := e.check(f, interval); err != nil {
		return fmt.Errorf("encode tick %d: %w", f.Tick, err)
	}
	if e.number++; e.number == 1 {
		copy(e.values, f.Values)
		resetMotions(e.motions)
	}
	e.since, e.tick, e.interval = e.tick, f.Tick, interval
	e.shared.reset()
	w := &e.shared.writer

	_, e.commonMoved = e.schema.Values.public.writeUpdate(w, e.values, f.Values, e.motions)
	e.common[0] = commonPart{update: e.shared.cut()}
	for i := range e.grids {
		if e.schema.Grids[i].writeUpdate(w, e.grids[i], f.Grids[i]) {
			e.commonMoved = true
		}
		e.common[1+i] = commonPart{update: e.shared.cut()}
	}
	for i := range e.tables {
		e.tables[i].advance(&f.Tables[i])
	}
	for i := range e.tilemaps {
		e.tilemaps[i].advance(f.Tilemaps[i])
	}
	return nil
}

func (e *Encoder) check(f *Frame, interval int) error {
	if interval < 1 || interval > maxInterval {
		return fmt.Errorf("the send interval must be from 1 to %d ticks", maxInterval)
	}
	for i := range e.schema.Tables {
		t, rows := &e.schema.Tables[i], f.Tables[i].rows
		if len(rows) > t.Cap {
			return fmt.Errorf("table %s has %d rows, over its cap of %d", t.Name, len(rows), t.Cap)
		}
		var last proto.RowID
		for j := range rows {
			if rows[j].ID <= last {
				return fmt.Errorf("table %s has row %d after %d: ids must ascend from 1", t.Name, rows[j].ID, last)
			}
			last = rows[j].ID
		}
	}
	return nil
}

// writeCommon copies the values and grids.
func (e *Encoder) writeCommon(w *writer, keyframe bool) {
	for i := range e.common {
		part := &e.common[i]
		bits := part.update
		if keyframe {
			bits = e.commonEntry(i)
		}
		w.copy(&e.shared, bits)
		if i > 0 {
			e.spent[len(e.tables)+i-1] += int(bits.bits)
		}
	}
}

func (e *Encoder) commonEntry(i int) span {
	part := &e.common[i]
	if part.entry == (span{}) {
		if i == 0 {
			e.schema.Values.public.writeEntry(&e.shared.writer, e.values, e.motions)
		} else {
			e.schema.Grids[i-1].writeEntry(&e.shared.writer, e.grids[i-1])
		}
		part.entry = e.shared.cut()
	}
	return part.entry
}

// account adds a message of the given size, of which spent tells the parts, to the totals.
func (e *Encoder) account(size int) {
	rest := 8 * size
	for i, bits := range e.spent {
		e.partBits[i] += bits
		rest -= bits
	}
	e.partBits[len(e.spent)] += rest
}

// PartBytes appends the bytes that all views have written since the last call:
// for each of the schema's Parts, and for everything else.
func (e *Encoder) PartBytes(dst []int) []int {
	for i, bits := range e.partBits {
		dst = append(dst, bits/8)
		e.partBits[i] = bits % 8
	}
	return dst
}
