package chat

import (
	"errors"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

type (
	hall   = gametest.Room[World, struct{}]
	viewer = gametest.Client[World, struct{}]
)

func open(t *testing.T, options map[string]any) *hall {
	return gametest.New[World, struct{}](t, Game, gametest.Config{Twin: true, Options: options})
}

func watch(t *testing.T, room *hall, name string) *viewer {
	t.Helper()
	c, err := room.WatchAs(gametest.Arrival{Name: name, Session: name})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func hears(t *testing.T, c *viewer, want ...Said) {
	t.Helper()
	if got := gametest.Events[Said](c, "Said"); !slices.Equal(got, want) {
		t.Errorf("heard %v, want %v", got, want)
	}
}

func refused(t *testing.T, errs []error, want ...proto.Code) {
	t.Helper()
	var got []proto.Code
	for _, err := range errs {
		if refusal, ok := errors.AsType[*proto.Error](err); ok {
			got = append(got, refusal.Code)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the refusals are %v, want %v", errs, want)
	}
}

func TestPlayersAndSpectatorsHearEachOther(t *testing.T) {
	room := open(t, nil)
	ann, sam := room.Join("Ann"), watch(t, room, "Sam")
	ann.Command("Say", Line{"hello"})
	sam.Command("Say", Line{"go, Ann"})
	room.Step(2)
	for _, c := range []*viewer{ann, sam} {
		hears(t, c, Said{"Sam", "go, Ann", true}, Said{"Ann", "hello", false})
	}
	refused(t, sam.Undelivered())
}

func TestASpectatorCannotSendAnotherCommand(t *testing.T) {
	room := open(t, nil)
	sam := watch(t, room, "Sam")
	sam.Command("Moderate", Order{Name: "Ann"})
	refused(t, sam.Undelivered(), proto.CodeRefused)
}

func TestASpectatorHasFiveLinesAndThenOneASecond(t *testing.T) {
	room := open(t, nil)
	sam := watch(t, room, "Sam")
	for range 6 {
		sam.Command("Say", Line{"hi"})
	}
	refused(t, sam.Undelivered(), proto.CodeRateLimited)
	room.Step(10)
	sam.Command("Say", Line{"hi"})
	sam.Command("Say", Line{"hi"})
	refused(t, sam.Undelivered(), proto.CodeRateLimited)
	room.Step(1)
	hears(t, sam, slices.Repeat([]Said{{"Sam", "hi", true}}, 6)...)
}

func TestARoomTakesThirtyTwoLinesAndThenSixteenASecond(t *testing.T) {
	room := open(t, nil)
	ann := room.Join("Ann")
	for _, taken := range []int{32, 16} {
		var refusals []error
		for range taken + 1 {
			c := room.Watch()
			c.Command("Say", Line{"hi"})
			refusals = append(refusals, c.Undelivered()...)
		}
		refused(t, refusals, proto.CodeOverloaded)
		ann.Command("Say", Line{"players are not held up"})
		room.Step(10)
		if heard := gametest.Events[Said](ann, "Said"); len(heard) != taken+1 {
			t.Errorf("Ann heard %d lines, want %d", len(heard), taken+1)
		}
	}
}

func TestTheMutedAreNotHeardAndTheBannedAreSentAway(t *testing.T) {
	room := open(t, nil)
	ann, sam := room.Join("Ann"), watch(t, room, "Sam")
	sam.Command("Say", Line{"boo"})
	ann.Command("Moderate", Order{Name: "Sam"})
	room.Step(1)
	sam.Command("Say", Line{"boo!"})
	ann.Command("Moderate", Order{Name: "Sam", Ban: true})
	room.Step(1)
	sam.Command("Say", Line{"boo!!"})
	room.Step(1)
	hears(t, ann, Said{"Sam", "boo", true})
	if reason, _ := sam.Kicked(); reason != "the host has banned you" {
		t.Errorf("Sam was kicked for %q", reason)
	}
	room.Move()
	if _, err := room.WatchAs(gametest.Arrival{Session: "Sam"}); err == nil || err.Error() != "the host has banned you" {
		t.Errorf("coming back gave %v", err)
	}
	watch(t, room, "Sue")
}

func TestADelayedSpectatorIsHeardAtOnceAndHearsItLater(t *testing.T) {
	room := open(t, map[string]any{"spectator_delay": 2})
	ann, sam := room.Join("Ann"), watch(t, room, "Sam")
	room.Step(30)
	sam.Command("Say", Line{"hi"})
	room.Step(19)
	hears(t, ann, Said{"Sam", "hi", true})
	hears(t, sam)
	room.Step(2)
	hears(t, sam, Said{"Sam", "hi", true})
	refused(t, []error{sam.Follow(ann.Player())}, proto.CodeRefused)
}

func sees(t *testing.T, c *viewer, want ...*viewer) {
	t.Helper()
	guests := &c.World().Guests
	for _, other := range want {
		if g := guests.Of(other.Player()); g == nil || g.Purse != 0 {
			t.Errorf("player %d is seen as %v", other.Player(), g)
		}
	}
	if guests.Len() != len(want) {
		t.Errorf("%d guests are in view, want %d", guests.Len(), len(want))
	}
}

func TestAFollowerSeesAroundItsPlayerUntilThatOneLeaves(t *testing.T) {
	room := open(t, nil)
	ann, bob, sam := room.Join("Ann"), room.Join("Bob"), room.Watch()
	room.Step(1)
	sees(t, sam, ann, bob)
	ann.Command("Say", Line{"one"})
	refused(t, []error{sam.Follow(bob.Player())})
	room.Step(1)
	sees(t, sam, bob)
	room.Move()
	room.Step(1)
	sees(t, sam, bob)

	bob.Leave()
	ann.Command("Say", Line{"two"})
	room.Step(2)
	sees(t, sam, ann)
	hears(t, sam, Said{"Ann", "one", false}, Said{"Ann", "two", false})
	if sam.Following() != game.Nobody {
		t.Error("Sam still follows Bob")
	}
	refused(t, []error{sam.Follow(bob.Player())}, proto.CodeNotFound)
}

func TestTheLimitCountsFollowedPlayersAndNotFollowers(t *testing.T) {
	room := open(t, nil)
	ann, bob, cat := room.Join("Ann").Player(), room.Join("Bob").Player(), room.Join("Cat").Player()
	first := room.Watch()
	refused(t, []error{first.Follow(ann), room.Watch().Follow(bob), room.Watch().Follow(bob)})
	refused(t, []error{room.Watch().Follow(cat)}, proto.CodeOverloaded)
	refused(t, []error{first.Follow(cat)})
}

func TestARoomIsAskedAboutSixtyFourSpectatorsInATick(t *testing.T) {
	room := open(t, nil)
	for range 64 {
		room.Watch()
	}
	if _, err := room.WatchAs(gametest.Arrival{}); err == nil {
		t.Error("one more was let in")
	}
	room.Step(1)
	room.Watch()
}

func TestTypesAreCurrent(t *testing.T) { gametest.CheckTypes(t, Game, "web/types.gen.ts") }
