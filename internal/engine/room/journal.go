package room

import (
	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// A journal is a run of batches, one for each AppendJournal:
//
//	version   uvarint
//	first     uvarint: how many entries the room had before this batch
//	entries   uvarint length, and that many bytes
//	hash      4 bytes: of the state after the last entry
//	checksum  4 bytes: of all the above
//
// Inputs and commands are kept as they were on the wire, with the rewind already
// clamped, so replay needs neither a clock nor a connection. Inputs are most of a
// journal, so after a batch's first, one that follows its player's last is short.
//
// A batch has version 1 unless it has an entry that only version 2 knows. So a room
// that uses none of those can go back to a release that reads only the first.
const journalVersion = 2

// The kinds of entry, and what follows each.
const (
	entryJoin           = 1  // a profile; entryArrival is written in its place
	entryLeave          = 2  // a player
	entryConnected      = 3  // a player and a flag
	entryTick           = 4  // actions, in the order that they were taken
	entryArrival        = 9  // a profile and its arrival
	entryAnswer         = 10 // a call's number, its answer and its failure
	entryTransferFailed = 11 // a player and a reason

	// These are of version 2.
	entryMessage     = 12 // a name, a key and a body, for the tick that follows at once
	entryWake        = 13 // how long the room has slept in all, in ms
	entryShut        = 14 // a reason
	entryArrivalData = 15 // as entryArrival, and then the player's data

	entrySpectatorCommand = 16 // a profile and a message, for the tick that follows at once
	entrySpectator        = 17 // the profile of one who asks to watch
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

// journal holds the entries since the last batch.
type journal struct {
	save.Writer
	count    uint64 // entries in the room's whole life
	pending  uint64 // entries in Buf
	hasInput bool   // the batch has an actionInput
	isNew    bool   // it has an entry of version 2
	scratch  []byte
}

func (j *journal) entry(kind uint64) *save.Writer {
	j.count++
	j.pending++
	j.isNew = j.isNew || kind >= entryMessage
	j.Uint(kind)
	return &j.Writer
}

func (j *journal) action(kind uint64, p proto.PlayerID) *save.Writer {
	j.Uint(kind)
	j.Uint(uint64(p))
	return &j.Writer
}

func (j *journal) arrival(profile wire.Profile) {
	kind := uint64(entryArrival)
	if len(profile.Data) > 0 {
		kind = entryArrivalData
	}
	w := j.entry(kind)
	writeProfile(w, profile)
	writeArrival(w, profile.Arrival)
	if kind == entryArrivalData {
		w.Bytes(profile.Data)
	}
}

// input writes the action of an input, in its short form if it can.
func (j *journal) input(schema *codec.Schema, tick proto.Tick, p *player, in codec.Input, changed bool) {
	follows := p.inputs.journaled != 0 && in.Number == p.inputs.journaled+1
	p.inputs.journaled = in.Number
	before := (float64(tick) - in.Seen) * 256
	if !j.hasInput || !follows || before < 0 {
		j.hasInput = true
		j.scratch = schema.AppendInput(j.scratch[:0], in)
		j.action(actionInput, p.ID).Bytes(j.scratch)
		return
	}
	action := actionShortInput + 2*uint64(p.ID)
	if changed {
		action++
	}
	j.Uint(action)
	j.Uint(uint64(before))
	if changed {
		j.scratch = schema.Input.AppendRecord(j.scratch[:0], in.Record)
		j.Bytes(j.scratch)
	}
}

func (j *journal) reset() {
	j.Buf = j.Buf[:0]
	j.pending = 0
	j.hasInput, j.isNew = false, false
}

// Position implements engine.Room.
func (s *simulation) Position() uint64 { return s.journal.count }

// AppendJournal implements engine.Room.
func (s *simulation) AppendJournal(dst []byte) []byte {
	j := &s.journal
	if j.pending == 0 {
		return dst
	}
	w := save.Writer{Buf: dst}
	if j.isNew {
		w.Uint(journalVersion)
	} else {
		w.Uint(1)
	}
	w.Uint(j.count - j.pending)
	w.Bytes(j.Buf)
	j.reset()
	w.Fixed32(s.hash())
	w.Fixed32(save.Checksum(w.Buf[len(dst):]))
	return w.Buf
}

// hash covers the world and the random source. It leaves out the inside of maps
// and of self-saving types, most rows of a large table, and all of a trail but its
// length and head. A divergence there soon spreads to what it covers.
func (s *simulation) hash() uint32 {
	w := save.Writer{Buf: s.journal.scratch[:0], Sketch: true}
	source := s.source
	w.Uint(source.Uint64())
	s.world.Save(&w)
	s.journal.scratch = w.Buf
	return save.Checksum(w.Buf)
}
