package release

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/proto"
)

// tally is the game of testdata/server.
const tally = "tally"

// viewer is a player or a spectator of any game. In tally a player sends a numbered input
// on every tick, and the test fails for whatever is lost, doubled or out of order.
type viewer struct {
	*client.Room
	t *testing.T

	mu   sync.Mutex
	seen seen
	sent int64 // the number of the last input
}

// seen is what a viewer has seen of its present room.
type seen struct {
	welcome   proto.Welcome
	snapshots int
	tick      proto.Tick
	// The rest is tally's. input and transfers are from the viewer's own seat.
	players, joins, dropouts int
	input, transfers         int64
	pulse                    int64
	echoes                   []int64

	// faults are broken promises, in this room or an earlier one.
	faults []string
}

// join joins through all the gateways, unless config names some, and waits for the first snapshot.
func (f *fleet) join(config client.Config) *viewer {
	f.t.Helper()
	v := &viewer{t: f.t}
	if config.URLs == nil {
		config.URLs = f.URLs()
	}
	config.OnWelcome = locked(v, v.seen.noteWelcome)
	config.OnSnapshot = locked(v, v.seen.noteSnapshot)
	config.OnEvent = locked(v, v.seen.noteEvent)
	config.OnStatus = locked(v, v.seen.noteStatus)
	config.OnDecodeError = locked(v, func(err error) { v.seen.fault("%v", err) })
	var err error
	v.Room, err = client.Join(f.patient(), config)
	must(f.t, err)
	var playing sync.WaitGroup
	f.t.Cleanup(func() {
		v.Close()
		playing.Wait()
		for _, fault := range v.now().faults {
			f.t.Error(fault)
		}
	})
	first := v.await("the first snapshot", func(s seen) bool { return s.snapshots > 0 })
	if first.welcome.Game == tally && !config.Spectate {
		v.sent = first.input
		playing.Go(v.play)
	}
	return v
}

func locked[T any](v *viewer, note func(T)) func(T) {
	return func(value T) {
		v.mu.Lock()
		defer v.mu.Unlock()
		note(value)
	}
}

func (v *viewer) play() {
	for ticks := time.Tick(time.Second / 30); ; {
		select {
		case <-ticks:
			v.mu.Lock()
			v.sent++
			n := v.sent
			v.mu.Unlock()
			v.Input(func(in client.Fields) { in.SetInt("n", n) })
		case <-v.Done():
			return
		}
	}
}

func (v *viewer) now() seen {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.seen // its slices only grow
}

// await waits until the viewer has seen something. It must not be closed or see a fault first.
func (v *viewer) await(what string, done func(seen) bool) (s seen) {
	v.t.Helper()
	cluster.Eventually(v.t, what, func() bool {
		v.t.Helper()
		if s = v.now(); len(s.faults) > 0 {
			v.t.Fatalf("a fault came before %s", what)
		}
		if status := v.Status(); status.State == client.Closed && !done(s) {
			v.t.Fatalf("a viewer of room %s was closed before %s: %v", s.welcome.Room, what, status.Err)
		}
		return done(s)
	})
	return s
}

// order sends tally's command.
func (v *viewer) order(verb, room string, n int64) {
	v.t.Helper()
	must(v.t, v.Send("order", func(order client.Fields) {
		order.SetText("verb", verb)
		order.SetText("room", room)
		order.SetInt("n", n)
	}))
}

// awaitPlay waits until each viewer of tally gets new events, and each player has had a new input applied.
func awaitPlay(viewers ...*viewer) {
	pulses, sent := make([]int64, len(viewers)), make([]int64, len(viewers))
	for i, v := range viewers {
		v.mu.Lock()
		pulses[i], sent[i] = v.seen.pulse, v.sent
		v.mu.Unlock()
	}
	for i, v := range viewers {
		v.t.Helper()
		v.await("play to go on", func(s seen) bool {
			return s.pulse > pulses[i]+1 && (s.input > sent[i] || s.welcome.Role == proto.RoleSpectator)
		})
	}
}

func (s *seen) fault(format string, args ...any) {
	fault := fmt.Sprintf("%s %d of room %s: ", s.welcome.Role, s.welcome.Player, s.welcome.Room) + fmt.Sprintf(format, args...)
	if len(s.faults) < 3 && !slices.Contains(s.faults, fault) {
		s.faults = append(s.faults, fault)
	}
}

func (s *seen) noteWelcome(w proto.Welcome) {
	switch before := s.welcome; {
	case w.Room != before.Room:
		*s = seen{faults: s.faults}
	case w.Player != before.Player || w.Team != before.Team:
		s.fault("came back as player %d of team %d", w.Player, w.Team)
	case w.Timeline != before.Timeline:
		s.fault("the timeline was broken")
	}
	s.welcome = w
}

func (s *seen) noteStatus(status client.Status) {
	// A spectator is not owed the events that pass while it has no socket.
	if status.State == client.Reconnecting && s.welcome.Role == proto.RoleSpectator {
		s.pulse = 0
	}
}

func (s *seen) noteSnapshot(snapshot *client.Snapshot) {
	if snapshot.Tick < s.tick {
		s.fault("tick %d followed tick %d", snapshot.Tick, s.tick)
	}
	s.tick = snapshot.Tick
	s.snapshots++
	if s.welcome.Game != tally {
		return
	}
	values := snapshot.Values()
	if steps := values.Int("steps"); steps != int64(s.tick) {
		s.fault("the state has had %d steps by tick %d", steps, s.tick)
	}
	s.players, s.joins, s.dropouts = 0, int(values.Int("joins")), int(values.Int("dropouts"))
	for row, seat := range snapshot.Rows("seats") {
		s.players++
		if row.Owner != s.welcome.Player {
			continue
		}
		s.input, s.transfers = seat.Int("last"), seat.Int("transfers")
		if seat.Int("repeated") > 0 {
			s.fault("an input was applied twice or out of order")
		}
		if failure := seat.Text("failure"); failure != "" {
			s.fault("a transfer failed: %s", failure)
		}
	}
}

func (s *seen) noteEvent(e client.Event) {
	if s.welcome.Game != tally {
		return
	}
	n := e.Int("n")
	if e.Name == "echo" {
		s.echoes = append(s.echoes, n)
		return
	}
	if s.pulse != 0 && n != s.pulse+1 {
		s.fault("pulse %d followed pulse %d", n, s.pulse)
	}
	s.pulse = n
}
