package clock

import (
	"context"
	"testing"
	"time"
)

var machine = system{time.Now()}

// onEachPath runs a test on this platform's alarm, and on one with only Go's timers.
func onEachPath(t *testing.T, test func(t *testing.T, sleepUntil func(time.Duration), stop func())) {
	for name, create := range map[string]func(context.Context) func(time.Duration){
		"native": machine.Alarm,
		"portable": func(ctx context.Context) func(time.Duration) {
			return func(at time.Duration) { machine.Sleep(ctx, at-machine.Now()) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			test(t, create(ctx), stop)
		})
	}
}

func TestAnAlarmNeverRingsEarly(t *testing.T) {
	onEachPath(t, func(t *testing.T, sleepUntil func(time.Duration), _ func()) {
		for i := range 60 {
			at := machine.Now() + time.Duration(i%12-2)*300*time.Microsecond
			if sleepUntil(at); machine.Now() < at {
				t.Fatalf("sleep %d ended %v early", i, at-machine.Now())
			}
		}
	})
}

func TestAnAlarmEndsWithItsContext(t *testing.T) {
	onEachPath(t, func(t *testing.T, sleepUntil func(time.Duration), stop func()) {
		time.AfterFunc(time.Millisecond, stop)
		at := machine.Now() + time.Minute
		for range 2 {
			if sleepUntil(at); machine.Now() >= at {
				t.Fatal("it slept on")
			}
		}
	})
}
