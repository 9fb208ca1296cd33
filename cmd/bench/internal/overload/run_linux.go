package overload

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/roomtide/roomtide/cmd/bench/internal/load"
	"github.com/roomtide/roomtide/internal/test/cluster"
)

// Run prints each row's results as it gets them.
func Run(ctx context.Context, config Config, out, log io.Writer) error {
	rows := map[string][]func(*trial){
		"workers":        {func(t *trial) { t.offerRooms(2) }, func(t *trial) { t.offerRooms(6) }},
		"fairness":       {func(t *trial) { t.growHeavy(10) }, func(t *trial) { t.growHeavy(97) }},
		"gateway":        {(*trial).offerPlayers},
		"spread":         {(*trial).spread},
		"rest":           {(*trial).rest},
		"large":          {(*trial).large},
		"sizing":         {func(t *trial) { t.size(10_000, false) }, func(t *trial) { t.size(100_000, false) }},
		"sizing-cluster": {func(t *trial) { t.size(10_000, true) }, func(t *trial) { t.size(100_000, true) }},
	}
	for _, name := range config.Rows {
		for _, run := range rows[name] {
			if err := cluster.Run(log, func(t cluster.T) { run(&trial{T: t, ctx: ctx, out: out}) }); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

// trial is one fleet, from its start to its end.
type trial struct {
	cluster.T
	*cluster.Cluster
	ctx context.Context
	out io.Writer
}

// start runs a gateway and a matchmaker, with default timings and limits.
func (t *trial) start() {
	const gogc = "GOGC=25"
	t.Cluster = cluster.New(t.T, cluster.Config{
		Binary: cluster.Build(t.T, "./cmd/bench/internal/load/arena"), Gateways: 1, Matchmakers: 1,
		Flags: map[cluster.Kind][]string{cluster.Gateway: {gogc, "--pprof"}, cluster.Worker: {gogc, "--rooms=5000", "--pprof"}, cluster.Matchmaker: {gogc}},
	})
}

// startOn starts a service that has only one core.
func (t *trial) startOn(core int, kind cluster.Kind, flags ...string) *cluster.Service {
	s := t.Start(kind, append(flags, "GOMAXPROCS=1")...)
	t.pin(s.Pid(), core)
	return s
}

// pinFleet puts the processes that are running, this one too, on one core.
func (t *trial) pinFleet(core int) {
	var all unix.CPUSet
	t.check(unix.SchedGetaffinity(0, &all))
	t.Cleanup(func() { t.setAffinity(os.Getpid(), all) })
	for _, pid := range []int{os.Getpid(), t.NATS[0].Pid(), t.Redis.Pid(), t.Running(cluster.Matchmaker)[0].Pid(), t.Running(cluster.Gateway)[0].Pid()} {
		t.pin(pid, core)
	}
}

func (t *trial) pin(pid, core int) {
	var set unix.CPUSet
	set.Set(core)
	t.setAffinity(pid, set)
}

func (t *trial) setAffinity(pid int, set unix.CPUSet) {
	threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	t.check(err)
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		_ = unix.SchedSetaffinity(id, &set) // the thread may have ended
	}
}

func (t *trial) check(err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func (t *trial) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-t.ctx.Done():
		t.Fatalf("interrupted")
	}
}

func (t *trial) report(format string, args ...any) { fmt.Fprintf(t.out, format+"\n", args...) }

// harm describes what overload must never cause.
func (t *trial) harm() string {
	return fmt.Sprintf("%.0f workers declared dead, %.0f matches failed", t.Metric(cluster.Matchmaker, "roomtide_sweep_changes_total", "change=died"),
		t.Metric(cluster.Worker, "roomtide_room_stops_total", "fate=failed"))
}

// cpu returns the CPU time that a process has used.
func (t *trial) cpu(pid int) time.Duration {
	used, _, err := load.Usage(pid)
	t.check(err)
	return used
}
