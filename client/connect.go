package client

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	firstDelay = 100 * time.Millisecond
	lastDelay  = 4 * time.Second
	// A connection that ends sooner than steadyAfter does not reset the delay.
	steadyAfter = 2 * time.Second
)

// run connects again and again, until a close is final or ctx ends.
func (r *Room) run(ctx context.Context) {
	defer close(r.done)
	defer r.cancel()

	// The clients of a lost gateway scatter over the others.
	urls := slices.Clone(r.config.URLs)
	ident.Rand.Shuffle(len(urls)-1, func(i, j int) { urls[i+1], urls[j+1] = urls[j+1], urls[i+1] })

	for attempt, failures := 0, 0; ; attempt, failures = attempt+1, failures+1 {
		began := time.Now()
		welcomed, err := r.connect(ctx, Gateway{urls[attempt%len(urls)], r.config.HTTPClient})
		var refusal *proto.Error
		if !errors.As(err, &refusal) {
			refusal = &proto.Error{Retry: true}
		}
		if ctx.Err() != nil || r.hasLeft(refusal.Code) {
			break
		}
		if !refusal.Retry {
			r.setStatus(Status{Closed, err})
			return
		}
		state := Reconnecting
		if r.Welcome().Room == "" {
			state = Connecting
		}
		r.setStatus(Status{state, err})

		sentAway := welcomed && refusal.Code == proto.CodeDraining
		if sentAway || welcomed && time.Since(began) > steadyAfter {
			failures = 0
		}
		if !sentAway {
			clock.Sleep(ctx, backoff(failures/len(urls)))
		}
	}
	r.setStatus(Status{State: Closed})
}

// backoff is the pause during a round of attempts, which tries each gateway once.
func backoff(round int) time.Duration {
	limit := min(firstDelay<<min(round, 16), lastDelay)
	return limit/4 + time.Duration(ident.Rand.Int64N(int64(limit*3/4)))
}

// hasLeft reports whether a close confirms Leave. If the answer to a leave was
// lost with its socket, the next attempt finds the seat gone.
func (r *Room) hasLeft(code proto.Code) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return code == proto.CodeLeft || r.outbox.leaveSent && code == proto.CodeSeatLost
}

// connect runs one socket from its opening to its end, and says why it ended.
func (r *Room) connect(ctx context.Context, gateway Gateway) (welcomed bool, err error) {
	opening, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	join, err := r.joinMessage(opening, gateway)
	if err != nil {
		return false, err
	}
	l, err := dial(opening, gateway)
	if err != nil {
		return false, err
	}
	defer l.close()
	defer context.AfterFunc(ctx, l.drop)()

	l.sendText(join)
	err = r.read(l)

	r.mu.Lock()
	defer r.mu.Unlock()
	welcomed, r.link = r.link != nil, nil
	r.answerBecome(errInterrupted)
	r.outbox.leaveSent = r.outbox.leaveSent || welcomed && r.leaving
	return welcomed, err
}

func (r *Room) joinMessage(ctx context.Context, gateway Gateway) ([]byte, error) {
	c := &r.config
	join := proto.Join{Token: r.Token(), Game: c.Game, Room: c.Room, Code: c.Code, Key: c.Key, Options: c.Options, Region: c.Region, Resume: c.Resume}
	if join.Token == "" {
		session, err := gateway.NewSession(ctx, c.Name)
		if err != nil {
			return nil, err
		}
		join.Token = session.Token
		r.mu.Lock()
		r.token = session.Token
		r.mu.Unlock()
	}
	if w := r.Welcome(); w.Room != "" {
		join = proto.Join{Token: r.ResumeToken(), Room: w.Room, Code: w.Code, Resume: true}
	}
	if join.Data = c.Data; r.watching() {
		join.Role = proto.RoleSpectator
	}
	return json.Marshal(wire.ClientMessage{Join: &join})
}
