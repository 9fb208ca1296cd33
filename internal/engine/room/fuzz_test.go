package room_test

import (
	"encoding/binary"
	"hash/crc32"
	"testing"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/roomd/game"
)

// inert has the state of an arena, and rules that trust none of it, so that any
// panic is the core's.
type inert arena

func (w *inert) Apply(_ *game.Room, c game.Cmd[steer]) {
	for _, b := range w.Bodies.At(c.Seen).All() {
		w.Clock += int(b.X)
	}
}

func (w *inert) Step(*game.Room) {
	for _, said := range w.Say.All() {
		w.Said.Broadcast(said)
	}
}

func (w *inert) View(v *game.View) {
	w.Bodies.ShowNear(v, 500, 500, 400)
	w.Crumbs.ShowNear(v, 500, 500, 400)
}

var inertGame = game.Define[inert, steer](arenaConfig)

func FuzzReceive(f *testing.F) {
	p := newArena(f, "").join("a")
	p.say(1)
	f.Add(p.next(steer{1, -1, 2}, 3.5), p.commands[0])
	f.Add(wire.AppendAck(nil, wire.UpEventAck, 1), p.next(steer{}, 1e9))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		r := newArena(t, "")
		sender, watcher, neighbour := r.join("a"), r.watch(), r.join("b")
		sender.mute = true
		r.SetRoundTrip(sender.id, r.period())
		checkpoint := r.checkpoint()
		for _, message := range [][]byte{first, second, first} {
			_ = r.Receive(sender.id, message, r.now) // most are refused
			_ = r.Receive(watcher.id, message, r.now)
			r.tick(1)
		}
		twin := restore(t, arenaGame, checkpoint)
		if diverged, err := twin.Replay(r.AppendJournal(nil)); err != nil || diverged > 0 || neighbour.header.Tick != 3 {
			t.Errorf("replay: %v, %d divergences; the neighbour is at tick %d", err, diverged, neighbour.header.Tick)
		}
	})
}

func FuzzRestore(f *testing.F) {
	for seed := range uint64(2) {
		_, checkpoint, _ := recording(f, seed, 12)
		f.Add(checkpoint)
	}
	f.Fuzz(func(t *testing.T, checkpoint []byte) {
		r, err := compiled(inertGame).Restore(checkpoint)
		if err != nil {
			return
		}
		r.Watch(0, nil)
		for i, p := range r.Players() {
			r.Attach(engine.ViewerID(i+1), p.ID)
		}
		for range 3 {
			r.Step(0)
			_, _ = r.Emit(discard{}) // a damaged delay may end the room
		}
		again, err := r.AppendCheckpoint(nil)
		if err == nil {
			restore(t, inertGame, again)
		}
	})
}

func FuzzReplay(f *testing.F) {
	_, checkpoint, batches := recording(f, 0, 30)
	for _, batch := range batches {
		f.Add(batch)
	}
	f.Fuzz(func(t *testing.T, batch []byte) {
		if n := len(batch) - 4; n > 0 { // or nothing would get past the checksum
			batch = binary.LittleEndian.AppendUint32(batch[:n:n], crc32.Checksum(batch[:n], crc32.MakeTable(crc32.Castagnoli)))
		}
		r := restore(t, inertGame, checkpoint)
		_, _ = r.Replay(batch) // whatever it kept must be a room that can go on
		r.Step(0)
		again, err := r.AppendCheckpoint(nil)
		must(t, err)
		restore(t, inertGame, again)
	})
}
