package cluster

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestRedisKeepsItsDataOverStopAndLosesItOverKill(t *testing.T) {
	t.Parallel()
	r := New(t, Config{Secure: true}).Redis
	check(t, r.Client.Set(t.Context(), "key", "value", 0).Err())
	r.Stop()
	r.Start()
	if keys := r.Keys("*"); len(keys) != 1 {
		t.Fatalf("after Stop: keys %q", keys)
	}
	r.Kill()
	r.Start()
	if keys := r.Keys("*"); len(keys) != 0 {
		t.Fatalf("after Kill: keys %q", keys)
	}
}

func TestSentinelPromotesTheReplica(t *testing.T) {
	t.Parallel()
	c := New(t, Config{Sentinel: true, Secure: true})
	c.Redis.Kill()
	Eventually(t, "the promotion", func() bool { return c.Replica.Client.Set(t.Context(), "key", "value", 0).Err() == nil })
}

func TestRunStopsAtAFailureAndCleansUp(t *testing.T) {
	var steps []string
	err := Run(io.Discard, func(t T) {
		t.Cleanup(func() { steps = append(steps, "cleanup") })
		t.Fatalf("broken")
		steps = append(steps, "went on")
	})
	if err == nil || err.Error() != "broken" || !slices.Equal(steps, []string{"cleanup"}) {
		t.Fatalf("got %v after %q", err, steps)
	}
}

func TestALaterFlagReplacesAnEarlierOne(t *testing.T) {
	args, env := splitFlags(strings.Fields("--nats=a --nats-ca=b A=1 --nats=c A="))
	if !slices.Equal(args, []string{"--nats-ca=b", "--nats=c"}) || !slices.Equal(env, []string{"A="}) {
		t.Fatalf("got %q and %q", args, env)
	}
}
