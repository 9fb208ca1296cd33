package roomd

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// saveEvery bounds the play that a crash loses.
	saveEvery = 100 * time.Millisecond
	// One call to Redis carries at most this much, so that it does not hold up others.
	roomsPerSave = 64
	bytesPerSave = 1 << 20
)

// farewell is the answer to a player who has left.
type farewell struct {
	to     route
	reason *proto.Error
}

// unsaved is what lies between a room and the saver. It holds one write at most.
// A write that fails is never repeated: the room takes a checkpoint instead.
type unsaved struct {
	mu sync.Mutex

	// From the room.
	journal, checkpoint []byte
	seats               []store.Seat // nil if unchanged
	departed            map[string]uint64
	unanswered          []farewell // until seats shows them gone
	farewells           []farewell
	proven              bool

	// From the saver.
	seq            uint64
	needCheckpoint bool
	elsewhere      []store.Seat
	saved          time.Duration // when Redis last had everything
}

func (u *unsaved) checkpointState() (needed, waiting bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.needCheckpoint, u.checkpoint != nil
}

func (u *unsaved) addDeparture(session string, generation uint64) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.departed == nil {
		u.departed = map[string]uint64{}
	}
	u.departed[session] = generation
}

func (u *unsaved) addFarewell(f farewell) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.unanswered = append(u.unanswered, f)
}

func (u *unsaved) takeElsewhere() (seats []store.Seat) {
	u.mu.Lock()
	defer u.mu.Unlock()
	seats, u.elsewhere = u.elsewhere, nil
	return seats
}

// save is one room's write on its way to Redis.
type save struct {
	room *room
	store.Write
	farewells []farewell
}

// takeWrite empties r.unsaved, whose lock is held, and seals the journal into buffer.
func (r *room) takeWrite(buffer *[]byte) store.Write {
	u := &r.unsaved
	u.seq++
	w := store.Write{Room: r.id, Claim: r.claim, Seq: u.seq, Checkpoint: u.checkpoint, Stable: u.proven}
	if len(u.journal) > 0 {
		start := len(*buffer)
		*buffer = seal(*buffer, u.journal)
		w.Journal = (*buffer)[start:]
	}
	if u.seats != nil {
		w.Roster, u.departed = &store.Roster{Seats: u.seats, Departed: u.departed, Locks: wire.Locks(r.locks.Load())}, nil
	}
	u.journal, u.checkpoint, u.seats = u.journal[:0], nil, nil
	return w
}

// takeSave returns what the room has for the saver; its Seq is zero if there is
// nothing that Redis would take. lag is how far Redis is behind the room.
func (r *room) takeSave(buffer *[]byte, now time.Duration) (s save, lag time.Duration) {
	u := &r.unsaved
	u.mu.Lock()
	defer u.mu.Unlock()
	s.room, s.farewells, u.farewells = r, u.farewells, nil
	switch {
	case u.checkpoint == nil && u.needCheckpoint:
	case u.checkpoint == nil && len(u.journal) == 0 && u.seats == nil:
		u.saved = now
	default:
		s.Write = r.takeWrite(buffer)
	}
	return s, now - u.saved
}

// settle acts on Redis's answer. An error counts as Behind.
func (s save) settle(outcome store.Outcome, taken time.Duration) {
	for _, f := range s.farewells {
		s.room.refuse(f.to, f.reason)
	}
	if outcome.Lost {
		// A room that has stopped playing may have caused this itself, and has yet to announce it.
		if s.room.playing.Load() {
			s.room.stop()
		}
		return
	}
	u := &s.room.unsaved
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case s.Seq == 0:
	case outcome.Behind:
		u.needCheckpoint = u.checkpoint == nil || u.seats == nil
		u.seq++ // what has gathered since must not pass for the next part of the journal
	default:
		u.saved = taken
	}
	for _, session := range outcome.Elsewhere {
		if i := slices.IndexFunc(s.Roster.Seats, func(seat store.Seat) bool { return seat.Profile.Session == session }); i >= 0 {
			u.elsewhere = append(u.elsewhere, s.Roster.Seats[i])
		}
	}
}

// saver's buffers are reused from round to round.
type saver struct {
	*worker
	rooms    []*room
	saves    []save
	writes   []store.Write
	journals []byte
	complain rate.Sometimes
}

// keepSaved writes every room's journal, checkpoint and roster, off the tick path.
func (w *worker) keepSaved(ctx context.Context) {
	s := saver{worker: w, complain: rate.Sometimes{Interval: 30 * time.Second}}
	ticker := time.NewTicker(saveEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-w.saveNow:
			s.Clock.Sleep(ctx, 5*time.Millisecond) // leaves come in crowds
		}
		s.round(ctx)
	}
}

func (s *saver) round(ctx context.Context) {
	var worst time.Duration
	var err error
	size, taken := 0, s.Clock.Now()
	s.rooms = s.appendRooms(s.rooms[:0])
	for i, r := range s.rooms {
		if r.playing.Load() {
			next, lag := r.takeSave(&s.journals, taken)
			worst = max(worst, lag)
			if next.Seq == 0 {
				next.settle(store.Outcome{}, taken)
			} else {
				s.saves, s.writes = append(s.saves, next), append(s.writes, next.Write)
				size += len(next.Journal) + len(next.Checkpoint)
			}
		}
		if len(s.saves) > 0 && (i == len(s.rooms)-1 || len(s.saves) == roomsPerSave || size >= bytesPerSave) {
			err = s.write(ctx, taken, err)
			size, taken = 0, s.Clock.Now()
		}
	}
	clear(s.rooms)
	s.metrics.journalLag.Set(worst.Seconds())
}

// write stores the gathered saves. After one failure the rest of the round fails
// too, instead of waiting out a timeout each.
func (s *saver) write(ctx context.Context, taken time.Duration, err error) error {
	var outcomes []store.Outcome
	if err == nil {
		if outcomes, err = s.Store.RoomState.Save(ctx, s.ID, s.lease.Length, s.writes); err != nil && ctx.Err() == nil {
			s.complain.Do(func() { s.Log.Warn("rooms play on unsaved", "error", err) })
		}
	}
	for i, one := range s.saves {
		outcome := store.Outcome{Behind: true}
		if i < len(outcomes) {
			outcome = outcomes[i]
		}
		one.settle(outcome, taken)
	}
	clear(s.saves)
	clear(s.writes)
	s.saves, s.writes, s.journals = s.saves[:0], s.writes[:0], s.journals[:0]
	return err
}
