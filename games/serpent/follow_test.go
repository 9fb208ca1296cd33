package serpent

import (
	"fmt"
	"testing"

	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func TestAFollowerSeesWhatIsNearItsPlayerButNotThatOnesRank(t *testing.T) {
	r := gametest.New[world, input](t, Game, gametest.Config{Seed: 1})
	ann, sam := r.Join("Ann"), r.Watch()
	r.Step(2)
	people := &sam.World().People
	if people.Len() != 1 || ann.World().People.Len() != 0 {
		t.Fatalf("the spectator has %d people to follow, and the player %d", people.Len(), ann.World().People.Len())
	}
	for _, person := range people.All() {
		if err := sam.Follow(person.Player); err != nil {
			t.Fatal(err)
		}
	}
	r.Step(tickRate)
	own, seen := ann.World().Serpents.Of(ann.Player()), sam.World()
	if s := seen.Serpents.Of(ann.Player()); s == nil || s.X != own.X || s.Rank != 0 || own.Rank == 0 {
		t.Errorf("Ann sees herself as %+v, and her follower sees %+v", own, s)
	}
	if got, want := seen.Pellets.Len(), ann.World().Pellets.Len(); got < want*9/10 || got > want*11/10 {
		t.Errorf("the follower has %d pellets, and Ann %d", got, want)
	}
}

// BenchmarkFollowers times a tick of the largest world with 50 players. Each stream stands for
// one gateway's followers of one player, however many they are.
func BenchmarkFollowers(b *testing.B) {
	for _, c := range []struct{ views, streams int }{{0, 0}, {1, 1}, {1, 100}, {10, 10}, {10, 100}, {50, 50}, {50, 500}} {
		b.Run(fmt.Sprintf("views=%d/streams=%d", c.views, c.streams), func(b *testing.B) {
			l := startLargest(b, 1, maxSerpents)
			for i := range c.streams {
				if err := l.Watch().Follow(l.players[i%c.views].Player()); err != nil {
					b.Fatal(err)
				}
			}
			for range 2 * tickRate {
				l.tick()
			}
			for b.Loop() {
				l.tick()
			}
		})
	}
}
