package game_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

type cheer struct {
	Loud bool
}

type playbook struct {
	Play int `net:"min=0,max=9"`
}

type stadium struct {
	Cheer game.Command[cheer]  `net:"spectators"`
	Books game.Table[playbook] `net:"cap=4,private"`

	Notes  []string
	Kept   game.Player
	Asked  int
	Fluked int
}

func (w *stadium) Join(_ *game.Room, p game.Player) { w.Books.Add(p, playbook{7}) }

func (w *stadium) AdmitSpectator(r *game.Room, s game.Spectator) error {
	w.Asked++
	w.Fluked = r.Rand().IntN(1000)
	if s.Subject == "" {
		return errors.New("sign in to watch")
	}
	return nil
}

func (w *stadium) Step(r *game.Room) {
	for p := range w.Cheer.All() {
		w.Notes = append(w.Notes, fmt.Sprintf("%s %s %s %s seated=%v kept=%q", r.Name(p), r.Session(p), r.Subject(p), r.Claims(p), r.Connected(p), r.Name(w.Kept)))
		w.Kept = p
	}
}

func openStadium(t *testing.T, maxFollowed int) (*gametest.Room[stadium, struct{}], *gametest.Client[stadium, struct{}]) {
	def := game.Define[stadium, struct{}](game.Config{Name: "stadium", TickRate: 10, Seats: 2, MaxFollowed: maxFollowed})
	room := gametest.New[stadium, struct{}](t, def, gametest.Config{Twin: true})
	sam, err := room.WatchAs(gametest.Arrival{Name: "Sam", Session: "s1", Claims: map[string]string{"sub": "u7"}})
	if err != nil {
		t.Fatal(err)
	}
	return room, sam
}

// The twin replays each tick, and each AdmitSpectator, from the journal.
func TestTheRulesKnowASpectatorOnlyInTheTickOfItsCommand(t *testing.T) {
	room, sam := openStadium(t, 0)
	for range 2 {
		sam.Command("Cheer", cheer{})
		room.Step(1)
	}
	const note = `Sam s1 u7 {"sub":"u7"} seated=false kept=""`
	if notes := room.World().Notes; len(notes) != 2 || notes[0] != note || notes[1] != note {
		t.Errorf("the rules noted %q", notes)
	}
	if _, err := room.WatchAs(gametest.Arrival{}); err == nil || err.Error() != "sign in to watch" || room.World().Asked != 2 {
		t.Errorf("a guest got %v, after %d questions", err, room.World().Asked)
	}
}

func TestAFollowerGetsNoPrivateRow(t *testing.T) {
	room, sam := openStadium(t, 1)
	ann := room.Join("Ann")
	if err := sam.Follow(ann.Player()); err != nil {
		t.Fatal(err)
	}
	room.Step(2)
	if own, seen := ann.World().Books.Len(), sam.World().Books.Len(); own != 1 || seen != 0 || sam.Tick() == 0 {
		t.Errorf("Ann has %d books, and her follower %d at tick %d", own, seen, sam.Tick())
	}
}

func TestNobodyCanFollowUnlessTheGameSaysSo(t *testing.T) {
	room, sam := openStadium(t, 0)
	if err := sam.Follow(room.Join("Ann").Player()); err == nil {
		t.Error("Sam follows Ann")
	}
}

type olderHook struct{}

func (*olderHook) AdmitSpectator(*game.Room, string) error { return errors.New("never called") }

type misnamedHook struct{}

func (*misnamedHook) AdmitWatcher(*game.Room, game.Spectator) error { return nil }

func TestAdmitSpectatorIsKnownByItsSignature(t *testing.T) {
	config := game.Config{Name: "x", TickRate: 10, Seats: 1}
	gametest.New[olderHook, struct{}](t, game.Define[olderHook, struct{}](config), gametest.Config{}).Watch()

	type openEvent struct {
		Cheer game.Event[cheer] `net:"spectators"`
	}
	type openRequest struct {
		Cheer game.Request[cheer, bool] `net:"spectators"`
	}
	tooMany := config
	tooMany.MaxFollowed = 257
	for _, c := range []struct {
		want   string
		define func()
	}{
		{"must be named AdmitSpectator", func() { game.Define[misnamedHook, struct{}](config) }},
		{"only a Command can be opened", func() { game.Define[openEvent, struct{}](config) }},
		{"only a Command can be opened", func() { game.Define[openRequest, struct{}](config) }},
		{"MaxFollowed must be from 0 to 256", func() { game.Define[olderHook, struct{}](tooMany) }},
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, c.want) {
					t.Errorf("Define said %q, want %q", got, c.want)
				}
			}()
			c.define()
		}()
	}
}
