package state

import (
	"unsafe"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// World is one room's instance of a game's world.
type World struct {
	*Schema
	Warnings Warnings

	root     unsafe.Pointer
	tables   []*Table
	cells    []grid
	commands []*CommandBuffer
	send     func(Audience, codec.Event)
}

// Open makes the zero world at root ready for use. Tables tagged rewind keep the
// given number of samples, and events go to send, which must not keep the record.
func (s *Schema) Open(root unsafe.Pointer, samples int, send func(Audience, codec.Event)) *World {
	w := &World{Schema: s, root: root, send: send}
	for i, typ := range s.Tables {
		t := (*Table)(unsafe.Add(root, typ.offset))
		*t = Table{TableType: typ, world: w, number: i, owned: map[proto.PlayerID][]*Row{}}
		t.Index = newIndex(typ)
		t.History = newHistory(typ, samples)
		w.tables = append(w.tables, t)
	}
	for _, typ := range s.grids {
		w.cells = append(w.cells, typ.open(root))
	}
	for i, typ := range s.Events {
		*(*EventSender)(unsafe.Add(root, typ.offset)) = EventSender{w, i, typ.Wire.NewRecord()}
	}
	for _, typ := range s.Commands {
		in := (*CommandBuffer)(unsafe.Add(root, typ.offset))
		in.layout = &typ.Layout
		w.commands = append(w.commands, in)
	}
	return w
}

// Reindex makes every interest grid catch up before its next use.
func (w *World) Reindex() {
	for _, t := range w.tables {
		t.Index.Invalidate()
	}
}

// RoundOwned rounds the predicted fields of p's rows, as p's client does after
// each input.
func (w *World) RoundOwned(p proto.PlayerID) {
	for _, t := range w.tables {
		if len(t.predicted) > 0 {
			for _, row := range t.owned[p] {
				t.round(row.Data, &w.Warnings)
			}
		}
	}
}

// Normalize follows every call of the rules but Apply. It forgets removed rows and
// delivered commands, and rounds predicted fields.
func (w *World) Normalize() {
	for _, t := range w.tables {
		if t.TableType == nil {
			panic("game: a Table was overwritten; empty it with Clear, and reset the world field by field")
		}
		t.sweep()
		if len(t.predicted) > 0 {
			for _, row := range t.rows {
				t.round(row.Data, &w.Warnings)
			}
		}
	}
	for _, in := range w.commands {
		in.senders, in.records = in.senders[:0], in.records[:0]
	}
}

// RemoveOwned removes the rows of a player who has left.
func (w *World) RemoveOwned(p proto.PlayerID) {
	for _, t := range w.tables {
		for rows := t.owned[p]; len(rows) > 0; rows = t.owned[p] {
			t.remove(rows[len(rows)-1])
		}
		delete(t.owned, p)
	}
}

// Remember adds the normalized world to the history of the tables tagged rewind.
func (w *World) Remember(tick proto.Tick) {
	for _, t := range w.tables {
		if t.rewind {
			t.History.remember(t.rows, tick)
		}
	}
}

// Capture quantizes the normalized world into f, which borrows its trails.
func (w *World) Capture(f *codec.Frame) {
	w.Values.Quantize(f.Values, w.root, &w.Warnings)
	for i, t := range w.tables {
		t.capture(&f.Tables[i])
	}
	for i := range w.cells {
		w.cells[i].capture(f.Grids[i])
	}
}

// Load fills an empty world with a decoded frame, as a client sees it. Each cell
// of a grid takes the value of its block.
func (w *World) Load(f *codec.Frame) {
	w.Values.Load(w.root, f.Values)
	for i, t := range w.tables {
		rows := &f.Tables[i]
		for j := range rows.Len() {
			header := rows.Row(j)
			row := t.insert(header.ID, header.Owner)
			t.Load(row.Data, rows.Record(j))
			for _, p := range header.Trail.Points {
				row.trail(t.trail).push(p)
			}
		}
	}
	for i, g := range w.cells {
		for n := range g.narrow {
			x, y := n/g.dims%g.size.Columns, n/g.dims/g.size.Columns
			g.set(n, g.wire.Cell.Vector(g.wire.At(f.Grids[i], x/g.wire.Block, y/g.wire.Block))[n%g.dims])
		}
	}
}

// Audience is who gets an event.
type Audience struct {
	Player              proto.PlayerID
	Players, Spectators bool
}

// EventSender is the untyped half of a game.Event.
type EventSender struct {
	world  *World
	number int // in the schema
	record codec.Record
}

// Send hands the event at p to the room.
func (o *EventSender) Send(to Audience, p unsafe.Pointer) {
	o.world.Events[o.number].Quantize(o.record, p, &o.world.Warnings)
	o.world.send(to, codec.Event{Type: o.number, Record: o.record})
}

// CommandBuffer is the untyped half of a game.Command: the commands of one tick.
type CommandBuffer struct {
	layout  *Layout
	senders []proto.PlayerID
	records codec.Record
}

// Len counts the commands.
func (in *CommandBuffer) Len() int { return len(in.senders) }

// Read stores a command at p and returns its sender.
func (in *CommandBuffer) Read(i int, p unsafe.Pointer) proto.PlayerID {
	in.layout.Load(p, in.records[i*(len(in.records)/len(in.senders)):])
	return in.senders[i]
}

// Deliver shows a command to the rules until the end of the tick.
func (w *World) Deliver(from proto.PlayerID, c codec.Command) {
	in := w.commands[c.Type]
	in.senders, in.records = append(in.senders, from), append(in.records, c.Record...)
}

// Warnings collects an author's mistakes, each once.
type Warnings struct {
	given   map[any]bool
	pending []string
}

// First reports whether there has been no warning about subject yet, so that a
// mistake made on every tick is formatted once.
func (w *Warnings) First(subject any) bool {
	if w.given[subject] {
		return false
	}
	if w.given == nil {
		w.given = map[any]bool{}
	}
	w.given[subject] = true
	return true
}

// Add queues a warning.
func (w *Warnings) Add(text string) { w.pending = append(w.pending, text) }

// Take returns the warnings since the last call.
func (w *Warnings) Take() []string {
	taken := w.pending
	w.pending = nil
	return taken
}
