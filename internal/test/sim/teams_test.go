package sim_test

import (
	"cmp"
	"sync"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/proto"
)

// visitor is a viewer of a room of the teams game.
type visitor struct {
	*client.Room
	f *fleet

	mu   sync.Mutex
	seen visit
}

// visit is what a visitor has seen of its present room, and of its own row there.
type visit struct {
	room                           string
	player                         proto.PlayerID
	players, joins, sentOn, last   int64
	from, payload, claims, failure string
	team                           int64
	// Since the join:
	rooms       []string
	disconnects int
}

func (f *fleet) visit(config client.Config) *visitor {
	f.t.Helper()
	v := &visitor{f: f}
	note := func(change func(*visit)) {
		v.mu.Lock()
		defer v.mu.Unlock()
		change(&v.seen)
	}
	config.OnWelcome = func(w proto.Welcome) {
		note(func(s *visit) {
			if w.Room != s.room {
				s.rooms = append(s.rooms, w.Room)
			}
			*s = visit{room: w.Room, player: w.Player, rooms: s.rooms, disconnects: s.disconnects}
		})
	}
	config.OnStatus = func(status client.Status) {
		if status.State == client.Reconnecting {
			note(func(s *visit) { s.disconnects++ })
		}
	}
	config.OnSnapshot = func(snapshot *client.Snapshot) {
		note(func(s *visit) {
			s.players, s.joins, s.sentOn = 0, snapshot.Values().Int("joins"), snapshot.Values().Int("sentOn")
			for row, g := range snapshot.Rows("members") {
				if s.players++; row.Owner == s.player {
					s.from, s.payload, s.claims, s.failure = g.Text("from"), g.Text("payload"), g.Text("claims"), g.Text("failure")
					s.team, s.last = g.Int("team"), g.Int("last")
				}
			}
		})
	}
	if config.URLs == nil {
		config.URLs = f.URLs()
	}
	config.Game, config.HTTPClient = testgame.TeamsName, cmp.Or(config.HTTPClient, f.HTTP)
	var err error
	v.Room, err = client.Join(f.Patient(), config)
	must(f.t, err)
	f.t.Cleanup(v.Close)
	v.until("the first snapshot", func(s visit) bool { return s.joins > 0 })
	return v
}

func (v *visitor) until(what string, done func(visit) bool) (s visit) {
	v.f.t.Helper()
	v.f.Eventually(what, func() bool {
		if status := v.Status(); status.State == client.Closed {
			v.f.t.Fatalf("closed with %v while waiting for %s", status.Err, what)
		}
		v.mu.Lock()
		defer v.mu.Unlock()
		s = v.seen
		return done(s)
	})
	return s
}

func (v *visitor) order(verb, noun string) {
	must(v.f.t, v.Send("order", func(f client.Fields) {
		f.SetText("verb", verb)
		f.SetText("noun", noun)
	}))
}

// plays waits until the room has applied an input n.
func (v *visitor) plays(n int64) visit {
	v.f.t.Helper()
	return v.until("an input to count", func(s visit) bool {
		v.mu.Unlock()
		defer v.mu.Lock()
		v.Input(func(in client.Fields) { in.SetInt("n", n) })
		return s.last == n
	})
}

func (v *visitor) closes(code proto.Code) {
	v.f.t.Helper()
	v.f.Eventually("a close", func() bool { return v.Status().State == client.Closed })
	v.f.Refused(v.Status().Err, code)
}

// create makes a room of the teams game, and visits it as its first player.
func (f *fleet) create(options string, private bool) (*visitor, proto.Reservation) {
	f.t.Helper()
	token := f.Session()
	made, err := f.API().CreateRoom(f.Patient(), token, proto.RoomRequest{Game: testgame.TeamsName, Options: []byte(options), Private: private})
	must(f.t, err)
	return f.visit(client.Config{Token: token, Room: made.Room}), made
}
