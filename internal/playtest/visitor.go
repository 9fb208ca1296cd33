package playtest

import (
	"context"
	"sync"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/cluster"
	"github.com/roomtide/roomtide/proto"
)

// maxRollback is the most play that a crash may undo. The journal is flushed
// ten times a second, and the rest is for a busy machine.
const maxRollback = 2 * time.Second

// Moment is one snapshot, with what the test read from it.
type Moment[S any] struct {
	Tick  proto.Tick
	Bytes int
	At    time.Time
	State S
}

// Visitor is a viewer on a real socket that remembers its snapshots.
type Visitor[S any] struct {
	*client.Room
	t cluster.T

	mu      sync.Mutex
	moments []Moment[S]
	fault   error
}

// Visit joins a room until t ends. It calls read for each snapshot, and input
// once a tick, each on a goroutine of its own. Either may be nil.
func Visit[S any](t cluster.T, config client.Config, read func(*client.Snapshot) S, input func(client.Fields)) *Visitor[S] {
	t.Helper()
	v := &Visitor[S]{t: t}
	config.OnDecodeError = func(err error) {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.fault = err
	}
	config.OnSnapshot = func(s *client.Snapshot) {
		m := Moment[S]{Tick: s.Tick, Bytes: s.Size, At: time.Now()}
		if read != nil {
			m.State = read(s)
		}
		v.mu.Lock()
		defer v.mu.Unlock()
		v.moments = append(v.moments, m)
	}
	joining, cancel := context.WithTimeout(context.Background(), cluster.Patience)
	defer cancel()
	var err error
	if v.Room, err = client.Join(joining, config); err != nil {
		t.Fatalf("joining: %v", err)
	}
	var playing sync.WaitGroup
	t.Cleanup(func() { v.Close(); playing.Wait() })
	if input != nil {
		playing.Go(func() { v.play(input) })
	}
	return v
}

func (v *Visitor[S]) play(input func(client.Fields)) {
	for ticks := time.Tick(v.period()); ; {
		select {
		case <-v.Done():
			return
		case <-ticks:
			v.Input(input)
		}
	}
}

func (v *Visitor[S]) period() time.Duration { return time.Second / time.Duration(v.Welcome().TickRate) }

// Seen returns every snapshot so far. It fails if any could not be decoded.
func (v *Visitor[S]) Seen() []Moment[S] {
	v.t.Helper()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.fault != nil {
		v.t.Fatalf("decoding: %v", v.fault)
	}
	return v.moments
}

// Await waits for n more snapshots, and returns the last.
func (v *Visitor[S]) Await(n int) Moment[S] {
	v.t.Helper()
	n += len(v.Seen())
	cluster.Eventually(v.t, "snapshots", func() bool { return len(v.Seen()) >= n })
	all := v.Seen()
	return all[len(all)-1]
}

// Until waits for a new snapshot whose state is as wanted, and returns it.
func (v *Visitor[S]) Until(what string, wanted func(S) bool) (m Moment[S]) {
	v.t.Helper()
	cluster.Eventually(v.t, what, func() bool {
		m = v.Await(1)
		return wanted(m.State)
	})
	return m
}

// Outlive drains the room's worker, and then kills its next, so the cluster
// needs three. It fails unless the seat survives both, the drain undoes nothing
// and the kill next to nothing. It returns the longest wait for a snapshot in each.
func (v *Visitor[S]) Outlive(c *cluster.Cluster) (drain, kill time.Duration) {
	v.t.Helper()
	return v.outlive(c, false), v.outlive(c, true)
}

func (v *Visitor[S]) outlive(c *cluster.Cluster, crash bool) (gap time.Duration) {
	v.t.Helper()
	v.Await(1)
	seat, from := v.Welcome(), len(v.Seen())
	allowed := time.Duration(0)
	if worker := c.Owner(seat.Room); crash {
		allowed = maxRollback
		worker.Kill()
	} else {
		worker.Stop()
	}
	c.Owner(seat.Room)
	v.Await(seat.TickRate)

	if now := v.Welcome(); now.Player != seat.Player || (now.Timeline != seat.Timeline) != crash {
		v.t.Fatalf("crash %v: player %d on timeline %s became %d on %s", crash, seat.Player, seat.Timeline, now.Player, now.Timeline)
	}
	all := v.Seen()
	for i := from; i < len(all); i++ {
		before, m := all[i-1], all[i]
		gap = max(gap, m.At.Sub(before.At))
		if m.Tick < before.Tick && time.Duration(before.Tick-m.Tick)*v.period() > allowed {
			v.t.Fatalf("crash %v: the room went back from tick %d to %d", crash, before.Tick, m.Tick)
		}
	}
	return gap
}

// History is Seen without the snapshots that a crash undid, so its ticks rise.
func (v *Visitor[S]) History() (kept []Moment[S]) {
	v.t.Helper()
	for _, m := range v.Seen() {
		for len(kept) > 0 && kept[len(kept)-1].Tick >= m.Tick {
			kept = kept[:len(kept)-1]
		}
		kept = append(kept, m)
	}
	return kept
}
