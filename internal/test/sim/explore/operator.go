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

	"github.com/roomtide/roomtide/internal/fleet/admin"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

const (
	// canaryPosition is held by a plan's one canary, until a fault replaces that with an ordinary worker.
	canaryPosition = "canary"
	// canaryAfter is how long a room waits for its own track.
	canaryAfter = time.Minute
	// orderEvery paces an operator who gets no answer, and orderPatience bounds one try.
	orderEvery, orderPatience = 200 * time.Millisecond, 2 * time.Second
)

// operatorFaults draws at most one of each, in half of the seeds. They have a random stream of their own, so a seed's other faults do not depend on them.
func operatorFaults(seed uint64, phase time.Duration) (faults []Fault) {
	r := rand.New(rand.NewPCG(seed, 2))
	if r.IntN(2) == 0 {
		return nil
	}
	for i := range kinds {
		if k := &kinds[i]; k.byOperator && r.IntN(3) > 0 {
			f := k.random(r, time.Duration(r.Int64N(int64(phase/2))).Round(time.Millisecond), 1+r.IntN(players), time.Second)
			f.For = logUniform(r, time.Second, phase/2)
			faults = append(faults, f)
		}
	}
	return faults
}

// operator gives orders through the admin API, from a host of its own, while other faults go on.
type operator struct {
	*run
	host    *simnet.Host
	canary  *sim.Node
	working sync.WaitGroup
	// undo has the routes of its orders, to DELETE once more in the end. One may have come late, or back with an older Redis.
	undo []string
}

func (r *run) theOperator() *operator {
	if r.operator == nil {
		r.operator = &operator{run: r, host: r.fleet.Net.Host("pager", simnet.Machine{})}
	}
	return r.operator
}

// order asks each gateway in turn, since those keep their addresses. It reports whether one obeyed in time.
func (o *operator) order(method, route, body string, within time.Duration) bool {
	urls := o.players[0].urls
	for i, deadline := 0, o.fleet.Net.Elapsed()+within; o.fleet.Net.Elapsed() < deadline; i++ {
		ctx, cancel := context.WithTimeout(context.Background(), orderPatience)
		ops := probe.NewBackend(strings.Replace(urls[i%len(urls)], ":8080", ":8081", 1), o.host.HTTPClient())
		err := ops.Send(ctx, method, route, []byte(body), new(any))
		cancel()
		if err == nil {
			o.fleet.Log.Note("plan", "the operator's %s %s is done", method, route)
			return true
		}
		o.host.Sleep(context.Background(), orderEvery)
	}
	return false
}

// hold keeps an order in force for a fault's time, in which Redis must gain none of the rooms that list gives.
func (o *operator) hold(f Fault, route string, broken invariant, workers []string, list func() []string) {
	o.undo = append(o.undo, route)
	o.working.Go(func() {
		if o.order(http.MethodPut, route, "", f.For) {
			since, before := o.fleet.Net.Elapsed(), list()
			o.host.Sleep(context.Background(), f.For)
			for _, room := range list() {
				if !slices.Contains(before, room) {
					o.report(Violation{Invariant: broken, Since: since, Room: room, Workers: workers, Detail: "it came while " + route + " stood"})
				}
			}
		}
		o.order(http.MethodDelete, route, "", recoveryBound)
	})
}

// members lists a set or a sorted set of the directory's.
func (o *operator) members(command, key string, more ...string) (names []string) {
	reply, _ := o.fleet.Redis.Do(append([]string{command, o.fleet.Key(key)}, more...)...) // cannot fail
	for _, name := range reply.([]any) {
		text := name.(string)
		names = append(names, text[strings.Index(text, ":")+1:])
	}
	return names
}

func holdMaintenance(r *run, f Fault, _ []*simnet.Host) func() {
	o := r.theOperator()
	o.hold(f, "maintenance", maintenanceHolds, nil, func() []string { return o.members("ZRANGE", "rooms", "0", "-1") })
	return nil
}

func holdCordon(r *run, f Fault, on []*simnet.Host) func() {
	o := r.theOperator()
	for _, n := range r.fleet.Running(cluster.Worker) {
		if n.Host == on[0] {
			o.hold(f, "workers/"+n.ID+"/cordon", cordonHolds, []string{n.Name}, func() []string { return o.members("SMEMBERS", "worker:"+n.ID+":rooms") })
		}
	}
	return nil
}

// postNotice leaves a notice standing, unless its time is up before the run's.
func postNotice(r *run, f Fault, _ []*simnet.Host) func() {
	o := r.theOperator()
	o.working.Go(func() {
		o.order(http.MethodPut, "notice", fmt.Sprintf(`{"text":"since %v","seconds":%d}`, f.At, 1+int(10*f.For.Seconds())), recoveryBound)
	})
	return nil
}

// tryCanary runs the next release with half of the new rooms, and then rolls it back.
func tryCanary(r *run, _ Fault, _ []*simnet.Host) func() {
	o := r.theOperator()
	if o.canary != nil {
		return nil
	}
	r.fleet.Release = releases["deploy-next"]
	o.canary = r.fleet.Launch(cluster.Worker, "--track=canary", "--track-share=0.5")
	r.nodes.positions[canaryPosition] = o.canary
	return func() {
		o.working.Go(func() { o.order(http.MethodPost, "tracks/canary/rollback", "", 2*orderPatience) })
	}
}

// finish follows the last fault. It takes back every order but a notice, and checks that a canary is emptied by its rollback.
func (o *operator) finish() {
	o.working.Wait()
	for _, route := range o.undo {
		o.order(http.MethodDelete, route, "", orderPatience) // a worker that has gone refuses
	}
	if o.canary == nil || o.canary.Host.Dead() {
		return
	}
	o.order(http.MethodPost, "tracks/canary/rollback", "", recoveryBound)
	o.within(recoveryBound, rollbackEmpties, func() string {
		if left := o.members("SMEMBERS", "worker:"+o.canary.ID+":rooms"); len(left) > 0 {
			return fmt.Sprint("the canary still has ", left)
		}
		return ""
	})
}

func (o *operator) checkNotice() {
	o.within(recoveryBound, noticeShown, func() string {
		var standing admin.Announcement
		if err := o.admin().TryAdmin("notice", &standing); err != nil {
			return err.Error()
		}
		for _, p := range o.players {
			if room := p.current(); room == nil || room.Notice() != standing.Text {
				return fmt.Sprintf("%s does not show %q", p.name, standing.Text)
			}
		}
		return ""
	})
}

// checkCanary reports each room that started on the canary soon after it had on another worker.
func (o *operator) checkCanary() {
	last := map[string]sim.Entry{}
	for _, e := range o.fleet.Log.Entries() {
		if room := e.Text("room"); e.Message == "room started" && o.canary != nil {
			if before := last[room]; e.From == o.canary.Name && before.From != "" && before.From != e.From && e.At-before.At < canaryAfter {
				o.report(Violation{Invariant: canaryIsolated, At: e.At, Since: before.At, Room: room, Detail: "it came from " + before.From})
			}
			last[room] = e
		}
	}
}
