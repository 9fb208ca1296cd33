package homestead

import (
	"slices"
	"testing"

	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func TestASettlerDigsAndSells(t *testing.T) {
	room := gametest.New[World, Input](t, Game, gametest.Config{Twin: true})
	ann, bob := room.Join("Ann"), room.Join("Bob")
	*room.World().Ground.At(513, 512) = Tree
	ann.Command("Dig", Cell{X: 513, Y: 512})
	receipt, err := gametest.Request[Receipt](ann, "Sell", Order{Slots: []int{0}})
	if err != nil || receipt.Paid != 5 || !slices.Equal(receipt.Sold, []Stack{{Wood, 1}}) {
		t.Fatalf("the receipt is %+v, %v", receipt, err)
	}
	if _, err := gametest.Request[Receipt](ann, "Sell", Order{Slots: []int{0}}); err == nil || err.Error() != "You have nothing to sell." {
		t.Errorf("an empty slot sells with %v", err)
	}
	mine, theirs := ann.World(), bob.World()
	if mine.Settlers.Of(ann.Player()).Gold != 5 || theirs.Settlers.Of(ann.Player()).Gold != 0 ||
		*theirs.Ground.At(513, 512) != Grass || theirs.News[0].Text != "Ann\nearned 5 gold" {
		t.Errorf("Ann sees %+v, and Bob %+v with %v", mine.Settlers.Of(ann.Player()), theirs.Settlers.Of(ann.Player()), theirs.News)
	}
}

func TestTypesAreCurrent(t *testing.T) { gametest.CheckTypes(t, Game, "web/types.gen.ts") }
