package rules

import "github.com/roomtide/roomtide/roomd/game"

// shapes is the part of the world that has every kind of thing that a rule can read.
type shapes struct {
	Probes  game.Table[probe]   `net:"cap=4"`
	Doors   game.Table[door]    `net:"cap=16,still"`
	Depths  game.Grid[int16]    `net:"size=8x4,min=-99,max=99"`
	Lit     game.Grid[bool]     `net:"size=8x4"`
	Heat    game.Grid[float32]  `net:"size=8x4,min=0,max=8,step=0.5"`
	Wind    game.Grid[game.Vec] `net:"size=8x4,length=8,step=0.5"`
	Season  mood                `net:"enum=calm|keen|wild"`
	Prize   item                `net:"send"`
	Tolls   []int32             `net:"cap=4"`
	Started int64               `net:"send"`
}

type mood uint8

const (
	calm mood = iota
	keen
	wild
)

type extras struct {
	Wish  mood     `net:"enum=calm|keen|wild"`
	Stick game.Vec `net:"length=1,step=0.25"`
	Keys  []uint8  `net:"cap=3"`
	Gift  item
}

type item struct {
	Mood  mood `net:"enum=calm|keen|wild"`
	Count int  `net:"min=0,max=99"`
}

type door struct {
	Width int  `net:"min=0,max=9"`
	Mood  mood `net:"enum=calm|keen|wild"`
}

type gauge struct {
	Level float32 `net:"min=-64,max=64,step=0.01,predict"`
	Limit int     `net:"min=0,max=9"`
	Note  string
}

// probe folds all that it reads into Seed, so that any difference from the room is a correction.
type probe struct {
	Seed   uint32   `net:"predict"`
	Clock  int64    `net:"predict"`
	Mood   mood     `net:"enum=calm|keen|wild,predict"`
	Moods  [3]mood  `net:"enum=calm|keen|wild,predict"`
	Recent []mood   `net:"cap=4,enum=calm|keen|wild,predict"`
	Bag    [4]item  `net:"predict,owner"`
	Queue  []item   `net:"cap=5,predict"`
	Drift  game.Vec `net:"length=8,step=0.125,predict"`
	Gauge  gauge    `net:"send"`
	Badge  uint64   `net:"bigint"`
	Hidden int
}

func (w *shapes) furnish(r *game.Room) {
	w.Season, w.Prize, w.Tolls, w.Started = wild, item{keen, 7}, []int32{5, -6, 7}, 1_798_000_000_000
	for i := range 32 {
		x, y, n := i%8, i/8, r.Rand().IntN(9)
		*w.Depths.At(x, y) = int16(n*20 - 80)
		*w.Lit.At(x, y) = n > 4
		*w.Heat.At(x, y), *w.Wind.At(x, y) = float32(n)/2, game.Vec{X: float64(n) / 2, Y: -1}
	}
	for i := range 5 {
		w.Doors.Add(game.Nobody, door{Width: i, Mood: mood(i % 3)})
	}
	w.Doors.Remove(2)
}

func (p *probe) fold(values ...int) {
	for _, v := range values {
		p.Seed = (p.Seed ^ uint32(v)) * 16777619
		p.Seed ^= p.Seed >> 13
	}
}

func (p *probe) roll(sides int) int {
	p.fold(1)
	return int(p.Seed>>8) % sides
}

func (p *probe) Predict(in Input, s game.Step) {
	w, before := game.WorldOf[World](s), *p
	p.readSelf()
	p.readGrids(w)
	p.readTables(w)
	p.fold(int(w.Season), w.Prize.Count, int(w.Tolls[p.roll(len(w.Tolls))]), int(in.Stick.X*4))
	p.Clock = max(p.Clock, w.Started) + 33
	for _, key := range in.Keys {
		p.fold(int(key))
	}
	p.changeLists(in.extras, w.Prize)
	if before.Bag != p.Bag || before.Moods == p.Moods {
		p.Gauge.Level += 0.1 * float32(in.Pedal)
	}
}

func (p *probe) readSelf() {
	p.fold(int(p.Mood), int(p.Drift.X*8), int(p.Drift.Y*8), int(p.Gauge.Level*128), int(p.Clock%1000))
	for _, m := range p.Moods {
		p.fold(int(m))
	}
	for _, m := range p.Recent {
		p.fold(int(m))
	}
	for _, items := range [][]item{p.Bag[:], p.Queue} {
		for _, it := range items {
			p.fold(int(it.Mood), it.Count)
		}
	}
}

func (p *probe) readGrids(w *World) {
	columns, rows := w.Depths.Size()
	x, y := p.roll(columns), p.roll(rows)
	if *w.Lit.At(x, y) {
		p.fold(int(*w.Depths.At(x, y)), int(w.Wind.At(x, y).X*2))
	} else if heat := w.Heat.At(x, y); *heat > 1 {
		p.Drift = *w.Wind.At(x, y)
	}
}

func (p *probe) readTables(w *World) {
	id := game.ID(p.roll(8))
	if d := w.Doors.Get(id); d != nil && d.Mood != calm {
		p.fold(d.Width)
	}
	owner := w.Doors.Owner(id)
	p.fold(w.Doors.Len(), w.Doors.Cap(), int(owner), int(w.Doors.IDOf(owner)))
	if d := w.Doors.Of(owner); d != nil {
		p.fold(d.Width)
	}
	for id, d := range w.Doors.All() {
		p.fold(int(id), int(d.Mood))
	}
	for id := range w.Doors.OwnedBy(owner) {
		p.fold(int(id))
	}
}

func (p *probe) changeLists(in extras, prize item) {
	// An enum may pass its last name for a moment, and one that stays there is rounded back.
	if p.Mood++; p.Mood > wild && in.Wish != wild {
		p.Mood = in.Wish
	}
	moods := p.Moods
	moods[0], moods[2] = moods[2]+1, in.Wish
	p.Moods = moods
	if p.Recent = append(p.Recent, p.Mood); len(p.Recent) > 3 {
		p.Recent = p.Recent[2:]
	}

	i, j := p.roll(4), p.roll(4)
	p.Bag[i], p.Bag[j] = p.Bag[j], in.Gift
	slot := &p.Bag[j]
	slot.Count += i
	kept := p.Queue[:0]
	for _, it := range p.Queue {
		if it.Count--; it.Count > 0 {
			kept = append(kept, it)
		}
	}
	p.Queue = kept
	switch slot.Mood {
	case keen:
		p.Queue = append(p.Queue[:min(len(p.Queue), 3)], prize, *slot)
	case wild:
		p.fold(len(p.Queue), int(p.Recent[0]))
	}
}
