package playtest

import (
	"context"
	"sync"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/proto"
)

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
	t       cluster.T
	playing sync.WaitGroup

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
	t.Cleanup(func() { v.Close(); v.playing.Wait() })
	if input != nil {
		v.Play(input)
	}
	return v
}

// Play starts sending an input once a tick, for a Visit that was given none.
func (v *Visitor[S]) Play(input func(client.Fields)) {
	v.playing.Go(func() {
		for ticks := time.Tick(v.period()); ; {
			select {
			case <-v.Done():
				return
			case <-ticks:
				v.Input(input)
			}
		}
	})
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
