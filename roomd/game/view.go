package game

import "github.com/roomtide/roomtide/internal/engine/state"

// View is what one player, or all the spectators, will be sent. It starts as the
// whole world, and the game's View method narrows tables with [Table.ShowNear] and
// [Table.ShowIf]. A row must pass every call, except that players always see their
// own rows. Nothing of a hidden row reaches the viewer.
type View struct{ view state.View }

// Player is the viewer, or [Nobody] for the spectators.
func (v *View) Player() Player { return v.view.Player }

// Tick is the tick that is being sent.
func (v *View) Tick() Tick { return v.view.Tick }

// ShowIf hides the rows for which visible returns false.
func (t *Table[T]) ShowIf(v *View, visible func(ID, *T) bool) {
	v.view.Filter(&t.rows, func(row *state.Row) bool { return visible(row.ID, (*T)(row.Data)) })
}

// ShowNear hides the rows whose pos, and every vertex of whose trails, is further
// than radius from (x, y). A row in view stays until it is an eighth further out,
// so the edge does not flicker. Under Config.SnapshotBudget, rows enter nearest first.
func (t *Table[T]) ShowNear(v *View, x, y, radius float64) { v.view.Near(&t.rows, x, y, radius) }
