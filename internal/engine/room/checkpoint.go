package room

import (
	"fmt"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// A checkpoint is its version, the game's name, the room's setup, and seven sections: the simulation with
// its players, the world, the spectators, the calls, admission, the world's appendix, and the room's life.
// Readers ignore what follows the last, so a later release can add a section that its
// rollback can do without, and keep the version.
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
	saveSimulation(&w, r.simulation)
	r.world.Save(&w)
	r.spectators.save(&w)
	r.calls.save(&w)
	saveAdmission(&w, r.simulation)
	r.world.SaveAppendix(&w)
	r.simulation.life.save(&w)
	if w.Err != nil {
		return dst, fmt.Errorf("checkpoint: %w", w.Err)
	}
	return w.Buf, nil
}

// Restore implements engine.Game. It reads into a room of its own, so a checkpoint
// is applied whole or not at all.
func (g *Game) Restore(checkpoint []byte) (engine.Room, error) {
	in := &save.Reader{Buf: checkpoint}
	expectVersion(in, checkpointVersion)
	if name := in.String(); name != g.spec.Info.Name {
		in.Fail("it is of the game %.40q", name)
	}
	r, err := g.open(engine.Setup{ID: in.String(), Seed: in.Uint(), Seats: int(in.UpTo(maxSeats)), Options: in.Bytes()})
	if err == nil {
		restoreSimulation(in, r.simulation)
		r.world.Restore(in)
		r.spectators.restore(in)
		r.calls.restore(in)
		restoreAdmission(in, r.simulation)
		r.world.RestoreAppendix(in)
		r.simulation.life.restore(in)
		err = in.Err
	}
	if err != nil {
		return nil, fmt.Errorf("restore a checkpoint of %s: %w", g.spec.Info.Name, err)
	}
	r.derive()
	r.afterRules()
	return r, nil
}

func expectVersion(in *save.Reader, newest uint64) {
	if version := in.Uint(); version < 1 || version > newest {
		in.Fail("it has version %d, and this release reads up to version %d", version, newest)
	}
}

func saveSimulation(w *save.Writer, s *simulation) {
	w.Uint(s.journal.count)
	w.Uint(uint64(s.tick))
	w.Uint(uint64(s.interval))
	w.Bool(s.ended)
	w.Bytes(s.result)
	var source [32]byte
	random, _ := s.source.AppendBinary(source[:0]) // a PCG never fails
	w.Bytes(random)
	w.Uint(uint64(s.lastPlayer))
	w.Len(len(s.players))
	for _, p := range s.players {
		w.Uint(uint64(p.ID))
		writeProfile(w, p.Profile)
		w.Bool(p.connected)
		s.message = s.game.schema.Wire.AppendInput(s.message[:0], codec.Input{Record: p.inputs.held})
		w.Bytes(s.message)
		w.Uint(uint64(p.inputs.taken))
		w.Uint(uint64(p.inputs.credits))
		w.Uint(uint64(p.inputs.fillers))
		w.Uint(uint64(p.commands.dropped))
		p.events.save(w)
	}
}

func restoreSimulation(in *save.Reader, s *simulation) {
	s.journal.count = in.Uint()
	s.tick = proto.Tick(in.Uint32())
	s.interval = max(int(in.UpTo(maxSendInterval)), 1)
	s.ended = in.Bool()
	s.result = cloneOrNil(in.Bytes())
	if err := s.source.UnmarshalBinary(in.Bytes()); err != nil {
		in.Fail("random source: %w", err)
	}
	s.lastPlayer = proto.PlayerID(in.Uint32())
	var last proto.PlayerID
	var held codec.Input
	for range in.UpTo(uint64(s.setup.Seats)) {
		id := proto.PlayerID(in.UpTo(uint64(s.lastPlayer)))
		if id <= last {
			in.Fail("players are out of order")
			return
		}
		last = id
		p := s.seat(engine.Player{ID: id, Profile: readProfile(in)})
		p.connected = in.Bool()
		// If the input's layout has changed, fillers hold zeros until the next input.
		if s.game.schema.Wire.DecodeInput(in.Bytes(), &held) == nil {
			copy(p.inputs.held, held.Record)
		}
		p.inputs.taken = in.Uint32()
		p.inputs.credits = int(min(in.Uint(), uint64(s.game.ticks(catchUpTime))))
		p.inputs.fillers = int(in.UpTo(briefSilence + 1))
		p.commands.dropped = in.Uint32()
		p.events.restore(in)
	}
}

func saveAdmission(w *save.Writer, s *simulation) {
	w.Uint(uint64(s.locks))
	for _, p := range s.players {
		writeArrival(w, p.Arrival)
		w.Uint(uint64(p.active))
	}
	w.Len(len(s.transfers))
	for _, t := range s.transfers {
		w.Uint(uint64(t.Player))
		w.String(t.To.Room)
		w.String(t.To.Game)
		w.Bytes(t.To.Options)
		w.String(t.To.Key)
		w.Bytes(t.Payload)
	}
}

// restoreAdmission accepts a checkpoint that ends before this section, as a room with no locks.
func restoreAdmission(in *save.Reader, s *simulation) {
	if len(in.Buf) == 0 {
		return
	}
	s.locks = wire.Locks(in.UpTo(uint64(wire.PlayersLocked | wire.SpectatorsLocked)))
	for _, p := range s.players {
		p.Arrival = readArrival(in)
		p.active = proto.Tick(in.Uint32())
	}
	for range in.UpTo(uint64(len(s.players))) {
		s.transfers = append(s.transfers, engine.Transfer{
			Player:  proto.PlayerID(in.Uint32()),
			To:      wire.Destination{Room: in.String(), Game: in.String(), Options: cloneOrNil(in.Bytes()), Key: in.String()},
			Payload: cloneOrNil(in.Bytes()),
		})
	}
}

func writeProfile(w *save.Writer, p wire.Profile) {
	w.String(p.Session)
	w.String(p.Name)
	w.Bytes(p.Claims)
}

func readProfile(in *save.Reader) wire.Profile {
	return wire.Profile{Session: in.String(), Name: in.String(), Claims: cloneOrNil(in.Bytes())}
}

func writeArrival(w *save.Writer, a wire.Arrival) {
	w.Len(a.Team)
	w.String(a.From)
	w.Bytes(a.Payload)
}

func readArrival(in *save.Reader) wire.Arrival {
	return wire.Arrival{Team: int(in.UpTo(maxTeams)), From: in.String(), Payload: cloneOrNil(in.Bytes())}
}

// cloneOrNil returns nil for no bytes.
func cloneOrNil(b []byte) []byte { return append([]byte(nil), b...) }
