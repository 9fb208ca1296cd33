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

// ShowNear sends a viewer the cells of a tile map that are within radius of (x, y) along
// each axis, in whole chunks of 32 by 32 and nearest first. The units are those of a row's
// pos, of which the grid's cell tag, 1 by default, gives the side of a cell. Each call adds
// a region, and a negative radius adds nothing. A viewer keeps what it was sent, but hears
// of edits only within its regions.
//
// With no call, a viewer gets the whole of a map of up to 65,536 cells. Of a larger one it
// gets what is within 64 cells of its place: its row in a table with a pos tag, or the last
// ShowNear. With no place it gets the whole map, as it gets all of a table that View leaves alone.
// A grid of floats or vectors is always sent whole.
func (g *Grid[T]) ShowNear(v *View, x, y, radius float64) { v.view.NearTiles(&g.size, x, y, radius) }
