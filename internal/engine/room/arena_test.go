package room_test

import (
	"math"
	"time"

	"github.com/roomtide/roomtide/roomd/game"
)

// arena is a game with every shape of state, all of it changing at random.
type arena struct {
	Clock   int                 `net:"min=0,max=100000"`
	Phase   uint8               `net:"enum=calm|storm"`
	Bodies  game.Table[body]    `net:"cap=40,pos=X:Y,rewind"`
	Crumbs  game.Table[crumb]   `net:"cap=200,pos=X:Y,still"`
	Cards   game.Table[card]    `net:"cap=100,private"`
	Wind    game.Grid[game.Vec] `net:"size=4x4,wire=2x2,length=10,step=0.25"`
	Said    game.Event[line]
	Say     game.Command[line]
	Visits  map[string]int
	Log     []string
	Founded time.Time
	level   []float64 `net:"derived"`
}

type body struct {
	X, Y   float64    `net:"min=0,max=1024,step=0.125,predict"`
	Facing float32    `net:"angle"`
	Vel    game.Vec   `net:"length=50,step=0.5"`
	Name   string     `net:"len=12"`
	Secret int        `net:"min=0,max=1000000,owner"`
	Tail   game.Trail `net:"min=0,max=1024,step=0.5,cap=64"`
	Hits   int
}

type crumb struct {
	X, Y float32 `net:"min=0,max=1024,step=1"`
}

type card struct {
	Rank uint8 `net:"min=1,max=13"`
}

type line struct {
	N    int
	Text string `net:"len=20"`
}

type steer struct {
	DX, DY float64 `net:"min=-1,max=1,step=0.25"`
	Facing float32 `net:"angle,hold"`
}

var arenaConfig = game.Config{Name: "arena", TickRate: 30, Seats: 8, Options: []game.Option{
	{Name: "spectator_delay", Max: 10},
	{Name: "interval", Min: 1, Max: 4, Default: 1},
}}

var arenaGame = game.Define[arena, steer](arenaConfig)

func (w *arena) Derive(r *game.Room) { w.level = []float64{r.Rand().Float64(), r.Rand().Float64()} }

func (w *arena) Init(r *game.Room) {
	w.Visits, w.Founded = map[string]int{}, time.Unix(1e9, 0).UTC()
	r.SetSendInterval(r.Option("interval"))
}

func (w *arena) Join(r *game.Room, p game.Player) {
	w.Visits[r.Name(p)]++
	w.Bodies.Add(p, body{X: r.Rand().Float64() * 1024, Y: 1024 * w.level[0], Name: r.Name(p)})
	w.Cards.Add(p, card{Rank: uint8(1 + r.Rand().IntN(13))})
}

func (w *arena) Leave(r *game.Room, p game.Player) { w.Log = append(w.Log, r.Name(p)+" left") }

func (w *arena) Apply(_ *game.Room, c game.Cmd[steer]) {
	me := w.Bodies.Of(c.Player)
	me.X, me.Y, me.Facing = me.X+c.Input.DX*7.3, me.Y+c.Input.DY*7.3, c.Input.Facing
	for _, seen := range w.Bodies.At(c.Seen).All() {
		me.Hits = (me.Hits*31 + int(seen.X*64)) % 1000003
	}
}

func (w *arena) Step(r *game.Room) {
	random := r.Rand()
	w.Clock, w.Phase = w.Clock%100000+1, uint8(r.Tick()/20%2)
	for p, said := range w.Say.All() {
		w.Said.Broadcast(said)
		w.Visits[r.Name(p)] += said.N
	}
	if w.Crumbs.Len() < w.Crumbs.Cap() {
		w.Crumbs.Add(game.Nobody, crumb{random.Float32() * 1024, random.Float32() * 1024})
	}
	for id, b := range w.Bodies.All() {
		b.Secret, b.Vel = random.IntN(1000000), game.Vec{X: random.Float64() * 90, Y: 20 * w.level[1]}
		b.Tail.Append(game.Vec{X: b.X, Y: b.Y})
		b.Tail.Trim(20 + random.IntN(20))
		for crumb := range w.Crumbs.Near(b.X, b.Y, 40) {
			w.Crumbs.Remove(crumb)
			break // so that the order of Near matters
		}
		switch random.IntN(60) {
		case 0:
			b.X, b.Y = random.Float64()*1024, random.Float64()*1024
			w.Bodies.Teleport(id)
		case 1:
			b.Tail = game.Trail{}
		case 2:
			if r.Connected(w.Bodies.Owner(id)) {
				w.Cards.SetOwner(game.ID(1+random.IntN(8)), w.Bodies.Owner(id))
			}
		}
	}
	*w.Wind.At(random.IntN(4), random.IntN(4)) = game.Vec{X: random.Float64() * 5, Y: -3}
}

const sight = 300

// visible is the rule that View applies to bodies. It flickers at random.
func visible(viewer game.Player, id game.ID, tick game.Tick) bool {
	return math.Sin(float64(viewer)*12.9898+float64(id)*78.233+float64(tick/3)*3.7) > -0.2
}

func (w *arena) View(v *game.View) {
	w.Bodies.ShowIf(v, func(id game.ID, _ *body) bool { return visible(v.Player(), id, v.Tick()) })
	if me := w.Bodies.Of(v.Player()); me != nil {
		w.Crumbs.ShowNear(v, me.X, me.Y, sight)
	}
}
