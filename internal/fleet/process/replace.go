package process

import (
	"errors"
	"slices"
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
