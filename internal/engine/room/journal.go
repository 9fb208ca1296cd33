package room

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/wire/codec"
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
// clamped, so replay needs neither a clock nor a connection. Inputs are most of a
// journal, so after a batch's first, one that follows its player's last is short.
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

// The actions within a tick. The three in the middle are followed by a player.
const (
	actionEnd     = iota
	actionInput   // and a message
	actionCommand // and a message
	actionFiller
	// From here on a number is a short input: the player times two, plus one if the
	// input differs from that player's last. It is followed by how far before this
	// tick its sender saw, in 1/256 tick, and by the record if it differs. Its layout
	// is that of the batch's last actionInput.
	actionShortInput
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// journal holds the records since the last batch.
type journal struct {
	save.Writer
	count, pending uint64
	sketch         []byte
	hasInput       bool // the batch has an actionInput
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

func (r *Room) journalInput(p *player, in codec.Input, changed bool) {
	j, schema, last := &r.journal, r.game.schema.Wire, p.inputs.journaled
	before := (float64(r.tick) - in.Seen) * 256
	if p.inputs.journaled = in.Number; !j.hasInput || last == 0 || in.Number != last+1 || before < 0 {
		r.message, j.hasInput = schema.AppendInput(r.message[:0], in), true
		j.action(actionInput, p.ID).Bytes(r.message)
		return
	}
	action := actionShortInput + 2*uint64(p.ID)
	if changed {
		action++
	}
	j.Uint(action)
	j.Uint(uint64(before))
	if changed {
		r.message = schema.Input.AppendRecord(r.message[:0], in.Record)
		j.Bytes(r.message)
	}
}

func (j *journal) reset() { j.Buf, j.pending, j.hasInput = j.Buf[:0], 0, false }

// AppendJournal implements engine.Room.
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

// Replay implements engine.Room. Hashes are compared once a batch, and batches that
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

// replayer reads one batch.
type replayer struct {
	save.Reader
	readable bool // its last actionInput has this build's layout
}

// replayBatch goes on when the rules of another release act otherwise: a record
// that no longer applies, such as the input of a player whom they kicked, is skipped.
func (r *Room) replayBatch(records []byte) error {
	in := &replayer{Reader: save.Reader{Buf: records}}
	for len(in.Buf) > 0 {
		count := r.journal.count + 1
		switch kind := in.Uint(); kind {
		case recordJoin, recordArrival:
			profile, id := readProfile(&in.Reader), r.lastPlayer+1
			if kind == recordArrival {
				profile.Arrival = readArrival(&in.Reader)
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
			r.replayAnswer(&in.Reader)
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

func (r *Room) replayTick(in *replayer) {
	running := !r.ended
	if running {
		r.beginTick()
	}
	for kind := in.Uint(); kind != actionEnd && in.Err == nil; kind = in.Uint() {
		if kind >= actionShortInput {
			r.replayShortInput(in, kind-actionShortInput, running)
		} else {
			r.replayAction(in, kind, running)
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

func (r *Room) replayAction(in *replayer, kind uint64, running bool) {
	p := r.player(proto.PlayerID(in.Uint32()))
	var message []byte
	if kind != actionFiller {
		message = in.Bytes()
	}
	var err error
	if kind == actionInput {
		err = r.game.schema.Wire.DecodeInput(message, &r.input)
		in.readable = err == nil
	}
	switch {
	case p == nil || !running || in.Err != nil:
	case kind == actionCommand:
		r.deliver(p, message)
	case r.rules.Apply == nil:
	case kind == actionFiller:
		r.fill(p)
	case err == nil || errors.Is(err, codec.ErrStale):
		r.replayInput(p, in.readable)
	}
}

func (r *Room) replayShortInput(in *replayer, action uint64, running bool) {
	p, changed, before := r.player(proto.PlayerID(action/2)), action%2 == 1, in.Uint()
	var record []byte
	if changed {
		record = in.Bytes()
	}
	if p == nil || !running || in.Err != nil || r.rules.Apply == nil {
		return
	}
	r.input.Number, r.input.Seen = p.inputs.taken+1, max(float64(r.tick)-float64(before)/256, 0)
	var err error
	if r.input.Record = append(r.input.Record[:0], p.inputs.held...); changed && in.readable {
		r.input.Record, err = r.game.schema.Wire.Input.ReadRecord(record, r.input.Record)
	}
	r.replayInput(p, in.readable && err == nil)
}

// replayInput applies r.input, or a filler in the place of one that another build coded.
func (r *Room) replayInput(p *player, readable bool) {
	if readable {
		r.apply(p, r.input)
	} else {
		p.inputs.taken = r.input.Number
		r.fill(p)
	}
}
