package game

import (
	"iter"

	"github.com/roomtide/roomtide/internal/engine/state"
)

// ID names a row within its table. Ids rise and are never reused; zero is no row.
type ID = state.ID

// Table is a set of rows, as a field of the world. Each row has an [ID] and an
// owner. A pointer to a row is good until the end of the tick in which the row is
// removed, but only an ID can be kept in the state.
type Table[T any] struct {
	rows state.Table
	past T // where a row of the past is put together
}

// Add adds a row that belongs to owner, who may be [Nobody]. If the table is full
// it adds nothing and returns zero, and the worker logs a warning.
func (t *Table[T]) Add(owner Player, row T) ID {
	id, p := t.rows.Add(owner)
	if id != 0 {
		*(*T)(p) = row
	}
	return id
}

// Remove removes a row, if it is there.
func (t *Table[T]) Remove(id ID) { t.rows.Remove(id) }

// Clear removes every row.
func (t *Table[T]) Clear() { t.rows.Clear() }

// Get returns a row, or nil.
func (t *Table[T]) Get(id ID) *T { return (*T)(t.rows.Get(id)) }

// Of returns the oldest row that p owns, or nil. It is nil for Nobody.
func (t *Table[T]) Of(p Player) *T { return t.Get(t.rows.IDOf(p)) }

// IDOf returns the id of Of(p), or zero.
func (t *Table[T]) IDOf(p Player) ID { return t.rows.IDOf(p) }

// Owner returns the owner of a row, or Nobody.
func (t *Table[T]) Owner(id ID) Player { return t.rows.Owner(id) }

// SetOwner hands a row to p, who may be Nobody.
func (t *Table[T]) SetOwner(id ID, p Player) {
	// A key counts its owner's inputs, so another player's page could mistake it for one of its own.
	if _, ok := any((*T)(nil)).(spawnable); ok && t.Get(id) != nil && t.Owner(id) != p {
		any(t.Get(id)).(spawnable).setSpawnKey(0)
	}
	t.rows.SetOwner(id, p)
}

// OwnedBy yields the rows that p owns, oldest first. For a player, its cost follows
// their number. The loop may change the table as a loop over [Table.All] may.
func (t *Table[T]) OwnedBy(p Player) iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		t.rows.OwnedBy(p, func(row *state.Row) bool { return yield(row.ID, (*T)(row.Data)) })
	}
}

// Len is the number of rows.
func (t *Table[T]) Len() int { return t.rows.Len() }

// Cap is the most rows that the table holds.
func (t *Table[T]) Cap() int { return t.rows.Cap() }

// All yields the rows, oldest first. The loop may add and remove rows; it does not
// reach those that it adds or removes.
func (t *Table[T]) All() iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		for _, row := range t.rows.Rows() {
			if !row.Removed && !yield(row.ID, (*T)(row.Data)) {
				return
			}
		}
	}
}

// Teleport says that a row has jumped, as in a respawn or through a portal.
// Clients do not glide it there, and [Table.At] does not look back past the jump.
func (t *Table[T]) Teleport(id ID) { t.rows.Teleport(id) }

// Near yields the rows whose pos is within radius of (x, y), in a deterministic
// order, at a cost that follows their number. The loop may add and remove rows.
//
// The grid behind it is built at the first Near of each Step, and of each tick's
// inputs. After moving rows, call [Table.Reindex], or a later Near in the same
// Step misses those that have only just come within its radius.
// Rows that were added since are always found.
func (t *Table[T]) Near(x, y, radius float64) iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		t.rows.Index.Near(t.rows.Rows(), x, y, radius, func(row *state.Row) bool { return yield(row.ID, (*T)(row.Data)) })
	}
}

// Reaching is [Table.Near] for rows with a [Trail]: it also yields those that have
// a vertex within radius. [Trail.Near] then finds the vertices.
func (t *Table[T]) Reaching(x, y, radius float64) iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		t.rows.Index.Reaching(t.rows.Rows(), x, y, radius, func(row *state.Row) bool { return yield(row.ID, (*T)(row.Data)) })
	}
}

// Reindex makes the next Near see where every row is now.
func (t *Table[T]) Reindex() { t.rows.Index.Invalidate() }

// At returns the table as clients drew it at a fractional tick, usually Cmd.Seen.
// The table needs the rewind tag, and remembers at least 32 ticks.
func (t *Table[T]) At(tick float64) Past[T] { return Past[T]{t, t.rows.History.Moment(tick)} }

// Past is a read-only view of a table's history, good for the current tick.
//
// It yields copies of the rows that exist now. Their sent numbers and flags are
// those that a client drew, rounded and interpolated; other fields are as they
// are now. A row that was added or teleported later than the moment appears as it
// was first sent afterwards, and is left out until then.
type Past[T any] struct {
	table  *Table[T]
	moment state.Moment
}

// Get returns one row.
func (p Past[T]) Get(id ID) (row T, ok bool) { return p.read(p.table.rows.Find(id)) }

// All yields the rows, oldest first.
func (p Past[T]) All() iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		for _, row := range p.table.rows.Rows() {
			if then, ok := p.read(row); ok && !yield(row.ID, then) {
				return
			}
		}
	}
}

func (p Past[T]) read(row *state.Row) (then T, ok bool) {
	if row == nil || row.Removed {
		return then, false
	}
	p.table.past = *(*T)(row.Data)
	if !p.table.rows.History.Rewind(row, p.moment, state.Pointer(&p.table.past)) {
		return then, false
	}
	return p.table.past, true
}
