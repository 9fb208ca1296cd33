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
	// NeedsCheckpoint means that Redis would take only a checkpoint with a roster, as
	// after a failed write. The journal is thrown away until one comes.
	NeedsCheckpoint State = iota
	// CheckpointWaiting means that a checkpoint waits for the saver. No journal may follow it yet.
	CheckpointWaiting
	// Appending means that the next piece of journal follows on from the last write.
	Appending
	// SeatsOnly is NeedsCheckpoint for a room that cannot take one. Its roster is still written.
	SeatsOnly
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
	sealed    []byte       // the journal of the write in flight
	elsewhere []store.Seat // for TakeElsewhere
	position  uint64       // at the end of next
	saved     Progress
}

// Progress is how much of a room Redis has.
type Progress struct {
	Position uint64
	// At is when Redis last had all that was queued.
	At time.Duration
}

// Save is one room's write on its way to Redis.
type Save struct {
	// Write has a zero Seq if there is nothing that Redis would take.
	store.Write
	// Held are the effects to carry out once the write has succeeded or failed.
	Held []roster.Effect
	// Lag is how far Redis was behind the room when the save was taken.
	Lag     time.Duration
	reaches Progress
}

// NewQueue returns the queue of an epoch that starts now. Redis has the room up to a position,
// and follows says whether the journal that comes next can be added to what it has.
func NewQueue(now time.Duration, room string, claim store.Claim, position uint64, follows bool) *Queue {
	q := &Queue{next: store.Write{Room: room, Claim: claim}, position: position, saved: Progress{position, now}, state: Appending}
	if !follows {
		q.discard(NeedsCheckpoint)
	}
	return q
}

// Saved returns how much Redis has. For a room that saves only its seats, that is all that it ever will.
func (q *Queue) Saved() Progress {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.saved
}

// Failing reports whether Redis has been behind the room for over a second.
func (q *Queue) Failing(now time.Duration) bool { return now-q.Saved().At > time.Second }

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
	switch {
	case ready.Checkpoint != nil && (q.state == Appending || q.next.Roster != nil):
		q.state = CheckpointWaiting
		q.next.Checkpoint = ready.Checkpoint
		q.next.Trial = ready.Trial
	case ready.SeatsOnly:
		q.discard(SeatsOnly)
	}
	if q.state == Appending || q.state == CheckpointWaiting {
		q.next.Journal = append(q.next.Journal, ready.Journal...)
	}
	q.position = ready.Position
	q.next.Stable = ready.Stable
}

// Take empties the queue for the saver, which must call Done before it calls Take again.
func (q *Queue) Take(now time.Duration) Save {
	q.mu.Lock()
	defer q.mu.Unlock()
	save := Save{Held: q.held, reaches: Progress{q.position, now}}
	q.held = nil
	switch {
	case q.state == NeedsCheckpoint:
	case q.state != CheckpointWaiting && len(q.next.Journal) == 0 && q.next.Roster == nil:
		q.saved = save.reaches
	default:
		save.Write = q.takeWrite()
	}
	save.Lag = now - q.saved.At
	return save
}

// TakeWhole returns the write that starts an epoch or hands the room over, given the Cutter's Whole.
// With a checkpoint, Redis takes it whether or not it overtakes a write in flight. Without
// one it must follow on, and TakeWhole reports false if it does not.
func (q *Queue) TakeWhole(now time.Duration, whole Ready) (Save, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if whole.Checkpoint == nil && q.state != Appending {
		return Save{}, false
	}
	if q.state == CheckpointWaiting {
		q.next.Seq++ // the journal here does not lead from Redis's checkpoint to the new one
	}
	q.add(whole)
	q.sealed = nil // a write in flight may be using it
	save := Save{Write: q.takeWrite(), Held: q.held, reaches: Progress{q.position, now}}
	q.held = nil
	return save, true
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
	if write.SeatsOnly = q.state == SeatsOnly; write.SeatsOnly {
		q.discard(SeatsOnly)
	} else {
		q.discard(Appending)
	}
	return write
}

// discard drops the journal and the checkpoint that wait, and enters a state.
func (q *Queue) discard(next State) {
	if q.state = next; next != Appending {
		q.next.Seq++ // what comes later must not pass for the next part of the journal
	}
	q.next.Journal = q.next.Journal[:0]
	q.next.Checkpoint = nil
}

// Done takes Redis's answer to a write. The saver reports a write that got no answer as Behind.
func (q *Queue) Done(save Save, outcome store.Outcome) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case !outcome.Behind:
		q.saved = save.reaches
	case q.state == CheckpointWaiting && q.next.Roster != nil:
		q.next.Seq++ // its journal does not follow on
	default:
		q.discard(NeedsCheckpoint)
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
