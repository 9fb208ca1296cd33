package persist

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

// State is what a Queue can write next.
type State uint8

const (
	// NeedsCheckpoint means that Redis would take only a checkpoint with a roster, as at the
	// start of an epoch and after a failed write. The journal is thrown away until one comes.
	NeedsCheckpoint State = iota
	// CheckpointWaiting means that a checkpoint waits for the saver. No journal may follow it yet.
	CheckpointWaiting
	// Appending means that the next piece of journal follows on from the last write.
	Appending
)

// Queue carries a room's saves to the saver. All that waits is merged into one write, and one
// more may be in flight. A write that fails is never repeated: the room takes a checkpoint
// instead. The room's goroutine and the saver share a Queue, and its mutex guards every field.
type Queue struct {
	mu    sync.Mutex
	state State
	// next is the write that is gathering. Its Journal is not yet sealed, and its Seq is the last one used.
	next      store.Write
	held      []roster.Effect
	sealed    []byte        // the journal of the write in flight
	elsewhere []store.Seat  // for TakeElsewhere
	saved     time.Duration // when Redis last had everything
}

// Save is one room's write on its way to Redis.
type Save struct {
	// Write has a zero Seq if there is nothing that Redis would take.
	store.Write
	// Held are the effects to carry out once the write has succeeded or failed.
	Held []roster.Effect
	// Lag is how far Redis was behind the room when the save was taken.
	Lag   time.Duration
	taken time.Duration
}

// NewQueue returns the queue of an epoch that starts now.
func NewQueue(now time.Duration, room string, claim store.Claim) *Queue {
	return &Queue{next: store.Write{Room: room, Claim: claim}, saved: now}
}

// State returns the queue's state, which the saver may change at any time.
func (q *Queue) State() State {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.state
}

// Put adds a tick's Ready to the next write. It reports whether effects now wait for that write.
func (q *Queue) Put(ready Ready) (urgent bool) {
	if len(ready.Journal) == 0 && ready.Checkpoint == nil && ready.Roster == nil {
		return false
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.add(ready)
	return len(q.held) > 0
}

func (q *Queue) add(ready Ready) {
	if update := ready.Roster; update != nil {
		if earlier := q.next.Roster; earlier != nil && earlier.Departed != nil {
			maps.Copy(earlier.Departed, update.Departed)
			update.Departed = earlier.Departed
		}
		q.next.Roster = &update.Roster
		q.held = append(q.held, update.Held...)
	}
	if ready.Checkpoint != nil && (q.state == Appending || q.next.Roster != nil) {
		q.state = CheckpointWaiting
		q.next.Checkpoint = ready.Checkpoint
	}
	if q.state != NeedsCheckpoint {
		q.next.Journal = append(q.next.Journal, ready.Journal...)
	}
	q.next.Stable = ready.Stable
}

// Take empties the queue for the saver, which must call Done before it calls Take again.
func (q *Queue) Take(now time.Duration) Save {
	q.mu.Lock()
	defer q.mu.Unlock()
	save := Save{Held: q.held, taken: now}
	q.held = nil
	switch {
	case q.state == NeedsCheckpoint:
	case q.state == Appending && len(q.next.Journal) == 0 && q.next.Roster == nil:
		q.saved = now
	default:
		save.Write = q.takeWrite()
	}
	save.Lag = now - q.saved
	return save
}

// TakeLast returns the write that hands the room over, given the Cutter's Final. It has a
// checkpoint and a roster, so Redis takes it whether or not it overtakes a write in flight.
func (q *Queue) TakeLast(final Ready) Save {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.state != Appending {
		q.next.Seq++ // the journal here does not lead from Redis's checkpoint to the final one
	}
	q.add(final)
	q.sealed = nil // a write in flight may be using it
	save := Save{Write: q.takeWrite(), Held: q.held}
	q.held = nil
	return save
}

func (q *Queue) takeWrite() store.Write {
	q.next.Seq++
	write := q.next
	write.Journal = nil
	if len(q.next.Journal) > 0 {
		q.sealed = seal(q.sealed[:0], q.next.Journal)
		write.Journal = q.sealed
	}
	q.next.Roster = nil
	q.discard(Appending)
	return write
}

// discard drops the journal and the checkpoint that wait, and enters a state.
func (q *Queue) discard(next State) {
	q.state = next
	q.next.Journal = q.next.Journal[:0]
	q.next.Checkpoint = nil
}

// Done takes Redis's answer to a write. The saver reports a write that got no answer as Behind.
func (q *Queue) Done(save Save, outcome store.Outcome) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !outcome.Behind {
		q.saved = save.taken
	} else {
		q.next.Seq++ // what has gathered since must not pass for the next part of the journal
		if q.state != CheckpointWaiting || q.next.Roster == nil {
			q.discard(NeedsCheckpoint)
		}
	}
	for _, session := range outcome.Elsewhere {
		if i := slices.IndexFunc(save.Roster.Seats, func(s store.Seat) bool { return s.Profile.Session == session }); i >= 0 {
			q.elsewhere = append(q.elsewhere, save.Roster.Seats[i])
		}
	}
}

// TakeElsewhere returns the saved seats whose players, Redis answered, now sit in another room.
func (q *Queue) TakeElsewhere() []store.Seat {
	q.mu.Lock()
	defer q.mu.Unlock()
	seats := q.elsewhere
	q.elsewhere = nil
	return seats
}
