package recording

import (
	"encoding/binary"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/proto"
)

// checkpointEvery bounds the ticks that a seek has to run.
const checkpointEvery = 15 * time.Second

// Wrap returns g with rooms that are recorded from their first tick here.
func (f *Folder) Wrap(g engine.Game) engine.Game {
	return room.Wrap(g, func(inner room.Layer) room.Layer { return &recorder{Layer: inner, folder: f} })
}

// recorder cuts its room's journal after every tick, and keeps the cuts for the
// worker, which takes them less often. It only fills memory: see file.
type recorder struct {
	room.Layer
	folder *Folder
	file   *file // nil until the first tick

	journal []byte // since the worker last took it
	early   []byte // what the worker cut between two ticks, for the next tick's chunk
	hasher  *room.Hasher
	hashes  []uint32 // as last written
	// nextCheckpoint is zero while the file lacks the tick before.
	nextCheckpoint proto.Tick
	content        []byte
}

func (r *recorder) AppendJournal(dst []byte) []byte {
	dst = append(dst, r.journal...)
	start := len(dst)
	dst = r.Layer.AppendJournal(dst)
	r.journal = r.journal[:0]
	if r.nextCheckpoint != 0 {
		r.early = append(r.early, dst[start:]...)
	}
	return dst
}

// cut returns the journal since the last cut, which is valid until the next.
func (r *recorder) cut() []byte {
	start := len(r.journal)
	r.journal = r.Layer.AppendJournal(r.journal)
	whole := append(r.early, r.journal[start:]...) //nolint:gocritic // early's memory is used again
	r.early = whole[:0]
	return whole
}

func (r *recorder) Step(now time.Duration) {
	if r.file == nil {
		r.open()
	}
	if r.nextCheckpoint == 0 && r.file.caughtUp() {
		r.cut()
		r.checkpoint()
	}
	before := r.Tick()
	r.Layer.Step(now)
	if r.nextCheckpoint == 0 || r.Tick() == before {
		return
	}
	r.content = appendTick(r.content[:0], r.Tick(), r.cut(), r.hashes, r.hasher.Hashes(r.Bare()))
	if !r.file.add(kindTick, r.content) {
		r.nextCheckpoint = 0
	} else if r.Tick() >= r.nextCheckpoint {
		r.checkpoint()
	}
}

func (r *recorder) open() {
	g := r.Bare().Game()
	r.hasher = g.NewHasher()
	r.hashes = make([]uint32, len(r.hasher.Names))
	r.file = r.folder.open(Header{
		Game: g.Info().Name, Room: r.Bare().Setup().ID, TickRate: g.Info().TickRate, Started: time.Now().UTC(), HashNames: r.hasher.Names,
	})
}

// checkpoint follows a cut.
func (r *recorder) checkpoint() {
	var err error
	r.nextCheckpoint = 0
	clear(r.hashes)
	if r.content, err = r.AppendCheckpoint(binary.AppendUvarint(r.content[:0], uint64(r.Tick()))); err != nil {
		r.file.close(string(engine.Failed)) // the worker logs the same error
	} else if r.file.add(kindCheckpoint, r.content) {
		r.nextCheckpoint = r.Tick() + proto.Tick(checkpointEvery.Seconds())*proto.Tick(r.Bare().Game().Info().TickRate)
	}
}

// Close keeps what a failed room consumed last, so that a replay meets the same panic.
func (r *recorder) Close(why engine.Exit) {
	if r.nextCheckpoint != 0 && why == engine.Failed {
		if last := r.cut(); len(last) > 0 {
			r.file.add(kindTick, appendTick(nil, r.Tick(), last, nil, nil))
		}
	}
	if r.file != nil {
		r.file.close(string(why))
	}
	r.Layer.Close(why)
}
