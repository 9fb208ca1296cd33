package room_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
)

func ids[T any](table *game.Table[T], keep func(game.ID, *T) bool) (all []game.ID) {
	for id, row := range table.All() {
		if keep == nil || keep(id, row) {
			all = append(all, id)
		}
	}
	return all
}

// expectView compares what a peer decoded with the rules' view, worked out slowly.
// It returns the crumbs in view, which decide the next tick's hysteresis.
func expectView(t *testing.T, r *arenaRig, p *arenaPeer, held []game.ID) []game.ID {
	t.Helper()
	live, got := r.world(), p.world()
	me := live.Bodies.Of(p.player)
	crumbs := ids(&live.Crumbs, func(id game.ID, c *crumb) bool {
		if me == nil {
			return true
		}
		d := math.Hypot(float64(c.X)-me.X, float64(c.Y)-me.Y)
		return d <= sight || d <= sight*1.125 && slices.Contains(held, id)
	})
	bodies := ids(&live.Bodies, func(id game.ID, b *body) bool { return b == me || visible(p.player, id, r.Tick()) })
	cards := ids(&live.Cards, func(id game.ID, _ *card) bool { return live.Cards.Owner(id) == p.player })
	have := fmt.Sprint(got.Clock, got.Phase, ids(&got.Bodies, nil), ids(&got.Crumbs, nil), ids(&got.Cards, nil))
	if want := fmt.Sprint(live.Clock, live.Phase, bodies, crumbs, cards); have != want {
		t.Fatalf("tick %d, player %d:\n got %s\nwant %s", r.Tick(), p.player, have, want)
	}
	for id, b := range got.Bodies.All() {
		want, secret := live.Bodies.Get(id), 0
		if want == me {
			secret = want.Secret
		}
		same := b.X == want.X && b.Y == want.Y && b.Name == want.Name && b.Secret == secret && b.Hits == 0 &&
			got.Bodies.Owner(id) == live.Bodies.Owner(id) && b.Tail.Len() == want.Tail.Len()
		for i := 0; same && i < b.Tail.Len(); i++ {
			same = math.Abs(b.Tail.At(i).X-want.Tail.At(i).X) <= 0.25 && math.Abs(b.Tail.At(i).Y-want.Tail.At(i).Y) <= 0.25
		}
		if !same {
			t.Fatalf("tick %d, player %d, body %d:\n got %+v\nlive %+v", r.Tick(), p.player, id, b, want)
		}
	}
	return crumbs
}

func TestViewersWhoJoinAtRandomDecodeExactlyTheirView(t *testing.T) {
	r, random := newArena(t, ""), rand.New(rand.NewPCG(1, 1))
	held := map[*arenaPeer][]game.ID{}
	for range 600 {
		if random.IntN(100) == 0 {
			r.watch()
		}
		wander(r, random)
		for _, p := range r.peers {
			if !p.gone {
				held[p] = expectView(t, r, p, held[p])
			}
		}
	}
	if len(r.peers) < 15 || len(r.warnings) > 1 || !strings.HasPrefix(r.warnings[0], "body.Vel") { // which is too long on purpose
		t.Errorf("%d viewers took part, with warnings %q", len(r.peers), r.warnings)
	}
}

// vault has one of everything that is kept from other viewers, all drawn from Salt.
type vault struct {
	Salt   int
	Spies  game.Table[spy]  `net:"cap=8"`
	Ghosts game.Table[spy]  `net:"cap=64"`
	Cards  game.Table[card] `net:"cap=64,private"`
}

type spy struct {
	X      float64 `net:"min=0,max=1000,step=0.5"`
	Aim    float64 `net:"min=0,max=1000,step=0.5,owner"`
	Letter string  `net:"owner"`
}

func (w *vault) Join(_ *game.Room, p game.Player) { w.Spies.Add(p, spy{}) }

func (w *vault) Step(r *game.Room) {
	secret := rand.New(rand.NewPCG(uint64(w.Salt), uint64(r.Tick())))
	for _, s := range w.Spies.All() {
		s.X = float64(r.Tick())
	}
	holder := w.Spies.Of(1)
	holder.Aim, holder.Letter = secret.Float64()*1000, fmt.Sprint(secret.IntN(1<<secret.IntN(30)))
	if secret.IntN(3) == 0 {
		w.Ghosts.Add(1, spy{X: secret.Float64() * 1000})
		w.Cards.Add(1, card{uint8(1 + secret.IntN(13))})
	}
}

func (w *vault) View(v *game.View) { w.Ghosts.ShowIf(v, func(game.ID, *spy) bool { return false }) }

func TestSecretsDoNotChangeOneBitOfAnotherViewersBytes(t *testing.T) {
	def := game.Define[vault, struct{}](game.Config{Name: "vault", TickRate: 30, Seats: 2})
	var sent [2][3][]byte
	for salt := range sent {
		r := newRig[vault, struct{}](t, def, "")
		r.world().Salt = salt
		r.join("holder")
		r.join("other")
		r.watch()
		r.tick(25)
		for _, p := range r.peers {
			r.Resync(p.id)
		}
		r.tick(25)
		for i, p := range r.peers {
			sent[salt][i] = bytes.Join(p.frames, nil)
		}
	}
	if bytes.Equal(sent[0][0], sent[1][0]) {
		t.Error("the secrets did not reach their owner")
	}
	if !bytes.Equal(sent[0][1], sent[1][1]) || !bytes.Equal(sent[0][2], sent[1][2]) {
		t.Error("another viewer's bytes depend on the secrets")
	}
}

// meadow is a still world. Players stand in one corner, and spectators look from the other.
type meadow struct {
	Walkers game.Table[crumb] `net:"cap=4,pos=X:Y"`
	Crumbs  game.Table[crumb] `net:"cap=1000,pos=X:Y,still"`
}

func (w *meadow) Init(r *game.Room) {
	for range w.Crumbs.Cap() {
		w.Crumbs.Add(game.Nobody, crumb{float32(r.Rand().IntN(1024)), float32(r.Rand().IntN(1024))})
	}
}

func (w *meadow) Join(_ *game.Room, p game.Player) { w.Walkers.Add(p, crumb{1000, 1000}) }

func (w *meadow) View(v *game.View) {
	if v.Player() == game.Nobody {
		w.Crumbs.ShowNear(v, 0, 0, 2000)
	}
}

func TestNothingIsSentWhileNothingChanges(t *testing.T) {
	r := newRig[meadow, struct{}](t, game.Define[meadow, struct{}](game.Config{Name: "meadow", TickRate: 30, Seats: 4}), "")
	player, watcher := r.join("a"), r.watch()
	r.tick(5)
	before := player.bytes + watcher.bytes
	r.AppendJournal(nil)
	r.tick(300)
	if sent, journal := player.bytes+watcher.bytes-before, len(r.AppendJournal(nil)); sent > 0 || journal > 2*300+20 {
		t.Errorf("300 idle ticks sent %d bytes and journaled %d", sent, journal)
	}
	r.world().Walkers.Of(player.player).X = 5
	r.tick(1)
	if x := watcher.world().Walkers.Of(player.player).X; x != 5 {
		t.Errorf("after the rest the spectator sees x = %v, want 5", x)
	}
}

func TestUnderABudgetOwnStateComesAtOnceAndTheRestNearestFirst(t *testing.T) {
	def := game.Define[meadow, struct{}](game.Config{Name: "meadow", TickRate: 30, Seats: 4, SnapshotBudget: 200})
	for _, corner := range []float64{1000, 0} {
		r := newRig[meadow, struct{}](t, def, "")
		p, own := r.watch(), 0
		if corner > 0 {
			p, own = r.join("a"), 1
		}
		for r.tick(1); p.world().Crumbs.Len() < 1000; r.tick(1) {
			seen, furthest, nearestMissing := p.world(), 0.0, math.Inf(1)
			for id, c := range r.world().Crumbs.All() {
				if d := math.Hypot(float64(c.X)-corner, float64(c.Y)-corner); seen.Crumbs.Get(id) != nil {
					furthest = max(furthest, d)
				} else {
					nearestMissing = min(nearestMissing, d)
				}
			}
			if size := len(p.frames[len(p.frames)-1]); size > 200 || furthest > nearestMissing+0.01 || seen.Walkers.Len() != own || r.Tick() > 100 {
				t.Fatalf("tick %d: %d bytes, %d own rows, a crumb at %.0f before one at %.0f", r.Tick(), size, seen.Walkers.Len(), furthest, nearestMissing)
			}
		}
		if r.Tick() < 10 {
			t.Errorf("1,000 crumbs came in %d snapshots", r.Tick())
		}
	}
}

func TestRepeatedKeyframeRequestsAreCoalescedAndTheLastIsGranted(t *testing.T) {
	r := newArena(t, "")
	pest, watcher, neighbour := r.join("pest"), r.watch(), r.join("neighbour")
	for range 90 {
		for range 100 {
			r.Resync(pest.id)
			r.Resync(watcher.id)
		}
		r.tick(1)
	}
	if most := 3*5 + 1; pest.keyframes > most || watcher.keyframes > most || neighbour.keyframes != 1 {
		t.Errorf("in 3 s: %d, %d and %d keyframes", pest.keyframes, watcher.keyframes, neighbour.keyframes)
	}
	before := pest.keyframes
	r.Resync(pest.id)
	r.tick(30)
	if pest.keyframes != before+1 {
		t.Errorf("a last request got %d keyframes", pest.keyframes-before)
	}
}

func TestPartBytesAddUpToWhatViewersWereSent(t *testing.T) {
	for _, options := range []string{"", `{"spectator_delay":1}`} {
		r := newArena(t, options)
		player, watcher := r.join("a"), r.watch()
		parts, total := map[string]int{}, 0
		for range 100 {
			r.tick(1)
			for i, name := range r.game.Parts() {
				parts[name] += r.report.PartBytes[i]
				total += r.report.PartBytes[i]
			}
		}
		// Parts are counted in bits, and what is left of a byte passes to the next count.
		if sent := player.bytes + watcher.bytes; math.Abs(float64(total-sent)) > 0.02*float64(sent) || parts["bodies"] <= parts["cards"] || parts["wind"] == 0 {
			t.Errorf("options %s: %d bytes were sent, and counted as %v", options, sent, parts)
		}
	}
}
