package state

import (
	"reflect"
	"testing"
)

type pouch struct{ Coins []int }

type carried struct {
	Pouches []pouch `net:"send"`
}

type traveller struct {
	carried
	Name  string   `net:"send"`
	Belt  [2]pouch `net:"send"`
	Deck  []int
	Index []int `net:"derived"`
}

func newTraveller() traveller {
	return traveller{carried{[]pouch{{[]int{1, 2}}}}, "Ann", [2]pouch{1: {[]int{3}}}, []int{4}, []int{5}}
}

func TestACopiedRowSharesNoSentSliceAndReusesItsOwn(t *testing.T) {
	copyRow := rowCopier(reflect.TypeFor[traveller]())
	live, kept := newTraveller(), traveller{}
	copyRow(Pointer(&kept), Pointer(&live))
	live.Pouches[0].Coins[1] = 9
	live.Belt[1].Coins[0] = 9
	if !reflect.DeepEqual(kept, newTraveller()) {
		t.Errorf("the copy is %v", kept)
	}
	if &kept.Deck[0] != &live.Deck[0] || &kept.Index[0] != &live.Index[0] {
		t.Error("a slice that is never sent was copied")
	}
	live.Pouches[0].Coins = live.Pouches[0].Coins[:1]
	if n := testing.AllocsPerRun(10, func() { copyRow(Pointer(&kept), Pointer(&live)) }); n != 0 || !reflect.DeepEqual(kept, live) {
		t.Errorf("copying again allocates %v times, and gives %v", n, kept)
	}
}
