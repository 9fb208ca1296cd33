package room

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/roomtide/roomtide/internal/codec"
	"github.com/roomtide/roomtide/internal/core/save"
	"github.com/roomtide/roomtide/proto"
)

// A journal is a run of batches, one for each AppendJournal:
//
//	version   uvarint
//	first     uvarint: how many records the room had before this batch
//	records   uvarint length, and that many bytes
//	hash      4 bytes: of the state after the last record
//	checksum  4 bytes: of all the above
//
// Inputs and commands are kept as they were on the wire, with the rewind already
// clamped, so replay needs neither a clock nor a connection.
const journalVersion = 1

// The kinds of record.
const (
	recordJoin      = iota + 1 // a profile
	recordLeave                // a player
	recordConnected            // a player and a flag
	recordTick                 // actions, in the order that they were taken
)

// More kinds of record.
const (
	recordArrival        = 9  // a profile and its arrival; it replaces recordJoin
	recordTransferFailed = 11 // a player and a reason
)

// The actions within a tick. Each but the last is followed by a player.
const (
	actionEnd     = iota
	actionInput   // and a message
	actionCommand // and a message
	actionFiller
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// journal holds the records since the last batch.
type journal struct {
	save.Writer
	count, pending uint64
	sketch         []byte
}

func (j *journal) record(kind uint64) *save.Writer {
	j.count++
	j.pending++
	j.Uint(kind)
	return &j.Writer
}

func (j *journal) action(kind uint64, p proto.PlayerID) *save.Writer {
	j.Uint(kind)
	j.Uint(uint64(p))
	return &j.Writer
}

func (j *journal) reset() { j.Buf, j.pending = j.Buf[:0], 0 }

// AppendJournal implements core.Room.
func (r *Room) AppendJournal(dst []byte) []byte {
	j := &r.journal
	if j.pending == 0 {
		return dst
	}
	w := save.Writer{Buf: dst}
	w.Uint(journalVersion)
	w.Uint(j.count - j.pending)
	w.Bytes(j.Buf)
	j.reset()
	w.Buf = binary.LittleEndian.AppendUint32(w.Buf, r.hash())
	return binary.LittleEndian.AppendUint32(w.Buf, crc32.Checksum(w.Buf[len(dst):], castagnoli))
}

// hash covers the world and the random source. It leaves out the inside of maps
// and of self-saving types, most rows of a large table, and all of a trail but its
// length and head. A divergence there soon spreads to what it covers.
func (r *Room) hash() uint32 {
	w := save.Writer{Buf: r.journal.sketch[:0], Sketch: true}
	source := r.source
	w.Uint(source.Uint64())
	r.world.Save(&w)
	r.journal.sketch = w.Buf
	return crc32.Checksum(w.Buf, castagnoli)
}

// Replay implements core.Room. Hashes are compared once a batch, and batches that
// the room already includes are skipped.
func (r *Room) Replay(journal []byte) (diverged int, err error) {
	defer r.journal.reset()
	for len(journal) > 0 {
		in := save.Reader{Buf: journal}
		if version := in.Uint(); version != journalVersion {
			in.Fail("it has version %d, and this release reads version %d", version, journalVersion)
		}
		first, records, trailer := in.Uint(), in.Bytes(), in.Take(8)
		switch {
		case in.Err != nil:
		case binary.LittleEndian.Uint32(trailer[4:]) != crc32.Checksum(journal[:len(journal)-len(in.Buf)-4], castagnoli):
			in.Fail("its checksum is wrong")
		case first > r.journal.count:
			in.Fail("it starts at record %d, and the room has %d", first, r.journal.count)
		case first == r.journal.count:
			if in.Err = r.replayBatch(records); in.Err == nil && r.hash() != binary.LittleEndian.Uint32(trailer) {
				diverged++
			}
		}
		if in.Err != nil {
			return diverged, fmt.Errorf("replay the journal after tick %d: %w", r.tick, in.Err)
		}
		journal = in.Buf
	}
	return diverged, nil
}

// replayBatch goes on when the rules of another release act otherwise: a record
// that no longer applies, such as the input of a player whom they kicked, is skipped.
func (r *Room) replayBatch(records []byte) error {
	in := &save.Reader{Buf: records}
	for len(in.Buf) > 0 {
		count := r.journal.count + 1
		switch kind := in.Uint(); kind {
		case recordJoin, recordArrival:
			profile, id := readProfile(in), r.lastPlayer+1
			if kind == recordArrival {
				profile.Arrival = readArrival(in)
			}
			if in.Err == nil {
				_, _ = r.Join(profile) // refused or not, later records must find their players
				r.lastPlayer = id
			}
		case recordTransferFailed:
			r.FailTransfer(proto.PlayerID(in.Uint32()), in.String())
		case recordLeave:
			r.Leave(proto.PlayerID(in.Uint32()))
		case recordConnected:
			r.SetConnected(proto.PlayerID(in.Uint32()), in.Bool())
		case recordAnswer:
			r.replayAnswer(in)
		case recordTick:
			r.replayTick(in)
		default:
			in.Fail("unknown record %d", kind)
		}
		r.journal.count = count
		r.journal.reset()
	}
	return in.Err
}

func (r *Room) replayTick(in *save.Reader) {
	running := !r.ended
	if running {
		r.beginTick()
	}
	for kind := in.UpTo(actionFiller); kind != actionEnd; kind = in.UpTo(actionFiller) {
		p := r.player(proto.PlayerID(in.Uint32()))
		var message []byte
		if kind != actionFiller {
			message = in.Bytes()
		}
		if p != nil && running && in.Err == nil {
			r.replayAction(kind, p, message)
		}
	}
	if !running {
		return
	}
	r.endTick()
	if r.crowd.delay.ticks > 0 && r.sentTick() { // delayed spectators have yet to see it
		if err := r.capture(); err != nil {
			in.Fail("%w", err)
			return
		}
		r.crowd.delay.record(r)
	}
}

func (r *Room) replayAction(kind uint64, p *player, message []byte) {
	switch {
	case kind == actionCommand:
		r.deliver(p, message)
	case r.rules.Apply == nil:
	case kind == actionFiller:
		r.fill(p)
	default:
		switch err := r.game.schema.Wire.DecodeInput(message, &r.input); {
		case err == nil:
			r.apply(p, r.input)
		case errors.Is(err, codec.ErrStale):
			p.inputs.taken = r.input.Number
			r.fill(p)
		}
	}
}
