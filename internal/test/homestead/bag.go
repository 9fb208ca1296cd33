package homestead

import (
	"fmt"
	"slices"

	"github.com/roomtide/roomtide/roomd/game"
)

// Goods is a kind of item.
type Goods uint8

// The values of Goods, in the order of its enum.
const (
	None Goods = iota
	Wood
	Stone
)

// Stack fills one slot.
type Stack struct {
	Kind  Goods `net:"enum=none|wood|stone"`
	Count int   `net:"min=0,max=99"`
}

// Slot names a place in a bag.
type Slot struct {
	Index int `net:"min=0,max=19"`
}

// Order sells whole slots.
type Order struct {
	Slots []int `net:"cap=20,min=0,max=19"`
}

// Receipt answers an Order.
type Receipt struct {
	Sold []Stack `net:"cap=20"`
	Paid int64
}

// Line is a piece of news.
type Line struct {
	Text string    `net:"len=200,lines"`
	At   game.Tick `net:"send"`
}

// take puts one item in the bag, and reports whether there was room.
func (me *Settler) take(kind Goods) bool {
	i := slices.IndexFunc(me.Bag[:], func(s Stack) bool { return s.Kind == kind && s.Count < 99 })
	if i < 0 {
		i = slices.Index(me.Bag[:], Stack{})
	}
	if i >= 0 {
		me.Bag[i] = Stack{Kind: kind, Count: me.Bag[i].Count + 1}
	}
	return i >= 0
}

func (w *World) hold() {
	for p, slot := range w.Hold.All() {
		me := w.Settlers.Of(p)
		me.Hand, me.Bag[slot.Index] = me.Bag[slot.Index], me.Hand
	}
}

func (w *World) sell(r *game.Room) {
	for from, order := range w.Sell.All() {
		me, receipt := w.Settlers.Of(from.Player), Receipt{}
		for _, i := range order.Slots {
			if stack := me.Bag[i]; stack.Count > 0 {
				receipt.Sold = append(receipt.Sold, stack)
				receipt.Paid += 5 * int64(stack.Count)
				me.Bag[i] = Stack{}
			}
		}
		if receipt.Paid == 0 {
			w.Sell.Refuse(from, "You have nothing to sell.")
			continue
		}
		me.Gold += receipt.Paid
		w.Sell.Answer(from, receipt)
		w.announce(r, fmt.Sprintf("%s\nearned %d gold", r.Name(from.Player), receipt.Paid))
	}
}

func (w *World) announce(r *game.Room, text string) {
	w.News = append(w.News[max(len(w.News)-9, 0):], Line{Text: text, At: r.Tick()})
}
