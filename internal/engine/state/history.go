package state

import (
	"fmt"
	"unsafe"

	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// History is a table's past, for rewinding. It lists the ticks of the latest samples, which are
// the ticks that were due to be sent, since clients interpolate between those and no others.
// Each row keeps its own records, at the same places of its own ring.
type History struct {
	table  *TableType
	ticks  []proto.Tick // empty without a rewind tag
	newest int
	count  int
	words  int // in a record
}

func newHistory(table *TableType, samples int) History {
	if !table.rewind {
		return History{table: table}
	}
	return History{table: table, ticks: make([]proto.Tick, samples), words: len(table.Wire.NewRecord())}
}

// ringWords is the size of one row's ring.
func (h *History) ringWords() int { return len(h.ticks) * h.words }

// ringIndex returns the place in the ring of the sample that is age samples old.
func (h *History) ringIndex(age int) int { return (h.newest - age + len(h.ticks)) % len(h.ticks) }

func (h *History) record(row *Row, age int) codec.Record {
	return row.past[h.ringIndex(age)*h.words:][:h.words]
}

func (h *History) remember(rows []*Row, tick proto.Tick) {
	h.newest = (h.newest + 1) % len(h.ticks)
	h.ticks[h.newest], h.count = tick, min(h.count+1, len(h.ticks))
	for _, row := range rows {
		row.samples = min(row.samples+1, int32(h.count))
		h.table.Quantize(h.record(row, 0), row.Data, nil)
	}
}

// Moment is a point between two samples, given by their ages.
type Moment struct {
	older, newer int
	share        float64
}

// Moment finds a fractional tick in the history, or the nearest that it has.
func (h *History) Moment(tick float64) Moment {
	if !h.table.rewind {
		panic(fmt.Sprintf("game: At needs a rewind tag on %s", h.table.path))
	}
	age := 0
	for age < h.count-1 && float64(h.ticks[h.ringIndex(age)]) > tick {
		age++
	}
	from := float64(h.ticks[h.ringIndex(age)])
	if age == 0 || tick <= from {
		return Moment{age, age, 0}
	}
	return Moment{age, age - 1, (tick - from) / (float64(h.ticks[h.ringIndex(age-1)]) - from)}
}

// Rewind changes a copy of a row, at p, to what it was at m. It reports whether
// the row has been sampled in its present life.
func (h *History) Rewind(row *Row, m Moment, p unsafe.Pointer) bool {
	oldest := int(row.samples) - 1
	if oldest < 0 {
		return false
	}
	h.table.blend(p, h.record(row, min(m.older, oldest)), h.record(row, min(m.newer, oldest)), m.share)
	return true
}

// save writes each word of each row as its changes over time, in which a
// zero is followed by how many more zeros there are.
func (h *History) save(rows []*Row, w *save.Writer) {
	w.Uint(uint64(h.table.hash))
	w.Len(h.count)
	for age := range h.count {
		w.Uint(uint64(h.ticks[h.ringIndex(age)]))
	}
	for _, row := range rows {
		samples := int(row.samples)
		w.Uint(uint64(samples))
		for word := range h.words {
			last := uint32(0)
			for age := 0; age < samples; age++ {
				next := h.record(row, age)[word]
				w.Int(int64(int32(next - last)))
				if start := age; next == last {
					for age+1 < samples && h.record(row, age+1)[word] == last {
						age++
					}
					w.Uint(uint64(age - start))
				}
				last = next
			}
		}
	}
}

// restore reads what save wrote. A history of another layout or of a
// greater length is left out, which costs a moment's lag compensation.
func (h *History) restore(rows []*Row, r *save.Reader) {
	hash, count := r.Uint32(), r.Len()
	if hash != h.table.hash || count > len(h.ticks) {
		return
	}
	h.count = count
	for age := range count {
		h.ticks[h.ringIndex(age)] = proto.Tick(r.Uint32())
	}
	for _, row := range rows {
		samples := int(r.UpTo(uint64(count)))
		row.samples = int32(samples)
		for word := range h.words {
			last := uint32(0)
			for age := 0; age < samples; {
				step, run := uint32(r.Int()), 1
				if step == 0 {
					run += int(r.UpTo(uint64(samples - age - 1)))
				}
				for last += step; run > 0; run-- {
					h.record(row, age)[word] = last
					age++
				}
			}
		}
	}
}
