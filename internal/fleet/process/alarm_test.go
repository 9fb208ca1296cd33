package process

import (
	"context"
	"testing"
	"time"
)

// onEachPath runs a test on this platform's alarm, and on one with only Go's timers.
func onEachPath(t *testing.T, test func(t *testing.T, a *Alarm, stop func())) {
	for name, create := range map[string]func(context.Context) *Alarm{
		"native": NewAlarm, "portable": func(ctx context.Context) *Alarm { return &Alarm{ctx: ctx} },
	} {
		t.Run(name, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			test(t, create(ctx), stop)
		})
	}
}

func TestAnAlarmNeverRingsEarly(t *testing.T) {
	onEachPath(t, func(t *testing.T, a *Alarm, _ func()) {
		for i := range 60 {
			at := Now() + time.Duration(i%12-2)*300*time.Microsecond
			if a.SleepUntil(at); Now() < at {
				t.Fatalf("sleep %d ended %v early", i, at-Now())
			}
		}
	})
}

func TestAnAlarmEndsWithItsContext(t *testing.T) {
	onEachPath(t, func(t *testing.T, a *Alarm, stop func()) {
		time.AfterFunc(time.Millisecond, stop)
		at := Now() + time.Minute
		for range 2 {
			if a.SleepUntil(at); Now() >= at {
				t.Fatal("it slept on")
			}
		}
	})
}
