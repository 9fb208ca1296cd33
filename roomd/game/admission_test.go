package game_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

type knock struct {
	Portal bool
	Turn   int `net:"min=0,max=9"`
}

type inn struct{ Log []string }

var innGame = game.Define[inn, knock](game.Config{Name: "inn", TickRate: 10, Seats: 4, Teams: 2, IdleAfter: time.Second})

func (w *inn) Admit(r *game.Room, p game.Player) error {
	if r.Claims(p) == nil {
		return errors.New("members only, " + r.Name(p))
	}
	return nil
}

func (w *inn) Join(r *game.Room, p game.Player) { r.SetLocked(r.NumPlayers() == 2) }

func (w *inn) Apply(r *game.Room, c game.Cmd[knock]) {
	if p := c.Player; c.Input.Portal {
		r.Transfer(p, game.Destination{Key: "cellar", Options: map[string]any{"depth": 2}}, fmt.Sprintf("%d/%d %s %s", r.Team(p), r.Teams(), r.From(p), r.Payload(p)))
	}
}

func (w *inn) TransferFailed(r *game.Room, p game.Player, reason string) {
	w.Log = append(w.Log, fmt.Sprint(reason, " ", r.Transferring(p)))
	if reason != "full" {
		r.Transfer(p, game.Destination{}, nil)
	}
}

func (w *inn) Leave(r *game.Room, p game.Player) {
	w.Log = append(w.Log, fmt.Sprint("left ", r.Transferring(p)))
}

func member(t *testing.T, room *gametest.Room[inn, knock]) *gametest.Client[inn, knock] {
	c, err := room.Arrive(gametest.Arrival{Claims: map[string]int{}, Team: 2, From: "road", Payload: 7})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestRefusalsAndLocksSurviveAMove(t *testing.T) {
	room := gametest.New[inn, knock](t, innGame, gametest.Config{Twin: true})
	if _, err := room.Arrive(gametest.Arrival{Name: "Bo"}); err == nil || err.Error() != "members only, Bo" || len(room.World().Log) > 0 {
		t.Fatalf("a guest got %v, and the rules heard %q", err, room.World().Log)
	}
	member(t, room)
	member(t, room)
	room.Move()
	if _, err := room.Arrive(gametest.Arrival{Claims: 1}); !errors.Is(err, gametest.ErrLocked) {
		t.Fatalf("a locked room answered %v", err)
	}
}

func TestATransferStaysUntilItFailsOrThePlayerLeaves(t *testing.T) {
	room := gametest.New[inn, knock](t, innGame, gametest.Config{Twin: true})
	ann := member(t, room)
	room.Move()
	ann.Hold(knock{Portal: true})
	room.Step(3)
	room.Move()
	if to, payload, _ := ann.Transfer(); fmt.Sprintf("%v %s", to, payload) != `{ inn map[depth:2] cellar} "2/2 road 7"` {
		t.Fatalf("the transfer is to %v with %s", to, payload)
	}
	ann.FailTransfer("full")
	room.Step(3)
	ann.Leave()
	if log := fmt.Sprint(room.World().Log); log != "[full false left true]" {
		t.Fatalf("the rules heard %s", log)
	}
}

func TestAFailedTransferMayBeTriedAgainUnlessThePlayerIsLeaving(t *testing.T) {
	room := gametest.New[inn, knock](t, innGame, gametest.Config{Twin: true})
	ann := member(t, room)
	ann.Hold(knock{Portal: true})
	room.Step(3)
	ann.FailTransfer("locked")
	if _, _, again := ann.Transfer(); !again {
		t.Fatal("the second try was dropped")
	}
	ann.FailTransfer(engine.PlayerLeaves)
	ann.Leave()
	if log := fmt.Sprint(room.World().Log); log != "[locked false the player is leaving false left false]" {
		t.Fatalf("the rules heard %s", log)
	}
}

func TestOnlyAChangeOfInputKeepsAPlayerFromIdling(t *testing.T) {
	room := gametest.New[inn, knock](t, innGame, gametest.Config{})
	still, busy := member(t, room), member(t, room)
	still.Hold(knock{Turn: 1})
	for turn := range 4 {
		if still.Idle() != (turn == 3) || busy.Idle() {
			t.Fatalf("after %d ticks, idle is %v and %v", room.Tick(), still.Idle(), busy.Idle())
		}
		busy.Hold(knock{Turn: turn})
		room.Step(5)
		room.Move()
	}
}
