package room

import (
	"errors"
	"fmt"
	"slices"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// A checkpoint is its version, the game's name, and its sections: the room, the
// world, the spectators, the calls and the door. Readers ignore what follows the last, so a later
// release can add a section that its rollback can do without, and keep the version.
const checkpointVersion = 1

// AppendCheckpoint implements engine.Room.
func (r *Room) AppendCheckpoint(dst []byte) ([]byte, error) {
	w := save.Writer{Buf: dst}
	w.Uint(checkpointVersion)
	w.String(r.game.spec.Info.Name)
	w.String(r.setup.ID)
	w.Uint(r.setup.Seed)
	w.Len(r.setup.Seats)
	w.Bytes(r.setup.Options)

	w.Uint(r.journal.count)
	w.Uint(uint64(r.tick))
	w.Uint(uint64(r.interval))
	w.Bool(r.ended)
	w.Bytes(r.result)
	var source [32]byte
	random, err := r.source.AppendBinary(source[:0])
	w.Bytes(random)
	w.Uint(uint64(r.lastPlayer))
	w.Len(len(r.players))
	for _, p := range r.players {
		r.savePlayer(&w, p)
	}

	r.world.Save(&w)

	r.crowd.events.save(&w)
	w.Uint(uint64(r.crowd.released))
	w.Uint(uint64(r.game.schema.Hash))
	r.crowd.delay.tape.save(&w)
	r.calls.save(&w)

	r.saveDoor(&w)
	if err := errors.Join(err, w.Err); err != nil {
		return dst, fmt.Errorf("checkpoint: %w", err)
	}
	return w.Buf, nil
}

func (r *Room) savePlayer(w *save.Writer, p *player) {
	w.Uint(uint64(p.ID))
	writeProfile(w, p.Profile)
	w.Bool(p.connected)
	r.message = r.game.schema.Wire.AppendInput(r.message[:0], codec.Input{Record: p.inputs.held})
	w.Bytes(r.message)
	w.Uint(uint64(p.inputs.taken))
	w.Uint(uint64(p.inputs.credits))
	w.Uint(uint64(p.inputs.fillers))
	w.Uint(uint64(p.commands.waiting.dropped))
	p.events.save(w)
}

func writeProfile(w *save.Writer, p wire.Profile) {
	w.String(p.Session)
	w.String(p.Name)
	w.Bytes(p.Claims)
}

func readProfile(in *save.Reader) wire.Profile {
	return wire.Profile{Session: in.String(), Name: in.String(), Claims: cloneOrNil(in.Bytes())}
}

func cloneOrNil(b []byte) []byte {
	if len(b) == 0 {
		return nil
	}
	return slices.Clone(b)
}

// Restore implements engine.Game. It reads into a room of its own, so a checkpoint
// is applied whole or not at all.
func (g *Game) Restore(checkpoint []byte) (engine.Room, error) {
	in := &save.Reader{Buf: checkpoint}
	if version := in.Uint(); version != checkpointVersion {
		in.Fail("it has version %d, and this release reads version %d", version, checkpointVersion)
	}
	if name := in.String(); name != g.spec.Info.Name {
		in.Fail("it is of the game %.40q", name)
	}
	r, err := g.open(engine.Setup{ID: in.String(), Seed: in.Uint(), Seats: int(in.UpTo(maxSeats)), Options: in.Bytes()})
	if err == nil {
		r.restoreRoom(in)
		r.world.Restore(in)
		r.crowd.restore(in, g.schema.Hash)
		r.calls.restore(in)
		r.restoreDoor(in)
		err = in.Err
	}
	if err != nil {
		return nil, fmt.Errorf("restore a checkpoint of %s: %w", g.spec.Info.Name, err)
	}
	r.derive()
	r.settle()
	return r, nil
}

func (r *Room) restoreRoom(in *save.Reader) {
	r.journal.count = in.Uint()
	r.tick = proto.Tick(in.Uint32())
	r.interval = max(int(in.UpTo(maxSendInterval)), 1)
	r.ended, r.result = in.Bool(), cloneOrNil(in.Bytes())
	if err := r.source.UnmarshalBinary(in.Bytes()); err != nil {
		in.Fail("random source: %w", err)
	}
	r.lastPlayer = proto.PlayerID(in.Uint32())
	var last proto.PlayerID
	for range in.UpTo(uint64(r.setup.Seats)) {
		id := proto.PlayerID(in.UpTo(uint64(r.lastPlayer)))
		if id <= last {
			in.Fail("players are out of order")
			return
		}
		last = id
		r.restorePlayer(in, r.seat(engine.Player{ID: id, Profile: readProfile(in)}))
	}
}

func (r *Room) restorePlayer(in *save.Reader, p *player) {
	p.connected = in.Bool()
	// If the input's layout has changed, fillers hold zeros until the next input.
	if r.game.schema.Wire.DecodeInput(in.Bytes(), &r.input) == nil {
		copy(p.inputs.held, r.input.Record)
	}
	p.inputs.taken = in.Uint32()
	p.inputs.credits = int(min(in.Uint(), uint64(r.game.ticks(bankTime))))
	p.inputs.fillers = int(in.UpTo(briefSilence + 1))
	p.commands.waiting.dropped = in.Uint32()
	p.events.restore(in)
}

// restore keeps the delay's tape only if this release can decode it.
func (c *crowd) restore(in *save.Reader, schema uint32) {
	c.events.restore(in)
	c.released = max(uint32(in.UpTo(uint64(c.events.last()))), c.events.dropped)
	recordedWith := in.Uint32()
	var tape queue
	if tape.restore(in); recordedWith == schema && c.delay.ticks > 0 {
		c.delay.tape = tape
	}
}
