//go:build soak

package scenarios

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/test/cluster"
)

// soakSettings reads ROOMTIDE_SOAK_SEED and ROOMTIDE_SOAK_DURATION. The seed fixes
// the order of faults and each visitor's choices, though not how they interleave.
func soakSettings(t *testing.T) (seed uint64, length time.Duration) {
	var err error
	seed, length = rand.Uint64N(1e9), 10*time.Minute
	if text := os.Getenv("ROOMTIDE_SOAK_SEED"); text != "" {
		seed, err = strconv.ParseUint(text, 10, 64)
		must(t, err)
	}
	if text := os.Getenv("ROOMTIDE_SOAK_DURATION"); text != "" {
		length, err = time.ParseDuration(text)
		must(t, err)
	}
	if deadline, ok := t.Deadline(); ok && time.Until(deadline) < length+3*time.Minute {
		t.Fatalf("a soak of %v needs a longer -timeout, such as -timeout %v", length, length+5*time.Minute)
	}
	return seed, length
}

func TestSoak(t *testing.T) {
	seed, length := soakSettings(t)
	t.Logf("ROOMTIDE_SOAK_SEED=%d ROOMTIDE_SOAK_DURATION=%v", seed, length)
	f := startExactly(t, cluster.Config{Gateways: 3, Workers: 3, Matchmakers: 2, NATSNodes: 2, Flags: flags{
		gateway:    {eagerGC, "--cores=1"}, // a second lane would keep its goroutines
		worker:     {eagerGC, "--grace=30s", "--cores=2"},
		matchmaker: {eagerGC, "--empty-after=2s"},
	}})
	keys, fresh := f.fleetlessKeys(), map[cluster.Kind]footprint{}
	for _, s := range f.services() {
		fresh[s.Kind] = footprintOf(s)
	}
	fresh[gateway] = footprintOf(f.gatewayWithPages())
	fresh[worker] = footprint{fresh[worker].goroutines + 2, fresh[worker].heap} // once it has run rooms, its scheduler keeps one for each core

	ctx, cancel := context.WithTimeout(t.Context(), length)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	c := &load{fleet: f, urls: f.URLs(), told: map[string]string{}, tally: map[string]int{}}
	for i := range 120 {
		running.Go(func() { c.visitor(ctx, i, rand.New(rand.NewPCG(seed, uint64(i+1)))) })
	}
	running.Go(func() { f.auditSeats(ctx) })

	random, began := rand.New(rand.NewPCG(seed, 0)), time.Now()
	for ctx.Err() == nil && !t.Failed() {
		time.Sleep(between(random, time.Second, 5*time.Second))
		services := f.services()
		what, how := f.injectFault(random)
		t.Logf("%s %4.0fs  %s %s", time.Now().Format(time.TimeOnly), time.Since(began).Seconds(), how, what)
		c.count(how)
		for _, s := range services {
			if s.Exited() && s.Name != what {
				t.Fatalf("%s exited by itself", s.Name)
			}
		}
	}
	cancel()
	running.Wait()
	t.Logf("in all: %v", c.tally)
	if t.Failed() {
		return
	}

	c.checkResults()
	http.DefaultClient.CloseIdleConnections()
	f.Eventually("the seats of those who dropped to lapse", func() bool { return f.Metric(worker, "roomtide_players") == 0 })
	f.empty()
	for _, s := range f.services() {
		f.shrinksTo(s, fresh[s.Kind], 6<<20) // a fresh process has yet to fill its pools
	}
	if now := f.fleetlessKeys(); !slices.Equal(now, keys) {
		t.Errorf("Redis began with %q and now has %q", keys, now)
	}
}

func between(random *rand.Rand, low, high time.Duration) time.Duration {
	return low + time.Duration(random.Int64N(int64(high-low)))
}

// fleetlessKeys lists the lasting keys that belong to no running worker, and are not made by the first join or sweep.
func (f *fleet) fleetlessKeys() []string {
	keys := f.lastingKeys()
	keys = slices.DeleteFunc(keys, func(key string) bool {
		return strings.HasSuffix(key, ":generation") || strings.HasSuffix(key, ":clock")
	})
	for _, w := range f.Running(worker) {
		keys = slices.DeleteFunc(keys, func(key string) bool { return strings.HasSuffix(key, ":worker:"+w.ID()) })
	}
	return keys
}

// injectFault breaks one random part of the fleet, and mends it after a while.
func (f *fleet) injectFault(random *rand.Rand) (what, how string) {
	pause := between(random, 100*time.Millisecond, 5*time.Second)
	kinds := []cluster.Kind{worker, worker, worker, worker, gateway, gateway, matchmaker, "nats", "redis"}
	kind, pick, way := kinds[random.IntN(len(kinds))], random.IntN(6), random.IntN(3)
	switch {
	case kind == "nats" && way == 2:
		node := f.NATS[pick%2]
		node.Freeze()
		time.Sleep(pause)
		node.Thaw()
		return fmt.Sprint(node.Name, " for ", pause), "froze"
	case kind == "nats":
		down := f.NATS
		if way > 0 {
			down = down[pick%2:][:1]
		}
		for _, node := range down {
			node.Kill()
		}
		time.Sleep(pause)
		for _, node := range down {
			node.Start()
		}
		return fmt.Sprintf("%d NATS nodes for %v", len(down), pause), "restarted"
	case kind == "redis" && way == 0:
		f.Redis.Freeze()
		time.Sleep(pause)
		f.Redis.Thaw()
		return fmt.Sprint("Redis for ", pause), "froze"
	case kind == "redis":
		f.Redis.Stop()
		time.Sleep(pause)
		f.Redis.Start()
		return fmt.Sprint("Redis for ", pause), "restarted"
	}
	running := f.Running(kind)
	victim := running[pick%len(running)]
	switch way {
	case 0:
		victim.Freeze()
		time.Sleep(pause)
		victim.Thaw()
		return fmt.Sprint(victim.Name, " for ", pause), "froze"
	case 1:
		how = "killed"
		victim.Kill()
	default:
		how = "terminated"
		victim.Stop()
	}
	f.Restart(victim)
	return victim.Name, how
}

// seatAudit returns what is wrong with Redis's seats at one instant.
const seatAudit = `
local wrong, seated = {}, {}
for _, key in ipairs(redis.call('KEYS', 'roomtide:room:*:seats')) do
  local sessions, seats = redis.call('HKEYS', key), redis.call('HGET', string.sub(key, 1, -7), 'seats')
  if #sessions > tonumber(seats or 0) then wrong[#wrong + 1] = key .. ' is overfull' end
  for _, session in ipairs(sessions) do
    if seated[session] then wrong[#wrong + 1] = session .. ' sits in both ' .. key .. ' and ' .. seated[session] end
    seated[session] = key
  end
end
return wrong`

func (f *fleet) auditSeats(ctx context.Context) {
	audits := 0
	for ; ctx.Err() == nil && !f.t.Failed(); time.Sleep(200 * time.Millisecond) {
		wrong, err := f.Redis.Client.Eval(ctx, seatAudit, nil).StringSlice()
		if err == nil { // Redis is sometimes down
			audits++
		}
		for _, line := range wrong {
			f.t.Error(line)
		}
	}
	if audits == 0 {
		f.t.Error("the seats were never audited")
	}
}
