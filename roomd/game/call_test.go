package game_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func neverRun(context.Context, string, string) (int, error) { panic("a test ran the real backend") }

var (
	loadLevel  = game.NewCall("level", neverRun)
	postResult = game.NewCall("result", neverRun)
	guildGame  = game.Define[guild, struct{}](game.Config{Name: "guild", TickRate: 10, Seats: 4, Calls: []game.AnyCall{loadLevel, postResult}})
)

type hero struct{ Level, Answers int }

type guild struct {
	Heroes  game.Table[hero] `net:"cap=4"`
	Failure string
	Over    bool
	// Step starts Flood calls with this request.
	Request        string
	Flood, Started int
}

func (w *guild) Join(r *game.Room, p game.Player) {
	w.Heroes.Add(p, hero{})
	loadLevel.Start(r, p, r.Session(p))
}

func (w *guild) Step(r *game.Room) {
	for answer := range loadLevel.Answers(r) {
		if answer.Err != nil {
			w.Failure = answer.Request + ": " + answer.Err.Error()
		} else if h := w.Heroes.Of(answer.Player); h != nil {
			h.Level, h.Answers = answer.Value, h.Answers+1
		}
	}
	for ; w.Flood > 0; w.Flood-- {
		if postResult.Start(r, game.Nobody, w.Request) {
			w.Started++
		}
	}
	if w.Over {
		postResult.Start(r, game.Nobody, "over")
		r.End(nil)
	}
}

func TestACallStaysOpenAcrossAMoveAndIsAnsweredOnce(t *testing.T) {
	room := gametest.New[guild, struct{}](t, guildGame, gametest.Config{Twin: true})
	ann := room.Join("Ann")
	room.Step(3)
	room.Move()
	gametest.Fake(room, loadLevel, func(session string) (int, error) { return len(session), nil })
	room.Step(3)
	if got := *room.World().Heroes.Of(ann.Player()); got != (hero{Level: len("session-0"), Answers: 1}) {
		t.Errorf("Ann is %+v", got)
	}
}

func TestAFailedCallBringsItsRequestAndError(t *testing.T) {
	room := gametest.New[guild, struct{}](t, guildGame, gametest.Config{Twin: true})
	gametest.Fake(room, loadLevel, func(string) (int, error) { return 0, errors.New("no such account") })
	room.Join("Ann")
	room.Step(1)
	if got := room.World().Failure; got != "session-0: no such account" {
		t.Errorf("the rules heard %q", got)
	}
}

func TestTheLastTicksCallIsMadeOnce(t *testing.T) {
	room := gametest.New[guild, struct{}](t, guildGame, gametest.Config{})
	var posted []string
	gametest.Fake(room, postResult, func(result string) (int, error) { posted = append(posted, result); return 0, nil })
	room.World().Over = true
	room.Step(3)
	if !slices.Equal(posted, []string{"over"}) {
		t.Errorf("posted %q", posted)
	}
}

func TestCallsPastALimitDoNotStartAndAreExplained(t *testing.T) {
	for size, want := range map[int]int{1: 2048, 60_000: 69, 70_000: 0} {
		room := gametest.New[guild, struct{}](t, guildGame, gametest.Config{})
		room.World().Request, room.World().Flood = strings.Repeat("x", size), want+2
		room.Step(1)
		if got, warnings := room.World().Started, room.Warnings(); got != want || len(warnings) != 1 || !strings.Contains(warnings[0], `"result"`) {
			t.Errorf("%d calls of %d bytes started, not %d, with the warnings %q", got, size, want, warnings)
		}
	}
}
