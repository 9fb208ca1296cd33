package game

import (
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/roomtide/roomtide/internal/engine/state"
)

// Step is what a row's Predict method may use besides its row and its input:
//
//	func (h *Hero) Predict(in Input, s game.Step) { h.X += in.DX * speed * s.Dt() }
//
// Predict runs in the room and, ahead of it, in the page of the row's owner. For
// each of a player's inputs, fillers too, the room runs it on every row that the
// player owns: tables in the world's order, and rows by id. Then Apply runs, if the
// game has one, and then the fields tagged predict are rounded.
//
// Predict should change only its own row. A Step is good until Predict returns.
type Step struct{ step *state.Step }

// Dt is the length of a tick in seconds, as [Room.Dt] is.
func (s Step) Dt() float64 { return s.step.Running().Dt }

// Teleport says that this row has jumped, as [Table.Teleport] does.
func (s Step) Teleport() { s.step.Running().Teleport() }

// Remove removes this row. Its owner's page hides it at once.
func (s Step) Remove() { s.step.Running().Remove() }

// WorldOf returns the world, for Predict to read and to [Table.Spawn] in. A page has
// the player's own rows as predicted, and the rest as the newest snapshot has it.
// WorldOf panics if W is not the game's world.
func WorldOf[W any](s Step) *W {
	world := s.step.Running().World()
	w, ok := world.(*W)
	if !ok {
		panic(fmt.Sprintf("game: WorldOf[%s] was called in a game whose world is %s", reflect.TypeFor[W](), reflect.TypeOf(world).Elem()))
	}
	return w
}

// Spawned is embedded, without a tag, in a row type that [Table.Spawn] adds.
type Spawned struct {
	// SpawnKey lets the owner's page match the row with the one that it predicted.
	// The room sets it. It is zero if a filler spawned the row, or its owner has changed.
	SpawnKey uint32 `net:"max=268435456,owner,predict"`
}

// spawnKeyName is the name of Spawned.SpawnKey on the wire.
const spawnKeyName = "spawnKey"

// spawnable is a pointer to a row that embeds Spawned.
type spawnable interface{ setSpawnKey(uint32) }

func (s *Spawned) setSpawnKey(key uint32) { s.SpawnKey = key }

// Spawn adds a row from within Predict. It belongs to the input's player, whose page
// shows it at once, and its own Predict first runs with the next input. T must embed
// [Spawned].
//
// One input may spawn 16 rows in each table. Past that, or if the table is full, Spawn
// adds nothing and the worker logs a warning. To refuse a row for another reason,
// remove it in Apply or Step: see [Table.Spawned].
func (t *Table[T]) Spawn(s Step, row T) {
	if _, ok := any((*T)(nil)).(spawnable); !ok {
		panic(fmt.Sprintf("game: Spawn needs %s to embed game.Spawned", reflect.TypeFor[T]()))
	}
	if data, key := s.step.Running().Spawn(&t.rows); data != nil {
		*(*T)(data) = row
		any((*T)(data)).(spawnable).setSpawnKey(key)
	}
}

// Spawned yields, in Apply, the rows that this input spawned and that are still
// there, oldest first. The loop may add and remove rows. Elsewhere it yields nothing.
func (t *Table[T]) Spawned() iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		for _, row := range t.rows.Changes.Spawned() {
			if !row.Removed && !yield(row.ID, (*T)(row.Data)) {
				return
			}
		}
	}
}

// Before returns, in Apply, a copy of a row as it was before this input's Predict,
// even if that removed it. It reports false for a row that this input spawned. Any
// other row, whose Predict did not run, comes as it is now.
//
// If Predict ran, the copy has sent slices of its own, which Before allocates. It
// shares any trail, map or unsent slice with the live row.
func (t *Table[T]) Before(id ID) (row T, ok bool) {
	changes := &t.rows.Changes
	t.past = row
	if changes.Before(id, state.Pointer(&t.past)) {
		return t.past, true
	}
	if live := t.Get(id); live != nil && !changes.IsSpawned(id) {
		return *live, true
	}
	return row, false
}

// predictor is a pointer to a row that has a rule.
type predictor[I any] interface{ Predict(I, Step) }

// hasPredict reports whether a type has a Predict that is meant for the runtime. A
// game may have another method of that name, which takes no Step.
func hasPredict(t reflect.Type) bool {
	method, ok := t.MethodByName("Predict")
	return ok && slices.ContainsFunc(slices.Collect(method.Type.Ins()), func(in reflect.Type) bool {
		return in == reflect.TypeFor[Step]() || in == reflect.TypeFor[*Step]()
	})
}

// checkPredict refuses a Predict that would never be called, or that no page could follow.
func checkPredict[I any](schema *state.Schema) error {
	if world := schema.Values.Type; hasPredict(reflect.PointerTo(world)) {
		return fmt.Errorf("%s.Predict would never be called: make it a method of a table's row", world.Name())
	}
	for _, table := range schema.Tables {
		if err := checkRow[I](table); err != nil {
			return err
		}
	}
	return nil
}

func checkRow[I any](table *state.TableType) error {
	row, name := reflect.PointerTo(table.Type), table.Type.Name()
	if row.Implements(reflect.TypeFor[spawnable]()) && table.Wire.Field(spawnKeyName) == nil {
		return fmt.Errorf("%s must embed game.Spawned without a tag", name)
	}
	predicted := false
	for i := range table.Wire.Fields {
		f := &table.Wire.Fields[i]
		predicted = predicted || f.Predict && f.Name != spawnKeyName
	}
	switch {
	case !hasPredict(row):
		return nil
	case hasPredict(table.Type):
		return fmt.Errorf("%s.Predict must have a pointer receiver", name)
	case !row.Implements(reflect.TypeFor[predictor[I]]()):
		return fmt.Errorf("%s.Predict must be a func(%s, game.Step)", name, state.Spell(reflect.TypeFor[I]()))
	case !predicted:
		return fmt.Errorf("%s.Predict has nothing to predict: add predict to the net tags of the fields that it changes", name)
	}
	return nil
}
