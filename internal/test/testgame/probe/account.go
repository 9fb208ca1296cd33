package probe

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/proto"
)

// Seen is what a probe has seen so far.
type Seen struct {
	// The room as of the latest snapshot, which came At.
	At            time.Time
	Tick          int
	Joins, Leaves int
	Namesakes     int
	Map           string
	NewSteps      int
	Seats         map[proto.PlayerID]testgame.Seat
	Me            testgame.Seat

	Snapshots, Keyframes, Welcomes int
	// Timelines are in order of appearance, and States likewise, without repeats in a row.
	Timelines []string
	States    []client.State
	// Disconnects counts sockets that were lost.
	Disconnects int
	// Reseated counts crashes that undid the join itself, so that the player came back as a new one.
	Reseated int
	// Events counts the Counter events, and EventsLost the ones that were skipped over.
	Events, EventsLost int
	Echoes             []testgame.Echo
	// Undone sums, over crashes, the ticks that the probe saw and that the next worker lacks.
	Undone int

	// Faults are broken promises: what must not happen whatever fails.
	Faults []string
}

// InputsLost counts the player's inputs that were passed over.
func (s Seen) InputsLost() int { return s.Me.Last - s.Me.Applied }

// Lap holds timings over a stretch of time.
type Lap struct {
	// Gap is the longest wait for a snapshot, including one that is not over.
	Gap time.Duration
	// Origin is when tick 0 would have been, going by the promptest snapshot. It
	// stays put while a room keeps its rate, and moves later by each tick never run.
	Origin time.Time
}

type account struct {
	Seen
	ledger *Ledger
	stream proto.Welcome
	lap    Lap
	// lastCounter is 0 before the first Counter. After a crash the counter may jump or go back once.
	lastCounter    int
	counterMayJump bool
	connected      bool
	// crash holds what was last seen before a welcome, until Undone is known.
	crash struct {
		pending, stepped bool
		tick, input      int
		lost, rollback   int
	}
}

func (a *account) copy() Seen {
	s := a.Seen
	s.Seats = maps.Clone(s.Seats) // the slices only grow
	return s
}

func (a *account) endLap() Lap {
	lap := a.lap
	if !a.At.IsZero() {
		lap.Gap = max(lap.Gap, time.Since(a.At))
	}
	a.lap = Lap{}
	return lap
}

func (a *account) fault(format string, args ...any) {
	if len(a.Faults) < 10 {
		a.Faults = append(a.Faults, fmt.Sprintf("player %d of room %s at tick %d: ", a.stream.Player, a.stream.Room, a.Tick)+fmt.Sprintf(format, args...))
	}
}

func (a *account) decodeError(err error) { a.fault("%v", err) }

func (a *account) status(s client.Status) {
	if len(a.States) == 0 || a.States[len(a.States)-1] != s.State {
		a.States = append(a.States, s.State)
	}
	if s.State == client.Reconnecting && a.connected {
		a.Disconnects++
		a.connected = false
	}
}

func (a *account) welcome(w proto.Welcome) {
	before := a.stream
	switch {
	case a.Welcomes == 0 || w.Room == before.Room && w.Player == before.Player:
	case w.Room == before.Room && w.Timeline != before.Timeline:
		a.Reseated++
	default:
		a.fault("was welcomed back as player %d of room %s", w.Player, w.Room)
	}
	// A spectator is not owed the events that passed while it had no socket.
	a.counterMayJump = a.counterMayJump || w.Role == proto.RoleSpectator && !a.connected
	a.stream, a.connected = w, true
	a.Welcomes++
	if a.Snapshots > 0 && (w.Timeline != before.Timeline || !a.crash.pending) {
		// A worker that keeps the timeline's name is checked too, but its ticks may not go back.
		a.crash.pending, a.crash.stepped = true, w.Timeline == before.Timeline
		a.crash.tick, a.crash.input, a.crash.lost, a.crash.rollback = a.Tick, a.Me.Last, a.InputsLost(), 0
	}
	if w.Timeline == before.Timeline {
		return
	}
	if slices.Contains(a.Timelines, w.Timeline) {
		a.fault("went back to timeline %s after %q", w.Timeline, a.Timelines)
	}
	a.Timelines = append(a.Timelines, w.Timeline)
	a.counterMayJump = true
}

// world is what a client.Snapshot shows, which only a client can make and tests must forge.
type world interface {
	Values() client.Fields
	Rows(table string) iter.Seq2[proto.Row, client.Fields]
}

func (a *account) snapshot(s proto.Header, w world) {
	now, tick := time.Now(), int(s.Tick)
	if !a.At.IsZero() {
		a.lap.Gap = max(a.lap.Gap, now.Sub(a.At))
	}
	if origin := now.Add(-time.Duration(tick) * time.Second / testgame.TickRate); a.lap.Origin.IsZero() || origin.Before(a.lap.Origin) {
		a.lap.Origin = origin
	}
	if a.crash.pending && !a.crash.stepped {
		a.crash.stepped, a.crash.rollback = true, max(a.crash.tick-tick, 0)
		a.Undone += a.crash.rollback
	} else if tick < a.Tick || tick == a.Tick && !s.Keyframe {
		a.fault("the next snapshot of the timeline is of tick %d", tick)
	}
	a.At, a.Tick = now, tick
	a.Snapshots++
	if s.Keyframe {
		a.Keyframes++
	}
	a.readRoom(w)

	// A new owner that has run the missed ticks hides how far it went back, but the
	// inputs show it: there is one for each tick.
	if a.crash.pending && a.Me.Last > a.crash.input {
		a.crash.pending = false
		if a.crash.lost < a.InputsLost() {
			a.Undone += max(a.crash.input-a.Me.BeforeGap-a.crash.rollback, 0)
		}
	}
}

func (a *account) readRoom(s world) {
	values := s.Values()
	a.Joins, a.Leaves, a.NewSteps = int(values.Int("joins")), int(values.Int("leaves")), int(values.Int("newSteps"))
	a.Map, a.Namesakes = values.Text("map"), int(values.Int("namesakes"))
	if a.Seats == nil {
		a.Seats = map[proto.PlayerID]testgame.Seat{}
	}
	clear(a.Seats)
	for row, f := range s.Rows("seats") {
		a.Seats[row.Owner] = testgame.Seat{
			Last: int(f.Int("last")), Applied: int(f.Int("applied")), Repeated: int(f.Int("repeated")),
			BeforeGap: int(f.Int("beforeGap")), Connected: f.Int("connected") == 1,
		}
	}
	me, seated := a.Seats[a.stream.Player]
	if seated {
		if me.Repeated > a.Me.Repeated {
			a.fault("an input was applied twice or out of order")
		}
		a.Me = me
	}
	if steps, odd := int(values.Int("steps")), values.Int("oddSteps"); steps != a.Tick || odd > 0 {
		a.fault("Step ran %d times, %d of them with another dt", steps, odd)
	}
	if len(a.Seats) > a.stream.Seats || len(a.Seats) != a.Joins-a.Leaves {
		a.fault("%d players sit in %d seats after %d joins and %d leaves", len(a.Seats), a.stream.Seats, a.Joins, a.Leaves)
	}
	if !a.ledger.agrees(a.stream.Room, a.stream.Timeline, a.Tick, uint32(values.Int("history"))) {
		a.fault("another viewer saw another history in timeline %s", a.stream.Timeline)
	}
}

func (a *account) event(e client.Event) {
	n := int(e.Int("n"))
	if e.Name == "echo" {
		a.Echoes = append(a.Echoes, testgame.Echo{Player: proto.PlayerID(e.Int("player")), N: n})
		return
	}
	if a.lastCounter > 0 {
		a.EventsLost += max(n-a.lastCounter-1, 0)
		if n != a.lastCounter+1 && !a.counterMayJump {
			a.fault("counter %d followed counter %d in one timeline", n, a.lastCounter)
		}
	}
	a.lastCounter, a.counterMayJump = n, false
	a.Events++
}
