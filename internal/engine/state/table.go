package state

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// ID names a row within its table.
type ID = proto.RowID

// Row is a table's entry for one row. Neither it nor its data ever moves, and
// both are used again once a sweep has found the row removed.
type Row struct {
	Data    unsafe.Pointer
	ID      ID
	Removed bool

	cuts     uint8
	owner    proto.PlayerID
	index    int32  // in Table.rows, and so in a captured frame
	handle   int32  // numbers its memory, and so outlives the row
	trailEnd uint32 // the number that follows the last captured vertex
	// past is a ring of records, of which the newest samples are of this life.
	samples int32
	past    codec.Record
}

func (r *Row) trail(f *field) *Trail { return (*Trail)(unsafe.Add(r.Data, f.offset)) }

// Table is the untyped half of a game.Table: its rows, with their ids and owners.
type Table struct {
	*TableType
	world  *World
	number int // in the schema

	rows    []*Row // by id, with those removed since the last sweep
	live    int
	lastID  ID
	owned   map[proto.PlayerID][]*Row // by id, and only live ones
	free    []*Row
	handles int // how many rows it has memory for

	Index   Index
	History History
	Changes Changes
}

// Add returns the id and the memory of a new row, or zero if the table is full.
func (t *Table) Add(owner proto.PlayerID) (ID, unsafe.Pointer) {
	if t.TableType == nil {
		panic("game: a Table works only as a field of a room's world; in a test, use gametest")
	}
	if t.live >= t.cap || t.lastID == math.MaxUint32 {
		if t.world.Warnings.First(t) {
			t.world.Warnings.Add(fmt.Sprintf("%s is full at cap=%d, so Add returned 0 and added nothing", t.path, t.cap))
		}
		return 0, nil
	}
	t.lastID++
	return t.lastID, t.insert(t.lastID, owner).Data
}

// insert appends a row whose data is zero only if its memory was never used.
func (t *Table) insert(id ID, owner proto.PlayerID) *Row {
	if len(t.free) == 0 {
		t.grow()
	}
	row := t.free[len(t.free)-1]
	t.free = t.free[:len(t.free)-1]
	*row = Row{Data: row.Data, ID: id, index: int32(len(t.rows)), handle: row.handle, past: row.past}
	t.rows = append(t.rows, row)
	t.live++
	t.own(row, owner)
	return row
}

// grow doubles the table's memory, so that it follows use and not the cap.
func (t *Table) grow() {
	n := max(min(len(t.rows), t.cap-len(t.rows)), min(t.cap, 16))
	rows, data := make([]Row, n), reflect.MakeSlice(reflect.SliceOf(t.Type), n, n)
	words := t.History.ringWords()
	past := make(codec.Record, n*words)
	t.rows, t.free = slices.Grow(t.rows, n), slices.Grow(t.free, len(t.rows)+n)
	for i := n - 1; i >= 0; i-- {
		rows[i] = Row{Data: data.Index(i).Addr().UnsafePointer(), handle: int32(t.handles + i), past: past[i*words : (i+1)*words]}
		t.free = append(t.free, &rows[i])
	}
	t.handles += n
}

func search(rows []*Row, id ID) (int, bool) {
	return slices.BinarySearchFunc(rows, id, func(r *Row, id ID) int { return cmp.Compare(r.ID, id) })
}

func (t *Table) own(row *Row, owner proto.PlayerID) {
	if row.owner != 0 {
		rows := t.owned[row.owner]
		i, _ := search(rows, row.ID)
		t.owned[row.owner] = slices.Delete(rows, i, i+1)
	}
	if row.owner = owner; owner != 0 {
		rows := t.owned[owner]
		i, _ := search(rows, row.ID)
		t.owned[owner] = slices.Insert(rows, i, row)
	}
}

// Find returns a live row, or nil.
func (t *Table) Find(id ID) *Row {
	if i, ok := search(t.rows, id); ok && !t.rows[i].Removed {
		return t.rows[i]
	}
	return nil
}

// Get returns a live row's data, or nil.
func (t *Table) Get(id ID) unsafe.Pointer {
	if row := t.Find(id); row != nil {
		return row.Data
	}
	return nil
}

// Remove removes a row, if it is there.
func (t *Table) Remove(id ID) { t.remove(t.Find(id)) }

func (t *Table) remove(row *Row) {
	if row != nil && !row.Removed {
		t.own(row, 0)
		row.Removed = true
		t.live--
	}
}

// Clear removes every row.
func (t *Table) Clear() {
	for _, row := range slices.Backward(t.rows) {
		t.remove(row)
	}
}

// sweep forgets removed rows. No loop of the rules may be running.
func (t *Table) sweep() {
	t.Index.Invalidate()
	if t.live == len(t.rows) {
		return
	}
	t.Index.forgetOrder()
	kept := t.rows[:0]
	for _, row := range t.rows {
		if row.Removed {
			t.free = append(t.free, row)
		} else {
			row.index = int32(len(kept))
			kept = append(kept, row)
		}
	}
	t.rows = kept
}

// IDOf returns the oldest row that p owns, or zero.
func (t *Table) IDOf(p proto.PlayerID) ID {
	if rows := t.owned[p]; len(rows) > 0 {
		return rows[0].ID
	}
	return 0
}

// OwnedBy yields the live rows that p owns, by id, but none that is added meanwhile.
func (t *Table) OwnedBy(p proto.PlayerID, yield func(*Row) bool) {
	if p == 0 {
		for _, row := range t.rows {
			if row.owner == 0 && !row.Removed && !yield(row) {
				return
			}
		}
		return
	}
	// The list changes under a loop that removes rows or hands them over, so each is looked up.
	for id, last := ID(0), t.lastID; id < last; {
		rows := t.owned[p]
		i, _ := search(rows, id+1)
		if i == len(rows) || rows[i].ID > last {
			return
		}
		id = rows[i].ID
		if !yield(rows[i]) {
			return
		}
	}
}

// Owner returns a row's owner, or zero.
func (t *Table) Owner(id ID) proto.PlayerID {
	if row := t.Find(id); row != nil {
		return row.owner
	}
	return 0
}

// SetOwner changes a row's owner.
func (t *Table) SetOwner(id ID, p proto.PlayerID) {
	if row := t.Find(id); row != nil {
		t.own(row, p)
	}
}

// Teleport starts a new life for a row.
func (t *Table) Teleport(id ID) {
	if row := t.Find(id); row != nil {
		row.cuts++
		row.samples = 0
	}
}

// Len counts the live rows.
func (t *Table) Len() int { return t.live }

// Cap is the most live rows.
func (t *Table) Cap() int { return t.cap }

// Rows lists the rows by id, some of which may be Removed.
func (t *Table) Rows() []*Row { return t.rows }

func (t *Table) capture(rows *codec.Rows) {
	rows.Reset()
	for _, row := range t.rows {
		header := proto.Row{ID: row.ID, Owner: row.owner, Cuts: row.cuts}
		if t.trail != nil {
			header.Trail = row.trail(t.trail).capture(row)
			if n := len(header.Trail.Points); n > t.trail.wire.Cap && t.world.Warnings.First(t.trail) {
				t.world.Warnings.Add(fmt.Sprintf("%s has %d vertices, so viewers get only the newest cap=%d", t.trail.path, n, t.trail.wire.Cap))
			}
		}
		t.Quantize(rows.Add(header), row.Data, &t.world.Warnings)
	}
}
