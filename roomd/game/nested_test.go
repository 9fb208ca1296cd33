package game_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

type (
	goods uint8
	stack struct {
		Kind  goods `net:"enum=none|wood|stone"`
		Count int   `net:"min=0,max=99"`
	}
	gun struct {
		Model  uint8 `net:"send"`
		Ammo   int   `net:"min=0,max=30,owner"`
		Serial int
	}
	frame struct {
		Pos    point       `net:"predict"`
		Joints [2]game.Vec `net:"length=10,step=0.5"`
	}
	settler struct {
		Frame frame     `net:"send"`
		Gun   gun       `net:"send"`
		Bag   [20]stack `net:"owner"`
		Route []point   `net:"cap=8"`
	}
	offer struct {
		Stacks []stack `net:"cap=4"`
		Note   string  `net:"len=32,lines"`
		Title  string
		Until  int64
		Secret int `net:"unsent"`
	}
	orders struct {
		Keys  [3]bool
		Stick struct {
			Tilt float64 `net:"min=0,max=1,step=0.5,hold"`
			Tap  bool
		}
	}
	camp struct {
		Heroes  game.Table[settler] `net:"cap=4,pos=Frame.Pos.X:Frame.Pos.Y,rewind"`
		Ground  game.Grid[goods]    `net:"size=4x4,enum=none|wood|stone"`
		Fog     game.Grid[bool]     `net:"size=4x4"`
		Height  game.Grid[int16]    `net:"size=4x4"`
		Board   [2][3]int8          `net:"min=-1,max=1"`
		Chat    [][]string          `net:"cap=3:2,len=8"`
		Phases  []goods             `net:"cap=2,enum=none|wood|stone"`
		Started int64               `net:"send"`
		Seed    uint64              `net:"bigint"`
		Gold    int                 `net:"min=0,max=1e12"`
		Small   int64               `net:"min=0,max=9"`
		Offer   game.Command[offer]
		Offered game.Event[offer]
		Buy     game.Request[stack, offer]
		Roll    game.Request[none, int]
		Kept    []offer `net:"unsent"`
		Last    orders  `net:"unsent"`
	}
)

func (w *camp) Join(_ *game.Room, p game.Player) { w.Heroes.Add(p, settler{}) }

func (w *camp) Apply(_ *game.Room, c game.Cmd[orders]) { w.Last = c.Input }

func (w *camp) Step(*game.Room) {
	for _, o := range w.Offer.All() {
		w.Kept = append(w.Kept, o)
		w.Offered.Broadcast(o)
	}
}

var campGame = game.Define[camp, orders](plain)

func openCamp(t *testing.T) (room *gametest.Room[camp, orders], ann, bob *gametest.Client[camp, orders]) {
	room = gametest.New[camp, orders](t, campGame, gametest.Config{Twin: true})
	return room, room.Join("Ann"), room.Join("Bob")
}

func TestTypeScriptHasTheNestedShapes(t *testing.T) {
	gametest.CheckTypes(t, campGame, "testdata/camp.ts.golden")
}

func TestViewersGetWhatIsTaggedWithinStructsAndListsAndNothingElse(t *testing.T) {
	room, ann, bob := openCamp(t)
	random := rand.New(rand.NewPCG(1, 2))
	for tick := range 200 {
		h := room.World().Heroes.Of(ann.Player())
		h.Frame.Pos.X, h.Frame.Joints[1].Y = float64(tick), float64(random.IntN(10))
		h.Gun = gun{Model: uint8(tick), Ammo: tick % 30, Serial: 7}
		h.Bag[random.IntN(20)] = stack{goods(random.IntN(3)), random.IntN(99)}
		if h.Route = append(h.Route, point{X: float64(tick)}); len(h.Route) > random.IntN(9) {
			h.Route = slices.Delete(h.Route, 0, 1+random.IntN(len(h.Route)))
		}
		if tick%50 == 49 {
			room.Move()
		}
		room.Step(1)
		want := *room.World().Heroes.Of(ann.Player())
		if want.Gun.Serial = 0; len(want.Route) == 0 {
			want.Route = nil
		}
		if got := *ann.World().Heroes.Of(ann.Player()); !reflect.DeepEqual(got, want) {
			t.Fatalf("at tick %d Ann has\n%+v, want\n%+v", tick, got, want)
		}
		want.Gun.Ammo, want.Bag = 0, [20]stack{}
		if got := *bob.World().Heroes.Of(ann.Player()); !reflect.DeepEqual(got, want) {
			t.Fatalf("at tick %d Bob has\n%+v, want\n%+v", tick, got, want)
		}
	}
}

func TestOneSlotOfABagCostsItsOwnerAFewBytesAndOthersNone(t *testing.T) {
	room, ann, bob := openCamp(t)
	bag := &room.World().Heroes.Of(ann.Player()).Bag
	for i := range bag {
		bag[i] = stack{1, i + 1}
	}
	room.Step(5)
	_, annBefore := ann.Received()
	_, bobBefore := bob.Received()
	bag[13].Count++
	room.Step(1)
	_, annAfter := ann.Received()
	if _, bobAfter := bob.Received(); annAfter-annBefore > 8 || bobAfter != bobBefore {
		t.Errorf("Ann gets %d bytes, and Bob %d", annAfter-annBefore, bobAfter-bobBefore)
	}
}

func TestWideIntegersAndListsOfListsArriveWhole(t *testing.T) {
	room, ann, _ := openCamp(t)
	w := room.World()
	w.Started, w.Seed, w.Gold = 1798675200123, math.MaxUint64-1, 5e11
	w.Board[1][2], w.Chat, w.Phases = -1, [][]string{{"Ann", "hi"}, nil, {"Bob"}}, []goods{2, 0}
	room.Step(1)
	if got := ann.World(); got.Started != w.Started || got.Seed != w.Seed || got.Gold != w.Gold || got.Board != w.Board ||
		!reflect.DeepEqual(got.Chat, w.Chat) || !slices.Equal(got.Phases, w.Phases) || len(room.Warnings()) > 0 {
		t.Errorf("Ann has %d, %d, %d, %v, %q and %v; warnings: %q", got.Started, got.Seed, got.Gold, got.Board, got.Chat, got.Phases, room.Warnings())
	}
}

func TestWhatDoesNotFitItsTagIsExplainedOnce(t *testing.T) {
	room, ann, _ := openCamp(t)
	w := room.World()
	w.Started, w.Gold, w.Phases, *w.Ground.At(1, 2) = 1<<62+1, 2e12, []goods{1, 2, 1}, 9
	room.Step(3)
	if got := ann.World(); got.Started != 1<<62+1 || got.Gold != 1e12 || !slices.Equal(got.Phases, []goods{1, 2}) || *got.Ground.At(1, 2) != 2 {
		t.Errorf("Ann has %d, %d, %v and %d", got.Started, got.Gold, got.Phases, *got.Ground.At(1, 2))
	}
	if got := room.Warnings(); !slices.Equal(got, []string{
		"camp.Phases has 3 elements, so viewers get only the first cap=2",
		"camp.Started is beyond ±2^53, so a page gets the nearest number: tag it bigint for the exact one",
		"camp.Gold is outside its tag's range of 0 to 1000000000000, so viewers get 1000000000000",
		"camp.Ground is 9 at (1, 2), outside its tag's range of 0 to 2, so viewers get the nearest within it",
	}) {
		t.Errorf("%q", got)
	}
}

func TestACommandsListIsTheRulesToKeepAndItsTextKeepsOrSpacesItsBreaks(t *testing.T) {
	room, ann, bob := openCamp(t)
	ann.Command("Offer", offer{[]stack{{1, 500}, {2, 3}}, "meet at 5\r\n30 gold", "meet at 5\n30 gold", -1 << 40, 42})
	ann.Command("Offer", offer{Stacks: []stack{{2, 9}}})
	room.Step(3)
	want := []offer{{[]stack{{1, 99}, {2, 3}}, "meet at 5\n30 gold", "meet at 5 30 gold", -1 << 40, 0}, {Stacks: []stack{{2, 9}}}}
	if got := gametest.Events[offer](bob, "Offered"); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(room.World().Kept, want) {
		t.Errorf("Bob has %+v, and the rules kept %+v", got, room.World().Kept)
	}
}

func TestAFillerHoldsWhatIsTaggedWithinAnInput(t *testing.T) {
	room, ann, bob := openCamp(t)
	bob.Leave()
	sent := orders{Keys: [3]bool{2: true}}
	sent.Stick.Tilt, sent.Stick.Tap = 0.5, true
	ann.Send(sent)
	if room.Step(1); room.World().Last != sent {
		t.Errorf("Apply got %+v", room.World().Last)
	}
	var held orders
	held.Stick.Tilt = 0.5
	if room.Step(5); room.World().Last != held {
		t.Errorf("a filler is %+v", room.World().Last)
	}
}

func TestNestedFieldsPlaceARowAreRoundedAndRewind(t *testing.T) {
	room, ann, _ := openCamp(t)
	heroes := &room.World().Heroes
	h, id := heroes.Of(ann.Player()), heroes.IDOf(ann.Player())
	h.Route = []point{{X: 1}}
	room.Step(1)
	h.Frame.Pos.X, h.Frame.Joints[1].Y, h.Route[0].X = 100.1, 4.1, 9
	room.Step(1)
	if h.Frame.Pos.X != 100 || h.Frame.Joints[1].Y != 4.1 {
		t.Errorf("only what is predicted is rounded, and the frame is %+v", h.Frame)
	}
	if near := slices.Collect(maps.Keys(maps.Collect(heroes.Near(100, 0, 1)))); !slices.Equal(near, []game.ID{id}) {
		t.Errorf("rows %v are near", near)
	}
	if then, _ := heroes.At(1.5).Get(id); then.Frame.Pos.X != 50 || then.Frame.Joints[1].Y != 2 || h.Route[0].X != 9 {
		t.Errorf("half a tick ago the frame was %+v, and the live slice is now %v", then.Frame, h.Route)
	}
}

func TestTagsWithinAnUntaggedFieldStayUnsentAndAreNoted(t *testing.T) {
	type player struct {
		Secret stack
		Said   stack `net:"unsent"`
		Worn   struct {
			Level int `net:"send"`
			Spare [2]stack
		} `net:"send"`
	}
	type table struct {
		Deck    []stack
		Prices  map[int]stack
		Wind    game.Vec
		Cache   []stack            `net:"derived"`
		Players game.Table[player] `net:"cap=1"`
	}
	g := engine.GameOf(game.Define[table, none](plain))
	want := []string{
		`table.Deck is saved but not sent, though fields of game_test.stack have net tags: tag it net:"cap=20" to send them, or net:"unsent" to say that this is meant`,
		`table.Prices is saved but not sent, though fields of game_test.stack have net tags: a map is never sent, so tag it net:"unsent" to say that this is meant`,
		`player.Secret is saved but not sent, though fields of game_test.stack have net tags: tag it net:"send" to send them, or net:"unsent" to say that this is meant`,
		`struct.Spare is saved but not sent, though fields of game_test.stack have net tags: tag it net:"send" to send them, or net:"unsent" to say that this is meant`,
	}
	if !slices.Equal(g.Notes(), want) || strings.Contains(string(g.Schema()), "count") {
		t.Errorf("the notes are\n%s\nand the schema is %s", strings.Join(g.Notes(), "\n"), g.Schema())
	}
	if notes := engine.GameOf(campGame).Notes(); len(notes) > 0 {
		t.Errorf("%q", notes)
	}
}

func TestAWarmTickWithNestedShapesAllocatesNothing(t *testing.T) {
	room := gametest.New[camp, orders](t, campGame, gametest.Config{CountOnly: true})
	ann := room.Join("Ann")
	h := room.World().Heroes.Of(ann.Player())
	h.Route = make([]point, 8)
	ann.Hold(orders{})
	tick := func() {
		h.Bag[3].Count, h.Route[2].X = int(room.Tick()%50), float64(room.Tick()%50)
		*room.World().Height.At(1, 1) = int16(room.Tick())
		room.Step(1)
	}
	for range 50 {
		tick()
	}
	if n := testing.AllocsPerRun(50, tick); n > 0 {
		t.Errorf("a tick allocates %v times", n)
	}
}
