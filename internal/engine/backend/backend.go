// Package backend runs the calls that rules make to their game's own backend, off
// the tick path, and hands the answers back between ticks.
package backend

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/room"
)

const (
	// timeout includes the wait for a turn.
	timeout = 10 * time.Second
	// atOnce is how many handlers of one game run at a time on a worker.
	atOnce = 256
)

// Caller runs the calls of one worker's rooms.
type Caller struct {
	life     context.Context
	log      *slog.Logger
	logs     *rate.Limiter
	outcomes *prometheus.CounterVec
	open     sync.WaitGroup
}

// New returns a Caller whose calls are cancelled when life ends.
func New(life context.Context, log *slog.Logger, registry prometheus.Registerer) *Caller {
	return &Caller{life: life, log: log, logs: rate.NewLimiter(1, 10), outcomes: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "roomtide_backend_calls_total", Help: "Calls from rules to their game's backend.",
	}, []string{"game", "outcome"})}
}

// Wait returns when every call has its outcome, which takes at most the timeout.
// Call it after the last room has closed.
func (c *Caller) Wait() { c.open.Wait() }

// Wrap returns g with rooms whose calls are run.
func (c *Caller) Wrap(g engine.Game) engine.Game {
	name := g.Info().Name
	shared := &gameCaller{
		Caller: c, game: name, turns: make(chan struct{}, atOnce),
		succeeded: c.outcomes.WithLabelValues(name, "ok"), failed: c.outcomes.WithLabelValues(name, "failed"),
	}
	return room.Wrap(g, func(inner room.Layer) room.Layer { return &callingRoom{Layer: inner, caller: shared} })
}

// gameCaller is one game's share of a Caller, so that its slow backend holds up no other's.
type gameCaller struct {
	*Caller
	game              string
	turns             chan struct{}
	succeeded, failed prometheus.Counter
}

type outcome struct {
	number uint32
	answer []byte
	err    error
}

// callingRoom is a room whose calls are run.
type callingRoom struct {
	room.Layer
	caller *gameCaller

	// Owned by the room's goroutine. The context is made for the first call.
	queued  uint32 // the last call that was put in waiting
	waiting []waitingCall
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu         sync.Mutex
	unanswered int
	outcomes   []outcome // at most one for each open call
}

// waitingCall may start once the journal is stored up to its position.
type waitingCall struct {
	room.Call
	position uint64
}

func (r *callingRoom) Step(now time.Duration) {
	r.mu.Lock()
	outcomes := r.outcomes
	r.outcomes = nil
	r.mu.Unlock()
	for _, o := range outcomes {
		r.Bare().Answer(o.number, o.answer, o.err)
	}
	r.Layer.Step(now)
	r.queue()
}

// queue notes the calls that are new to this worker, those of a restored room too.
func (r *callingRoom) queue() {
	for _, call := range r.Bare().Calls() {
		if call.Number > r.queued && !call.Answered {
			r.queued = call.Number
			r.waiting = append(r.waiting, waitingCall{call, r.Position()})
		}
	}
}

func (r *callingRoom) Commit(position uint64) {
	for ; len(r.waiting) > 0 && r.waiting[0].position <= position; r.waiting = r.waiting[1:] {
		if r.ctx == nil {
			r.ctx, r.cancel = context.WithCancel(r.caller.life)
		}
		r.run(r.waiting[0].Call)
	}
}

func (r *callingRoom) OpenCalls() (waiting, running int) {
	r.queue() // Join and Leave start calls between steps
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.waiting), r.unanswered + len(r.outcomes)
}

func (r *callingRoom) run(call room.Call) {
	ctx, id, handler := r.ctx, r.Bare().Setup().ID, r.Bare().Game().Handler(call.Name)
	r.mu.Lock()
	r.unanswered++
	r.mu.Unlock()
	r.running.Go(func() {
		answer, err := r.caller.call(ctx, handler, id, call)
		if ctx.Err() != nil {
			return
		}
		r.caller.count(id, call, err)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unanswered--
		r.outcomes = append(r.outcomes, outcome{call.Number, answer, err})
	})
}

// Close leaves a moved room's calls to its next worker, and sees any other's through. Of a
// dropped room or a lasting one that has failed, which may go on without its last ticks, it starts no more.
func (r *callingRoom) Close(why engine.Exit) {
	switch {
	case why == engine.Ended, why == engine.Failed && r.Bare().Game().Life().Keep == 0:
		r.queue()
		r.Commit(r.Position())
	case why == engine.Moved && r.ctx != nil:
		r.cancel()
	}
	if r.ctx != nil {
		r.caller.open.Go(func() {
			r.running.Wait()
			r.cancel()
		})
	}
	r.Layer.Close(why)
}

// call returns in time even if the handler does not, which then keeps its turn.
func (g *gameCaller) call(ctx context.Context, handler room.Handler, roomID string, call room.Call) ([]byte, error) {
	if handler == nil {
		return nil, errors.New("this build of the game has no such call")
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	select {
	case g.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, fmt.Errorf("%d other calls kept it from starting for %v", atOnce, timeout)
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if p := recover(); p != nil {
				g.log.Error("a backend call panicked", "game", g.game, "room", roomID, "call", call.Name, "panic", fmt.Sprint(p), "stack", string(debug.Stack()))
				o.err = fmt.Errorf("the call panicked: %v", p)
			}
			<-g.turns
			done <- o
		}()
		if o.err = ctx.Err(); o.err == nil {
			o.answer, o.err = handler(ctx, key(roomID, call), call.Request)
		}
	}()
	select {
	case o := <-done:
		return o.answer, o.err
	case <-ctx.Done():
		return nil, fmt.Errorf("no answer within %v", timeout)
	}
}

// key covers the request, because after a crash the same number may go to another call.
func key(roomID string, call room.Call) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%s", call.Name, call.Request))
	return fmt.Sprintf("%s-%d-%x", roomID, call.Number, sum[:6])
}

func (g *gameCaller) count(roomID string, call room.Call, err error) {
	if err == nil {
		g.succeeded.Inc()
		return
	}
	g.failed.Inc()
	if g.logs.Allow() {
		g.log.Warn("a backend call failed", "game", g.game, "room", roomID, "call", call.Name, "error", err)
	}
}
