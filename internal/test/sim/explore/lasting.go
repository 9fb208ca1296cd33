package explore

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/fleet/admin"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

// In a lasting plan, visitors and a backend come to a few keys just as their rooms fall asleep or wake.
const (
	vaultKeys = 3
	// stretch slows a plan down, since a room stays awake for five seconds after a message.
	stretch = 3
	// longestAlarm is how far ahead the backend sets one, and settleTime how long after the last of those all rooms sleep.
	longestAlarm = 12 * time.Second
	settleTime   = time.Minute
	// A room sleeps at least this long after its last message. A failover that loses less than that loses no message.
	safeRewind = 3 * time.Second
)

// LastingPlan makes the plan of a seed for lasting rooms. In half of the seeds Redis loses no writes, which excuses nothing.
func LastingPlan(seed uint64) Plan {
	p, r := randomPlan(seed, faultPhase), rand.New(rand.NewPCG(seed, 1))
	p.Lasting, p.EmptyAfter = true, 0
	p.Faults = slices.DeleteFunc(p.Faults, func(f Fault) bool {
		return kindNamed(f.Kind).byPlayer || kindNamed(f.Kind).byOperator || slices.Contains(badDeploys, f.Kind) || seed%2 == 0 && f.losesWrites()
	})
	for i := range p.Faults {
		p.Faults[i].At = min(p.Faults[i].At, faultPhase) * stretch
	}
	for range r.IntN(6) {
		name := []string{"archive-down", "archive-slow"}[r.IntN(2)]
		p.Faults = append(p.Faults, kindNamed(name).random(r, time.Duration(r.Int64N(int64(stretch*faultPhase))).Round(time.Millisecond), 1, 10*time.Second))
	}
	return p.sorted()
}

func (f Fault) losesWrites() bool { return slices.Contains(losesWrites, f.Kind) }

// vault is all that is known of one key.
type vault struct {
	key string

	mu                 sync.Mutex
	rooms              []string // that it has led to
	sent, acknowledged []int
}

func (v *vault) ledTo(room string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.rooms = slices.DeleteFunc(v.rooms, func(known string) bool { return known == room }); room != "" {
		v.rooms = append(v.rooms, room)
	}
}

func (v *vault) room() string {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.rooms) == 0 {
		return ""
	}
	return v.rooms[len(v.rooms)-1]
}

// caller acts on one key from one host. Whatever it tries may fail.
type caller struct {
	*vault
	host     *simnet.Host
	random   *rand.Rand
	gateways []string
	ops      []string
}

func (c caller) backend() probe.Backend {
	return probe.NewBackend(c.ops[c.random.IntN(len(c.ops))], c.host.HTTPClient())
}

func (c caller) visit(ctx context.Context) {
	config := client.Config{URLs: c.gateways[c.random.IntN(len(c.gateways)):], HTTPClient: c.host.HTTPClient(), Key: c.key}
	if v, err := probe.JoinVault(ctx, config); err == nil {
		defer v.Close()
		c.ledTo(v.Welcome().Room)
		if c.host.Sleep(ctx, logUniform(c.random, time.Millisecond, time.Second)); c.random.IntN(3) > 0 {
			_ = v.Leave(ctx)
		}
	}
}

func (c caller) create(ctx context.Context) string {
	made, _ := c.backend().Create(ctx, admin.NewRoom{Key: c.key, HoldSeconds: 0.2})
	c.ledTo(made.Room)
	return made.Room
}

// deposit gives up on some tries early, as a backend's timeout does, and repeats the message even after it has had an answer.
func (c caller) deposit(ctx context.Context) {
	room := c.create(ctx)
	c.mu.Lock()
	n := len(c.sent)
	c.sent = append(c.sent, n)
	c.mu.Unlock()
	for again := room != ""; again && ctx.Err() == nil; {
		try, cancel := context.WithTimeout(ctx, logUniform(c.random, 10*time.Millisecond, 10*time.Second))
		err := c.backend().Post(try, room, "deposit", n, fmt.Sprint("deposit-", n))
		if cancel(); err == nil {
			c.mu.Lock()
			c.acknowledged = append(c.acknowledged, n)
			c.mu.Unlock()
		}
		again = (err != nil || c.random.IntN(4) == 0) && c.host.Sleep(ctx, logUniform(c.random, 10*time.Millisecond, 8*time.Second))
	}
}

func (c caller) remind(ctx context.Context) {
	if room := c.create(ctx); room != "" {
		_ = c.backend().Post(ctx, room, "remind", int(logUniform(c.random, 5*time.Second, longestAlarm).Milliseconds()), "")
	}
}

// act does something, from one to three callers at once, and then waits for about as long as a room takes to fall asleep.
func (c caller) act(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	var acting sync.WaitGroup
	awake := 300 * time.Millisecond
	for range 1 + c.random.IntN(3) {
		own, which := c, c.random.IntN(7)
		own.random = rand.New(rand.NewPCG(c.random.Uint64(), 0))
		if which >= 4 {
			awake = 5 * time.Second
		}
		acting.Go(func() {
			c.host.Sleep(ctx, logUniform(own.random, time.Millisecond, 100*time.Millisecond))
			[]func(context.Context){own.visit, own.visit, own.visit, own.visit, own.deposit, own.deposit, own.remind}[which](ctx)
		})
	}
	acting.Wait()
	c.host.Sleep(ctx, awake+logUniform(c.random, 10*time.Millisecond, 4*time.Second))
}

func (r *run) playLasting(t cluster.T, plan Plan) {
	ctx, cancel := context.WithCancel(context.Background())
	var acting sync.WaitGroup
	stop := func() { cancel(); acting.Wait() }
	t.Cleanup(stop)
	for i := range vaultKeys {
		v := &vault{key: fmt.Sprint("key-", i+1)}
		c := caller{vault: v, host: r.fleet.Net.Host(v.key, simnet.Machine{}), random: r.fleet.Net.Rand(v.key), gateways: r.fleet.URLs()}
		for _, ops := range r.fleet.OpsOf(cluster.Gateway) { // their addresses outlast them
			c.ops = append(c.ops, ops.OpsURL)
		}
		r.vaults = append(r.vaults, v)
		acting.Go(func() {
			for ctx.Err() == nil {
				c.act(ctx)
			}
		})
	}
	r.agenda.after(stretch*faultPhase, func() {})
	r.applyFaults(plan)
	stop()
	r.fleet.Sleep(longestAlarm + 5*time.Second)
	r.checkVaults(t, plan)
}

// mayLoseRooms reports whether Redis lost more than a failover does, or did so during another fault. docs/lasting.md allows a loss then.
func (p Plan) mayLoseRooms() bool {
	return slices.ContainsFunc(p.Faults, func(f Fault) bool {
		return f.losesWrites() && (f.Kind == "redis-empty" || f.For > safeRewind || slices.ContainsFunc(p.Faults, func(other Fault) bool {
			return other.String() != f.String() && other.At < f.At+10*time.Second && f.At < other.At+other.For.Abs()+10*time.Second
		}))
	})
}

func (r *run) checkVaults(t cluster.T, plan Plan) {
	ops := r.fleet.OpsOf(cluster.Matchmaker)[0]
	backend, ctx, lossy := probe.NewBackend(ops.OpsURL, r.fleet.Net.Host("auditor", simnet.Machine{}).HTTPClient()), context.Background(), plan.mayLoseRooms()
	failed := slices.ContainsFunc(r.fleet.Log.Entries(), func(e sim.Entry) bool { return strings.HasPrefix(e.Message, "the room has failed") })
	for _, v := range r.vaults {
		report := func(broken invariant, format string, args ...any) {
			r.report(Violation{Invariant: broken, Player: v.key, Room: v.room(), Rooms: v.rooms, Detail: fmt.Sprintf(format, args...)})
		}
		made, err := backend.Create(ctx, admin.NewRoom{Key: v.key, HoldSeconds: 0.2})
		if v.ledTo(made.Room); err != nil {
			report(recovers, "the key gives %v", err)
			continue
		} else if len(v.rooms) > 1 && !lossy {
			report(oneRoomForAKey, "it has led to %q", v.rooms)
		}
		// If Redis has lost the key's room, that request has made a new one, whose trial keeps it awake.
		room, deadline := backend.Describe(ctx, made.Room), r.fleet.Net.Elapsed()+settleTime
		settled := func() bool {
			return room.Asleep && room.Sleep.Archived == plan.archives() && (failed || lossy || strings.Contains(string(room.Listing), `"due":false`))
		}
		for ; !settled() && r.fleet.Net.Elapsed() < deadline; room = backend.Describe(ctx, made.Room) {
			r.fleet.Sleep(time.Second)
		}
		if !settled() && (!lossy || !room.Asleep) {
			report(roomsSleep, "it has the listing %s, is on %q, and sleeps as %+v", room.Listing, room.Worker, room.Sleep)
			continue
		}
		// It must open, unless Redis has lost what the archive never had.
		if err := backend.Post(ctx, made.Room, "regroup", 0, ""); err != nil {
			if !lossy {
				report(recovers, "a message gets %v", err)
			}
			continue
		}
		if err := ops.Order(http.MethodPost, "rooms/"+made.Room+"/end"); err != nil {
			report(recovers, "its end gets %v", err)
			continue
		}
		held := slices.Sorted(slices.Values(probe.VaultResult(t, ops, made.Room).Held))
		if len(slices.Compact(slices.Clone(held))) < len(held) {
			report(messagesOnce, "it holds %v", held)
		}
		if i := slices.IndexFunc(v.acknowledged, func(n int) bool { return !slices.Contains(held, n) }); i >= 0 && !lossy {
			report(messagesKept, "it holds %v, and not %d", held, v.acknowledged[i])
		}
		r.outcome.Messages += len(held)
	}
	for _, e := range r.fleet.Log.Entries() {
		if e.Message == "room asleep" {
			r.outcome.Sleeps++
		}
	}
}

// archives is true for most lasting plans.
func (p Plan) archives() bool { return p.Lasting && p.Seed%5 != 0 }
