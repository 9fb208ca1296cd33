package roomd

import (
	"math"
	"testing"
	"time"
)

func TestADemandFollowsSteadyWorkAndIgnoresOnePause(t *testing.T) {
	for name, c := range map[string]struct {
		work func(tick int) time.Duration
		want time.Duration
	}{
		"steady":      {func(int) time.Duration { return time.Millisecond }, time.Millisecond},
		"every other": {func(tick int) time.Duration { return time.Duration(tick%2) * 2 * time.Millisecond }, time.Millisecond},
		"a pause":     {func(tick int) time.Duration { return time.Millisecond + time.Duration(tick/99)*time.Second }, time.Millisecond},
		"a jump":      {func(tick int) time.Duration { return time.Duration(tick/90) * 10 * time.Millisecond }, 10 * time.Millisecond},
	} {
		var d demand
		d.perTick.Store(-1)
		for tick := range 100 {
			if measured := d.add(c.work(tick), 1, false); measured != (tick == leastTicks-1) {
				t.Errorf("%s: measured is %v at tick %d", name, measured, tick)
			}
		}
		if got := time.Duration(d.perTick.Load()); (got - c.want).Abs() > c.want/5 {
			t.Errorf("%s: %v a tick, want about %v", name, got, c.want)
		}
	}
}

func TestAWorkerThatGetsLessCPUThanItHasIsFullAndThenRecovers(t *testing.T) {
	const needed = 1 // core, of 8
	m := meter{cores: 8, capacity: 8}
	after := func(windows, late int) float64 {
		for range windows {
			m.endWindow(m.from+loadWindow, 0, window{ticks: 100, late: late}, needed)
		}
		return math.Round(m.share(needed)*1000) / 1000
	}
	got := [...]float64{after(1, 100), after(1, 0), after(2, 30), after(35, 0), after(100, 0)}
	if want := [...]float64{0.125, 0.125, 1, 0.5, 0.125}; got != want {
		t.Errorf("the load was %v, want %v", got, want)
	}
}

func TestALoadCountsWhatTheProcessUsesBesideItsTicks(t *testing.T) {
	m := meter{cores: 1, capacity: 1}
	for range 20 {
		m.endWindow(m.from+time.Second, m.cpuThen+500*time.Millisecond, window{work: 200 * time.Millisecond}, 0.2)
	}
	if share := m.share(0.2); math.Abs(share-0.5) > 0.001 {
		t.Errorf("the load is %v", share)
	}
}
