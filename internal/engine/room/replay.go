package room

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// replayer drives a simulation from its journal, as the pacer does in live play.
type replayer struct {
	sim       *simulation
	afterTick func() error

	in       save.Reader // the entries of one batch
	readable bool        // the batch's last actionInput has this build's layout
	input    codec.Input
}

// replay compares hashes once a batch, and skips batches that the simulation already includes.
func (r *replayer) replay(journal []byte) (diverged int, err error) {
	r.sim.replaying = true
	defer func() {
		r.sim.replaying = false
		r.sim.journal.reset()
	}()
	for len(journal) > 0 {
		in := save.Reader{Buf: journal}
		expectVersion(&in, journalVersion)
		first, entries, hash, checksum := in.Uint(), in.Bytes(), in.Fixed32(), in.Fixed32()
		switch count := r.sim.journal.count; {
		case in.Err != nil:
		case checksum != save.Checksum(journal[:len(journal)-len(in.Buf)-4]):
			in.Fail("its checksum is wrong")
		case first > count:
			in.Fail("it starts at entry %d, and the room has %d", first, count)
		case first == count:
			in.Err = r.batch(entries)
			if in.Err == nil && r.sim.hash() != hash {
				diverged++
			}
		}
		if in.Err != nil {
			return diverged, fmt.Errorf("replay the journal after tick %d: %w", r.sim.tick, in.Err)
		}
		journal = in.Buf
	}
	return diverged, nil
}

// batch goes on when the rules of another release act otherwise: an entry that
// no longer applies, such as the input of a player whom they kicked, is skipped.
func (r *replayer) batch(entries []byte) error {
	r.in = save.Reader{Buf: entries}
	r.readable = false
	sim, in := r.sim, &r.in
	for len(in.Buf) > 0 {
		count := sim.journal.count + 1
		switch kind := in.Uint(); kind {
		case entryJoin, entryArrival, entryArrivalData:
			profile, id := readProfile(in), sim.lastPlayer+1
			if kind != entryJoin {
				profile.Arrival = readArrival(in)
			}
			if kind == entryArrivalData {
				profile.Data = in.Bytes()
			}
			if in.Err == nil {
				_, _ = sim.Join(profile) // refused or not, later entries must find their players
				sim.lastPlayer = id
			}
		case entryTransferFailed:
			sim.FailTransfer(proto.PlayerID(in.Uint32()), in.String())
		case entryLeave:
			sim.Leave(proto.PlayerID(in.Uint32()))
		case entryConnected:
			sim.SetConnected(proto.PlayerID(in.Uint32()), in.Bool())
		case entryAnswer:
			if number, answer, failure := in.Uint32(), in.Bytes(), in.String(); in.Err == nil {
				sim.answer(number, answer, failure)
			}
		case entryMessage:
			if m := (engine.Message{Name: in.String(), Key: in.String(), Body: in.Bytes()}); in.Err == nil {
				sim.inbox.deliver(m)
			}
		case entryWake:
			sim.life.Wake(time.Duration(in.UpTo(math.MaxInt64/uint64(time.Millisecond))) * time.Millisecond)
		case entryShut:
			if why := engine.Reason(in.String()); in.Err == nil {
				sim.life.Shut(why)
			}
		case entrySpectatorCommand:
			if c := (spectatorCommand{readProfile(in), in.Bytes()}); in.Err == nil && !sim.ended {
				sim.audience.deliverCommand(c)
			}
		case entrySpectator:
			if who := readProfile(in); in.Err == nil {
				_ = sim.audience.screen(who) // the answer went out at the time
			}
		case entryTick:
			r.tick()
		default:
			in.Fail("unknown entry %d", kind)
		}
		sim.journal.count = count
		sim.journal.reset()
	}
	return in.Err
}

// tick reads a tick's actions, and skips them if the room has already ended.
func (r *replayer) tick() {
	running := !r.sim.ended
	if running {
		r.sim.beginTick()
	}
	for kind := r.in.Uint(); kind != actionEnd && r.in.Err == nil; kind = r.in.Uint() {
		if kind >= actionShortInput {
			r.shortInput(kind-actionShortInput, running)
		} else {
			r.action(kind, running)
		}
	}
	if running {
		r.sim.endTick()
		if err := r.afterTick(); err != nil {
			r.in.Fail("%w", err)
		}
	}
}

func (r *replayer) action(kind uint64, running bool) {
	p := r.sim.players.get(proto.PlayerID(r.in.Uint32()))
	var message []byte
	if kind != actionFiller {
		message = r.in.Bytes()
	}
	var err error
	if kind == actionInput {
		err = r.sim.game.schema.Wire.DecodeInput(message, &r.input)
		r.readable = err == nil
	}
	switch {
	case p == nil || !running || r.in.Err != nil:
	case kind == actionCommand:
		r.sim.deliver(p, message)
	case !r.sim.takesInputs():
	case kind == actionFiller:
		r.sim.fill(p)
	case err == nil || errors.Is(err, codec.ErrStale):
		r.apply(p, r.readable)
	}
}

func (r *replayer) shortInput(action uint64, running bool) {
	p, changed, before := r.sim.players.get(proto.PlayerID(action/2)), action%2 == 1, r.in.Uint()
	var record []byte
	if changed {
		record = r.in.Bytes()
	}
	if p == nil || !running || r.in.Err != nil || !r.sim.takesInputs() {
		return
	}
	r.input.Number = p.inputs.taken + 1
	r.input.Seen = max(float64(r.sim.tick)-float64(before)/256, 0)
	r.input.Record = append(r.input.Record[:0], p.inputs.held...)
	var err error
	if changed && r.readable {
		r.input.Record, err = r.sim.game.schema.Wire.Input.ReadRecord(record, r.input.Record)
	}
	r.apply(p, r.readable && err == nil)
}

// apply applies r.input, or a filler in the place of one that another build coded.
func (r *replayer) apply(p *player, readable bool) {
	if readable {
		r.sim.apply(p, r.input)
	} else {
		p.inputs.taken = r.input.Number
		r.sim.fill(p)
	}
}
