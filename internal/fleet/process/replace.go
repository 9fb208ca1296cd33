package process

import (
	"errors"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

// ErrKilled is the cause that ends a worker's context to make it stop as in a
// crash: it saves nothing more and tells nobody.
var ErrKilled = errors.New("killed")

// Remove takes a service out of the process's readiness, for dev to replace it.
func (p *Process) Remove(env *Env) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.services = slices.DeleteFunc(p.services, func(e *Env) bool { return e == env })
}

// Understudy is a Registerer for a service that may overlap the one that it
// replaces, whose metrics have the same names. Its own appear only while shown.
type Understudy struct {
	mu         sync.Mutex
	collectors []prometheus.Collector
	stage      prometheus.Registerer // nil while hidden
}

// Show registers the metrics, present and future, with stage. Nil hides them.
func (u *Understudy) Show(stage prometheus.Registerer) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, c := range u.collectors {
		if u.stage != nil {
			u.stage.Unregister(c)
		}
		if stage != nil {
			stage.MustRegister(c)
		}
	}
	u.stage = stage
}

// Register implements prometheus.Registerer.
func (u *Understudy) Register(c prometheus.Collector) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.stage != nil {
		if err := u.stage.Register(c); err != nil {
			return err
		}
	}
	u.collectors = append(u.collectors, c)
	return nil
}

// MustRegister implements prometheus.Registerer.
func (u *Understudy) MustRegister(collectors ...prometheus.Collector) {
	for _, c := range collectors {
		if err := u.Register(c); err != nil {
			panic(err)
		}
	}
}

// Unregister implements prometheus.Registerer.
func (u *Understudy) Unregister(c prometheus.Collector) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	before := len(u.collectors)
	u.collectors = slices.DeleteFunc(u.collectors, func(held prometheus.Collector) bool { return held == c })
	return len(u.collectors) < before && (u.stage == nil || u.stage.Unregister(c))
}
