package matchmaker

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/store"
)

const (
	// mostLabels is how many regions without a worker may be in use, each for labelLife after its last request.
	mostLabels = 64
	labelLife  = 10 * time.Minute
)

// regions bounds the labels that clients make up, since each has queues and rooms of its own. It is safe for concurrent use.
type regions struct {
	mu     sync.Mutex
	served []string // by a worker
	used   map[string]time.Duration
}

func (r *regions) noteWorkers(workers []store.Worker) {
	var served []string
	for _, w := range workers {
		served = append(served, w.Region)
	}
	slices.Sort(served)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.served = slices.Compact(served)
}

// resolve returns the label, or no region if too many are in use. A refusal would let one client shut out the others.
func (r *regions) resolve(now time.Duration, label string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if label == "" || slices.Contains(r.served, label) {
		return label
	}
	maps.DeleteFunc(r.used, func(_ string, at time.Duration) bool { return now-at > labelLife })
	if _, known := r.used[label]; !known && len(r.used) >= mostLabels {
		return ""
	}
	r.used[label] = now
	return label
}

// clientSpec is catalog.spec for a region that a client names.
func (m *matchmaker) clientSpec(ctx context.Context, game string, options json.RawMessage, region string) (store.Spec, error) {
	spec, err := m.catalog.spec(ctx, game, options, region)
	spec.Region = m.regions.resolve(m.Clock.Now(), spec.Region)
	return spec, err
}
