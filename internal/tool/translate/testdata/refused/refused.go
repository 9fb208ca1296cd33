// Package refused has a rule with every kind of mistake. A line that must be refused has a
// comment with part of the reason, and no other line may be.
package refused

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

type world struct {
	Heroes  game.Table[hero]   `net:"cap=4"`
	Doors   game.Table[door]   `net:"cap=4,still"`
	Cards   game.Table[door]   `net:"cap=4,still,private"`
	Shots   game.Table[shot]   `net:"cap=4"`
	Wind    game.Grid[float64] `net:"size=8x8,wire=4x4,min=0,max=1,step=0.5"`
	Heat    game.Grid[float64] `net:"size=8x8,min=0,max=1,step=0.5"`
	Gravity float64            `net:"min=0,max=9,step=1"`
	Gusts   []int              `net:"cap=4"`
	Secret  int
	Boom    game.Event[struct{}]
	cache   *int `net:"derived"`
}

type hero struct {
	X, Y   float64  `net:"min=0,max=9,step=1,predict"`
	Vel    game.Vec `net:"length=9,step=1,predict"`
	Aim    game.Vec `net:"length=9,step=1"`
	Score  int      `net:"send"`
	Name   string   `net:"len=8"`
	Mode   mode     `net:"enum=a|b,predict"`
	Modes  []mode   `net:"cap=2,enum=a|b,predict"`
	Seed   int64    `net:"bigint,predict"`
	Gear   gear     `net:"send"`
	Marks  []int    `net:"cap=4"`
	Queue  []int    `net:"cap=4,predict"`
	Reload game.Tick
	Body   game.Trail `net:"min=0,max=9,step=1,cap=9"`
}

type gear struct {
	Heat  int `net:"predict"`
	Level int `net:"send"`
	Price int
}

type mode uint8

type door struct {
	Open bool `net:"send"`
	Code int  `net:"owner"`
}

type shot struct {
	game.Spawned
	X      float64 `net:"min=0,max=9,step=1,predict"`
	Damage int
}

type input struct {
	Keys []int `net:"cap=2"`
}

var (
	count  int
	config = struct{ steps []int }{[]int{1}}
	roll   = func() float64 { return 4 }
	prices = map[string]int{}
)

func (h *hero) Predict(in input, s game.Step) {
	_ = failure() != nil
	w := game.WorldOf[world](s)
	_ = game.WorldOf[hero](s) // want: this game's world is a world
	h.read(w)
	h.write(w, in)
	h.call(w)
	h.syntax()
	w.Shots.Spawn(s, shot{X: h.X, Damage: int(h.Reload)})
}

func (h *hero) read(w *world) {
	h.X = w.Gravity + h.Aim.X + float64(h.Score+h.Gear.Level) + *w.Heat.At(1, 2)
	h.X = float64(h.Reload)     // want: hero.Reload is never sent
	h.X = float64(h.Gear.Price) // want: gear.Price is never sent
	h.X = float64(w.Secret)     // want: world.Secret is never sent
	_ = w.cache                 // want: world.cache is never sent
	copied := *h
	_ = copied.Reload                 // want: hero.Reload is never sent
	_ = h.Gear == gear{}              // want: gear.Price is never sent
	h.X = float64(h.Seed)             // want: is a bigint
	h.X = float64(h.Body.Len())       // want: change it in Apply
	h.X = *w.Wind.At(0, 0)            // want: only averages
	h.X = w.Heat.Cells()[0]           // want: read it with At and Size
	_ = w.Heroes.Len()                // want: world.Heroes is not still
	_ = w.Cards.Get(1)                // want: world.Cards is private
	_ = w.Doors.Get(1).Code           // want: sent only to its row's owner
	_ = &w.Doors                      // want: on the world's own field
	for range w.Doors.Near(0, 0, 1) { // want: range over All
	}
}

func double(x *float64)          { *x *= 2 }
func halve(x *float64)           { *x /= 2 } // want: hero.Aim, which is not tagged predict
func pick(w *world) *door        { return w.Doors.Get(1) }
func (g *gear) cool()            { g.Heat-- }
func (g *gear) upgrade()         { g.Level++ } // want: gear.Level, which is not tagged predict
func (h *hero) advance() float64 { h.X++; return 1 }

func (h *hero) write(w *world, in input) {
	double(&h.Vel.X)
	halve(&h.Aim.X)
	h.Gear.cool()
	h.Gear.upgrade()
	h.Queue = append(h.Queue[1:], 1)
	copied := *h
	copied.Score++
	copied.Marks[0] = 1    // want: hero.Marks, which is not tagged predict
	h.Score++              // want: hero.Score, which is not tagged predict
	h.Gear = copied.Gear   // want: gear.Level, which is not tagged predict
	*h = copied            // want: hero.Aim, which is not tagged predict
	copy(h.Marks, h.Queue) // want: hero.Marks, which is not tagged predict
	w.Gravity = 0          // want: writes to the world
	w.Gusts[0] = 0         // want: writes to the world
	*w.Heat.At(0, 0) = 1   // want: writes to the world
	pick(w).Open = true    // want: writes to the world
	holder := struct{ d *door }{pick(w)}
	holder.d.Open = true // want: writes to the world
	for _, d := range w.Doors.All() {
		d.Open = false // want: writes to the world
	}
	w.Doors.Add(0, door{})       // want: use Spawn
	w.Doors.Remove(1)            // want: call Remove in Apply
	w.Boom.Broadcast(struct{}{}) // want: use it in Apply
	count++                      // want: writes to a package variable
	prices["a"] = 1              // want: writes to a package variable
	local := config
	pointer := &local
	pointer.steps[0] = 2 // want: writes to a package variable
	in.Keys[0] = 1       // want: writes to the input

	h.Y += h.advance()
	h.X += h.advance() // want: make the call in a statement of its own
}

func clamp[T int | float64](x T) T { return x }

func (h *hero) call(*world) {
	h.X = math.Sin(h.X)                 // want: use geom.Sin
	h.X = math.Pow(h.X, 2)              // want: use geom.Pow
	h.X = math.Log(h.X)                 // want: compute it in Apply
	h.X = rand.Float64()                // want: keep a uint32 seed
	fmt.Println(h.X)                    // want: call it from Apply
	_ = slices.Contains(h.Queue, 1)     // want: in your own package
	h.X = clamp(h.X)                    // want: is generic
	h.X = roll()                        // want: sync.OnceValue
	h.X = geom.Direction(h.X, h.Y).X    // its own lines are refused
	h.X = func() float64 { return 1 }() // want: call a declared function
}

func (h *hero) syntax() {
	defer h.advance()        // want: before each return
	go h.advance()           // want: goroutines
	var anything any         // want: use a concrete type
	switch anything.(type) { // want: switch on an enum
	}
	_ = len(h.Name)                          // want: counts a string in bytes
	_ = h.Name[0]                            // want: counts a string in bytes
	_ = h.Name < "m"                         // want: sort strings differently
	_ = h.Name + "\xff"                      // want: must be UTF-8
	_ = uint64(h.Score) * 0x9e3779b97f4a7c15 // want: is past 2^53
	_ = ^uint(h.Score)                       // want: use &^
	_ = h.Queue == nil                       // want: compare its len
	_ = cap(h.Queue)                         // want: no capacity
	_ = h.Queue[:1:1]                        // want: third index
	_ = &h.X == &h.Y                         // want: only with nil
	_ = &h.Mode                              // want: cannot point to one
	_ = [][]mode{h.Modes}                    // want: copy them one by one
	_ = map[int]int{}                        // want: make it a package variable
	_ = [1 << 17]int{}                       // want: at most 65536
	_ = complex(h.X, h.Y)                    // want: call it from Apply
	for range prices {                       // want: a map has no order
	}
	type tree []tree
	var root tree             // want: put a struct between
	_, _ = root, error(nil)   // want: use a concrete type
	_ = []byte(h.Name)        // want: build the new value
	_ = string(rune(h.Score)) // want: build the new value
	_ = min(h.Name, "a")      // want: counts a string in bytes
	_, _ = anything.(int)     // want: use concrete types
	(*hero).advance(h)        // want: call a declared function
	later := h.advance        // want: call it by name
	later()                   // want: call a declared function
	var ch chan int           // want: use it in Apply
	<-ch                      // want: use it in Apply
	ch <- 1                   // want: channels
	for range ch {            // want: range over a number
	}
	for range slices.Values(h.Queue) { // want: range over a number
	}
	for i := 0; i < 2; i++ { // want: copy it in the loop's body
		_ = &i
	}
	println(h.X)        // want: call it from Apply
	delete(prices, "a") // want: can only read a map
	goto end            // want: use a loop
end:
}

func failure() error { // want: use a concrete type
	return nil
}
