// Package data has a rule that reads static data of every shape.
package data

import (
	"sync"

	"github.com/roomtide/roomtide/internal/tool/translate/testdata/data/level"
	"github.com/roomtide/roomtide/roomd/game"
)

type world struct {
	Walkers game.Table[walker] `net:"cap=1"`
}

type walker struct {
	Cost int `net:"predict"`
}

type node struct {
	spot
	next     *node
	around   []*node
	password string
	lock     sync.Mutex
}

type spot struct{ cost int }

var ring = sync.OnceValue(func() *node {
	a, b := &node{spot: spot{1}, password: "unread"}, &node{spot: spot{20}}
	a.next, b.next, b.around = b, a, []*node{a, b, nil}
	return a
})

var first = &ring().spot

func init() { level.Register(300) }

func (w *walker) Predict(_ struct{}, _ game.Step) {
	w.Cost = ring().next.next.cost + ring().next.around[1].cost + level.Toll()
	if first == &ring().spot && ring().next.around[0] == ring() && ring().next.around[2] == nil {
		w.Cost += 4000
	}
}

// vast is a world whose rule reads too much.
type vast struct {
	Divers game.Table[diver] `net:"cap=1"`
}

type diver struct {
	Depth uint8 `net:"predict"`
}

var depths [200_000]uint8

func (d *diver) Predict(_ struct{}, _ game.Step) { d.Depth = depths[0] }
