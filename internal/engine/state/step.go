package state

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/roomtide/roomtide/proto"
)

// A spawned row's key tells its owner's page which of its predicted rows this is.
// The SDK's ownrows.ts makes the same keys.
const (
	// maxSpawns is how many rows one input may spawn in one table.
	maxSpawns = 16
	// keyedInputs is how many inputs pass before a key comes again.
	keyedInputs = 1 << 24
)

// spawnKey returns the key of an input's nth spawn in a table, counting from 1.
// A filler has the number zero and no keys, since no page predicts it.
func spawnKey(input uint32, nth int) uint32 {
	if input == 0 {
		return 0
	}
	return input%keyedInputs*maxSpawns + uint32(nth)
}

// Step is the untyped half of a game.Step. It runs the Predict of a player's rows
// for one input at a time, and remembers what that did until End.
type Step struct {
	// Dt is the length of a tick in seconds.
	Dt float64

	root    any   // the game's world
	ruled   []int // the tables whose rows have a Predict
	tables  []*Table
	predict func(row any)

	player proto.PlayerID
	input  uint32
	// The row whose Predict is running.
	table *Table
	row   *Row
}

// Changes is what the Predict methods have done to one table in the running input.
type Changes struct {
	copy copier
	// moved lists the rows whose Predict runs, by id, and before holds their copies.
	// Past the length of moved, before keeps memory to use again.
	moved  []*Row
	before []unsafe.Pointer

	spawns  int // refused ones too
	spawned []*Row
}

// Open makes s ready for a world. predict runs the Predict of a row, which it is
// given as a pointer, in each table whose rows implement rule.
func (s *Step) Open(w *World, dt float64, rule reflect.Type, predict func(row any)) {
	*s = Step{Dt: dt, root: reflect.NewAt(w.Values.Type, w.root).Interface(), tables: w.tables, predict: predict}
	for i, t := range w.tables {
		if reflect.PointerTo(t.Type).Implements(rule) {
			s.ruled = append(s.ruled, i)
			t.Changes.copy = rowCopier(t.Type)
		}
	}
}

// HasRules reports whether any table's rows have a Predict.
func (s *Step) HasRules() bool { return len(s.ruled) > 0 }

// Run runs the Predict of each row that p owns now. input is the input's number,
// or zero for a filler.
func (s *Step) Run(p proto.PlayerID, input uint32) {
	s.player = p
	s.input = input
	for _, i := range s.ruled {
		t := s.tables[i]
		t.Changes.keep(t.Type, t.owned[p])
	}
	for _, i := range s.ruled {
		s.table = s.tables[i]
		for _, row := range s.table.Changes.moved {
			s.row = row
			s.predict(reflect.NewAt(s.table.Type, row.Data).Interface())
		}
	}
	s.row = nil
}

// End forgets the input's changes, once Apply has seen them.
func (s *Step) End() {
	if !s.HasRules() {
		return
	}
	for _, t := range s.tables {
		c := &t.Changes
		c.moved = c.moved[:0]
		c.spawned = c.spawned[:0]
		c.spawns = 0
	}
}

// Running returns s, and panics unless a Predict is running.
func (s *Step) Running() *Step {
	if s == nil || s.row == nil {
		panic("game: a Step works only during the Predict that the room gave it to; in a test, use gametest")
	}
	return s
}

// World returns a pointer to the game's world.
func (s *Step) World() any { return s.root }

// Teleport starts a new life for the running row.
func (s *Step) Teleport() { s.table.Teleport(s.row.ID) }

// Remove removes the running row.
func (s *Step) Remove() { s.table.remove(s.row) }

// Spawn adds a row for the input's player, and returns its memory and its key. The
// memory is nil if the table is full, or the input has spawned all that it may.
func (s *Step) Spawn(t *Table) (data unsafe.Pointer, key uint32) {
	c := &t.Changes
	if c.spawns == maxSpawns {
		if t.world.Warnings.First(c) {
			t.world.Warnings.Add(fmt.Sprintf("one input spawned over %d rows in %s, so Spawn added no more", maxSpawns, t.path))
		}
		return nil, 0
	}
	c.spawns++
	if _, data = t.Add(s.player); data != nil {
		c.spawned = append(c.spawned, t.rows[len(t.rows)-1])
	}
	return data, spawnKey(s.input, c.spawns)
}

func (c *Changes) keep(row reflect.Type, rows []*Row) {
	c.moved = append(c.moved[:0], rows...)
	for len(c.before) < len(rows) {
		c.before = append(c.before, reflect.New(row).UnsafePointer())
	}
	for i, row := range rows {
		c.copy(c.before[i], row.Data)
	}
}

// Before copies a row, as it was before its Predict, to the zero row at p. It
// reports false if that row's Predict did not run.
func (c *Changes) Before(id ID, p unsafe.Pointer) bool {
	i, ok := search(c.moved, id)
	if ok {
		c.copy(p, c.before[i])
	}
	return ok
}

// Spawned lists the spawned rows by id, some of which may be Removed.
func (c *Changes) Spawned() []*Row { return c.spawned }

// IsSpawned reports whether Spawned has a row.
func (c *Changes) IsSpawned(id ID) bool {
	return slices.ContainsFunc(c.spawned, func(row *Row) bool { return row.ID == id })
}
