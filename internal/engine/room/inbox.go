package room

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// The limits of a room's messages from its backend.
const (
	maxWaitingMessages = 256
	maxMessagesPerTick = 64
	// rememberedMessages is how many keys a room knows again.
	rememberedMessages = 10_000
)

// inbox implements engine.Inbox. A message enters the journal only with its tick, so one that
// makes the rules panic is never stored, and its sender is told that it has not arrived.
type inbox struct {
	sim     *simulation
	waiting []engine.Message

	// A checkpoint holds these.
	keys     []uint64          // hashes, oldest first
	contents map[uint64]uint32 // by key: a hash of the message's name and body
}

func hashKey(key string) uint64 {
	sum := sha256.Sum256([]byte(key))
	return binary.LittleEndian.Uint64(sum[:])
}

func hashContent(m engine.Message) uint32 {
	return save.Checksum(append([]byte(m.Name+" "), m.Body...))
}

// Post implements engine.Inbox.
func (in *inbox) Post(m engine.Message) *proto.Error {
	content, known := in.contents[hashKey(m.Key)]
	if i := slices.IndexFunc(in.waiting, func(other engine.Message) bool { return other.Key == m.Key }); i >= 0 {
		content, known = hashContent(in.waiting[i]), true
	}
	switch {
	case known && content != hashContent(m):
		return wire.Errorf(proto.CodeBadRequest, "that idempotency key was used for another message")
	case known:
		return nil
	case in.sim.ended:
		return wire.Errorf(proto.CodeRoomEnded, "the room has ended")
	case len(in.waiting) >= maxWaitingMessages:
		return wire.Errorf(proto.CodeOverloaded, "%d messages are waiting for the room", maxWaitingMessages)
	}
	if err := in.sim.game.schema.CheckMessage(m.Name, m.Body); err != nil {
		return err
	}
	m.Body = slices.Clone(m.Body)
	in.waiting = append(in.waiting, m)
	return nil
}

// Applied implements engine.Inbox.
func (in *inbox) Applied(key string) bool {
	_, known := in.contents[hashKey(key)]
	return known
}

// deliverWaiting comes just before a tick. Its messages are all of one kind, so the rules
// see them in the order that they came, whichever kind they read first.
func (in *inbox) deliverWaiting() {
	n := 0
	for ; n < min(len(in.waiting), maxMessagesPerTick) && in.waiting[n].Name == in.waiting[0].Name; n++ {
		in.deliver(in.waiting[n])
	}
	in.waiting = slices.Delete(in.waiting, 0, n)
}

func (in *inbox) deliver(m engine.Message) {
	w := in.sim.journal.entry(entryMessage)
	w.String(m.Name)
	w.String(m.Key)
	w.Bytes(m.Body)
	in.remember(hashKey(m.Key), hashContent(m))
	if err := in.sim.world.DeliverMessage(m.Name, m.Body); err != nil { // only in another release's replay
		Host{in.sim}.warn("message "+m.Name, "a message from the backend no longer fits the game, and was skipped: %v", err)
	}
}

func (in *inbox) remember(key uint64, content uint32) {
	if in.contents == nil {
		in.contents = map[uint64]uint32{}
	}
	if len(in.keys) == rememberedMessages {
		delete(in.contents, in.keys[0])
		in.keys = in.keys[1:]
	}
	in.keys, in.contents[key] = append(in.keys, key), content
}

func (in *inbox) save(w *save.Writer) {
	w.Len(len(in.keys))
	for _, key := range in.keys {
		w.Fixed32(uint32(key))
		w.Fixed32(uint32(key >> 32))
		w.Fixed32(in.contents[key])
	}
}

func (in *inbox) restore(r *save.Reader) {
	for range r.Len() {
		in.remember(uint64(r.Fixed32())|uint64(r.Fixed32())<<32, r.Fixed32())
	}
}
