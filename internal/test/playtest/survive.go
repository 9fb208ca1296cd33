package playtest

import (
	"time"

	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/proto"
)

// Fate is how a worker ends.
type Fate string

// A worker is drained by SIGTERM, and killed by SIGKILL.
const (
	Drain Fate = "drain"
	Kill  Fate = "kill"
)

// Outlive survives a drain and then a kill, so the cluster needs three workers.
func (v *Visitor[S]) Outlive(c *cluster.Cluster) (drain, kill time.Duration) {
	v.t.Helper()
	return v.Survive(c, Drain), v.Survive(c, Kill)
}

// Survive ends the worker of v's room, and waits for a second of play on the next.
// It fails unless v and the others in the room keep their seats, and nothing is undone.
// It returns their longest wait for a snapshot.
func (v *Visitor[S]) Survive(c *cluster.Cluster, fate Fate, others ...*Visitor[S]) (gap time.Duration) {
	v.t.Helper()
	v.Await(1)
	everyone := append([]*Visitor[S]{v}, others...)
	var seats []proto.Welcome
	var marks []int
	for _, each := range everyone {
		seats, marks = append(seats, each.Welcome()), append(marks, max(len(each.Seen()), 1))
	}
	if worker := c.Owner(seats[0].Room); fate == Kill {
		worker.Kill()
	} else {
		worker.Stop()
	}
	c.Owner(seats[0].Room)
	v.Await(seats[0].TickRate)

	for n, each := range everyone {
		each.Await(1)
		if was, now := seats[n], each.Welcome(); now.Player != was.Player || now.Timeline != was.Timeline {
			v.t.Fatalf("%s: player %d on timeline %s became %d on %s", fate, was.Player, was.Timeline, now.Player, now.Timeline)
		}
		for all, i := each.Seen(), marks[n]; i < len(all); i++ {
			before, m := all[i-1], all[i]
			gap = max(gap, m.At.Sub(before.At))
			if m.Tick < before.Tick {
				v.t.Fatalf("%s: the room went back from tick %d to %d", fate, before.Tick, m.Tick)
			}
		}
	}
	return gap
}
