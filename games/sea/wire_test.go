package sea

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

// posed has the game's wire and no rules, so a test can send any state as it stands.
type posed struct{ world }

func (*posed) Step(*game.Room) {}

// Apply takes back what Predict did.
func (w *posed) Apply(_ *game.Room, c game.Cmd[input]) {
	*w.Motes.Of(c.Player), _ = w.Motes.Before(w.Motes.IDOf(c.Player))
}

var posedGame = game.Define[posed, input](config)

// pose returns a full sea, and a way to send it and get what its first mote's player decodes.
func pose(t *testing.T) (w *world, own *mote, send func() *world) {
	r := gametest.New[posed, input](t, posedGame, gametest.Config{Options: options{"crowd": maxMotes}})
	ann := r.Join("Ann")
	ann.Hold(input{})
	r.Step(1)
	return &r.World().world, r.World().Motes.Of(ann.Player()), func() *world {
		r.Step(1)
		return &ann.World().world
	}
}

// anyVector is spread evenly over a disc, with one in eight on its rim.
func anyVector(random *rand.Rand, most float64) game.Vec {
	return polar(random.Float64()*2*math.Pi, most*min(math.Sqrt(random.Float64()*8/7), 1))
}

// scramble gives every sent number any value of its range.
func scramble(w *world, random *rand.Rand) {
	for i := range w.water.cells {
		w.water.cells[i] = anyVector(random, maxCurrent)
	}
	for _, m := range w.Motes.All() {
		m.X, m.Y = random.Float64()*w.water.side, random.Float64()*w.water.side
		m.Vel, m.Thrust, m.Flow = anyVector(random, 320), anyVector(random, 1), anyVector(random, maxCurrent)
	}
	w.GateAngle = (2*random.Float64() - 1) * math.Pi
}

func blockAverage(w *world, x, y int) (sum game.Vec) {
	for i := range 4 {
		sum = plus(sum, times(*w.Currents.At(2*x+i%2, 2*y+i/2), 0.25))
	}
	return sum
}

// wireSum adds up the speeds on the wire. A decoded field has each in all four cells of its block.
func wireSum(seen *world) (sum float64) {
	for i := range 16 * 16 {
		sum += length(*seen.Currents.At(i%16*2, i/16*2))
	}
	return sum
}

func axisError(a, b game.Vec) float64  { return max(math.Abs(a.X-b.X), math.Abs(a.Y-b.Y)) }
func turnBetween(a, b float64) float64 { return math.Abs(math.Remainder(a-b, 2*math.Pi)) }

func TestDecodingErrorsStayWithinTheirBounds(t *testing.T) {
	w, _, send := pose(t)
	random := rand.New(rand.NewPCG(1, 1))
	worst := map[string]float64{}
	note := func(what string, e float64) { worst[what] = max(worst[what], e) }
	for round := range 400 {
		scramble(w, random)
		if round%2 == 0 { // averaging noise would never reach the ends of the range
			for i := range w.water.cells {
				w.water.cells[i] = w.water.cells[i&^33]
			}
		}
		sent := map[game.ID]mote{}
		for id, m := range w.Motes.All() {
			sent[id] = *m
		}
		seen := send()
		for id, m := range seen.Motes.All() {
			was := sent[id]
			note("position", axisError(m.at(), was.at()))
			note("velocity", axisError(m.Vel, was.Vel))
		}
		for i := range 16 * 16 {
			note("current", axisError(*seen.Currents.At(i%16*2, i/16*2), blockAverage(w, i%16, i/16)))
		}
		note("gate", turnBetween(seen.GateAngle, w.GateAngle))
	}
	for what, bound := range map[string]float64{"position": 0.125, "velocity": 0.04, "current": 0.63, "gate": math.Pi / 65536} {
		if t.Logf("%s: %.3g", what, worst[what]); worst[what] > bound || worst[what] == 0 {
			t.Errorf("the worst error in %s is %v, want above 0 and at most %v", what, worst[what], bound)
		}
	}
}

func TestAFrameReadInProcessEqualsTheOneDecodedFromBytes(t *testing.T) {
	schema, err := codec.ParseSchema(engine.GameOf(Game).Schema())
	if err != nil {
		t.Fatal(err)
	}
	grid, frame := &schema.Grids[0], schema.NewFrame()
	if grid.Width != 16 || grid.Height != 16 || grid.Block != 2 {
		t.Fatalf("the wire's field is %d x %d, in blocks of %d", grid.Width, grid.Height, grid.Block)
	}
	r := start(t, 1, options{"crowd": maxMotes})
	ann, w, random := r.Join("Ann"), r.World(), rand.New(rand.NewPCG(6, 6))
	for tick := range 600 {
		if tick%100 == 99 {
			scramble(w, random)
		}
		ann.Send(east)
		r.Step(1)
		seen := ann.World()

		var cells []float32
		for _, c := range w.water.cells {
			cells = append(cells, float32(c.X), float32(c.Y))
		}
		grid.Set(frame.Grids[0], cells)
		for i, got := range seen.Currents.Cells() {
			if want := grid.Cell.Vector(grid.At(frame.Grids[0], i%32/2, i/32/2)); want != [3]float64{got.X, got.Y} {
				t.Fatalf("tick %d: cell %d reads %v and decodes as %v", tick, i, want, got)
			}
		}
		frame.Tables[0].Reset()
		for id, m := range w.Motes.All() {
			row := client.Fields(codec.Bind(&schema.Tables[0].Layout, frame.Tables[0].Add(proto.Row{ID: id})))
			row.SetFloat("x", m.X)
			row.SetFloat("y", m.Y)
			row.SetVector("vel", [3]float64{m.Vel.X, m.Vel.Y})
			if got := seen.Motes.Get(id); row.Float("x") != got.X || row.Float("y") != got.Y || row.Vector("vel") != [3]float64{got.Vel.X, got.Vel.Y} {
				t.Fatalf("tick %d: %+v decodes as %+v", tick, *m, *got)
			}
		}
		values := client.Fields(codec.Bind(&schema.Values, frame.Values))
		if values.SetFloat("gateAngle", w.GateAngle); values.Float("gateAngle") != seen.GateAngle {
			t.Fatalf("tick %d: the gate reads %v and decodes as %v", tick, values.Float("gateAngle"), seen.GateAngle)
		}
	}
}

func TestAClampedVectorKeepsItsDirection(t *testing.T) {
	w, own, send := pose(t)
	for degrees := range 360 {
		angle, over := float64(degrees)*math.Pi/180, math.Pow(1e6, float64(degrees%7+1)/7)/6
		own.Vel, own.Thrust = polar(angle, 320*over), polar(angle, over)
		flood(&w.water, polar(angle, maxCurrent*over))
		seen := send()
		m := seen.Motes.Of(1)
		for _, c := range []struct {
			got        game.Vec
			most, step float64
		}{{m.Vel, 320, 0.0625}, {m.Thrust, 1, 0.125}, {*seen.Currents.At(3, 5), maxCurrent, 1.25}} {
			if want := polar(angle, c.most); axisError(c.got, want) > c.step*0.51 {
				t.Fatalf("%v times too long at %d degrees came as %v, want %v", over, degrees, c.got, want)
			}
		}
	}
}

func TestTheGatesAngleWraps(t *testing.T) {
	w, _, send := pose(t)
	for angle := -100.0; angle < 100; angle += 0.37 {
		w.GateAngle = angle
		if got := send().GateAngle; math.Abs(got) > math.Pi || turnBetween(got, angle) > math.Pi/65536 {
			t.Fatalf("%v came as %v", angle, got)
		}
	}
}

func TestANarrowLaneHasTheSameSumInEveryColumnAndRow(t *testing.T) {
	w, _, send := pose(t)
	for _, speed := range []float64{2, 7.3, 40, 101, maxCurrent} {
		want := 16 * math.Round(speed/2/1.25) * 1.25
		for lane := range 64 {
			clear(w.water.cells)
			for along := range 32 {
				if lane < 32 {
					*w.Currents.At(lane, along) = game.Vec{Y: speed}
				} else {
					*w.Currents.At(along, lane-32) = game.Vec{X: -speed}
				}
			}
			if got := wireSum(send()); got != want {
				t.Fatalf("lane %d at %v sums to %v, want %v", lane, speed, got, want)
			}
		}
	}
}

func TestWithNobodyStirringTheSumNeverRisesAndEndsAtZero(t *testing.T) {
	for name, fill := range map[string]func(*world){
		"noise":     func(w *world) { scramble(w, rand.New(rand.NewPCG(2, 2))) },
		"saturated": func(w *world) { flood(&w.water, polar(1, maxCurrent)) },
	} {
		r, ann := calm(t)
		fill(r.World())
		ann.Hold(input{})
		sum := math.Inf(1)
		for sum > 0 {
			r.Step(1)
			now := wireSum(ann.World())
			if now > sum || r.Tick() > 100*tickRate {
				t.Fatalf("%s: the sum went from %v to %v at tick %d", name, sum, now, r.Tick())
			}
			sum = now
		}
		r.Step(120 * tickRate)
		if slices.ContainsFunc(r.World().water.cells, func(c game.Vec) bool { return c != game.Vec{} }) {
			t.Errorf("%s: the water never came to rest", name)
		}
	}
}

func TestMotesKeepTheirOrderAndIdentityWhateverTheyAreCalled(t *testing.T) {
	r := start(t, 1, options{"crowd": 6})
	watcher := r.Watch()
	random := rand.New(rand.NewPCG(3, 3))
	names := []string{"", "Ann", "Ann", "Krill", "0", "10", "9", "__proto__", "zz", "\x00"}
	var seated []*player
	var before []game.ID
	owners := map[game.ID]game.Player{}
	for round := range 300 {
		if i := random.IntN(maxMotes); i < len(seated) {
			seated[i].Leave()
			seated = slices.Delete(seated, i, i+1)
		} else {
			seated = append(seated, r.Join(names[random.IntN(len(names))]))
		}
		if round%50 == 49 {
			r.Move()
		}
		r.Step(1)

		seen := watcher.World()
		var order []game.ID
		for id := range seen.Motes.All() {
			owner, known := owners[id]
			if known && (owner != seen.Motes.Owner(id) || !slices.Contains(before, id)) {
				t.Fatalf("mote %d changed hands, or came back", id)
			}
			order, owners[id] = append(order, id), seen.Motes.Owner(id)
		}
		if !slices.IsSorted(order) || len(order) != max(len(seated), 6) {
			t.Fatalf("%d players see the motes %v", len(seated), order)
		}
		for _, p := range seated {
			if got, want := seen.Motes.IDOf(p.Player()), r.World().Motes.IDOf(p.Player()); got != want || got == 0 {
				t.Fatalf("player %d has mote %d, want %d", p.Player(), got, want)
			}
		}
		before = order
	}
}

func TestNamesAreCutBetweenCharactersAndLoseControlCharacters(t *testing.T) {
	const limit = 24
	_, own, send := pose(t)
	random := rand.New(rand.NewPCG(4, 4))
	pieces := []string{"a", "<", "é", "海", "🌊", "\n", "\x00", "\x1b", "\x7f", "\u0085", "\xff"}
	for range 1000 {
		var name, want strings.Builder
		full := false
		for range random.IntN(30) {
			piece := pieces[random.IntN(len(pieces))]
			name.WriteString(piece)
			if piece = strings.ReplaceAll(piece, "\n", " "); utf8.ValidString(piece) && !strings.ContainsFunc(piece, unicode.IsControl) {
				if full = full || want.Len()+len(piece) > limit; !full {
					want.WriteString(piece)
				}
			}
		}
		own.Name = name.String()
		if got := send().Motes.Of(1).Name; got != want.String() {
			t.Fatalf("%q came as %q, want %q", own.Name, got, &want)
		}
	}
}

// The dearest field to code swings from end to end of its range in some cells
// and rests in the others, so that the adaptive code is always wrong.
func TestAKeyframeNeverExceeds4096Bytes(t *testing.T) {
	r := gametest.New[posed, input](t, posedGame, gametest.Config{CountOnly: true})
	var ann *gametest.Client[posed, input]
	for i := range maxMotes {
		ann = r.Join(fmt.Sprint(i, strings.Repeat("x", 40)))
	}
	random, w, largest := rand.New(rand.NewPCG(5, 5)), &r.World().world, 0
	for round := range 300 {
		scramble(w, random)
		for i, period := 0, round%12; period > 0 && i < len(w.water.cells); i++ {
			x, y := i%32/2, i/32/2
			w.water.cells[i] = game.Vec{}
			if x%period == 0 {
				w.water.cells[i] = polar(float64(round/12)*math.Pi/8, maxCurrent*float64(y%2*2-1))
			}
		}
		ann.Drop()
		ann.Resume()
		_, before := ann.Received()
		r.Step(1)
		_, after := ann.Received()
		largest = max(largest, after-before)
	}
	if t.Logf("the largest was %d bytes", largest); largest > 4096 || largest < 1500 {
		t.Error("want at most 4,096, and more than any delta")
	}
}
