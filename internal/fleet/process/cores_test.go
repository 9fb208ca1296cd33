package process

import (
	"testing"
	"time"
)

func TestOneCoreOnlyWhileItIsPlenty(t *testing.T) {
	var g governor
	var now reading
	for i, step := range []struct {
		looks          int
		share          float64
		wanted, single bool
	}{
		{29, 0.1, false, false}, // a start counts as busy
		{1, 0.1, false, true},
		{100, 0.75, false, true},
		{1, 0.95, false, false},
		{100, 0.75, false, false}, // between the two shares nothing changes
		{60, 0.5, false, true},
		{60, 0.85, false, false}, // as when other processes contend for its core
		{60, 0.5, false, true},
		{1, 0.1, true, false},
		{29, 0.1, false, false},
		{1, 0.1, false, true},
	} {
		for range step.looks {
			now = reading{now.at + coresEvery, now.used + time.Duration(step.share*float64(coresEvery))}
			g.look(now, step.wanted)
		}
		if g.single != step.single {
			t.Fatalf("after step %d, %+v: single is %v", i, step, g.single)
		}
	}
}
