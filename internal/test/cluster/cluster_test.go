package cluster

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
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

func TestNATSProxyLosesOnlyChosenMessagesFromAnotherNode(t *testing.T) {
	t.Parallel()
	c := New(t, Config{NATSNodes: 2, Cold: true})
	c.NATS[0].Start()
	c.NATS[1].Start()
	c.NATS[1].Kill()
	c.NATS[1].Start()
	proxy := NewNATSProxy(t, c.NATS[0])
	receiver, err := nats.Connect(proxy.URL(), nats.Timeout(Patience))
	check(t, err)
	defer receiver.Close()
	sender, err := nats.Connect(c.NATS[1].URL(), nats.Timeout(Patience))
	check(t, err)
	defer sender.Close()
	sub, err := receiver.SubscribeSync("x")
	check(t, err)
	proxy.Drop(func(_ string, body []byte) bool { return string(body) == "lost" })
	Eventually(t, "a dropped message", func() bool { return sender.Publish("x", []byte("lost")) == nil && proxy.Dropped() > 0 })

	proxy.BlackHole()
	check(t, sender.Publish("x", []byte("held\r\nback")))
	if m, err := sub.NextMsg(100 * time.Millisecond); err == nil {
		t.Fatalf("%q crossed a black hole", m.Data)
	}
	proxy.Heal()
	if m, err := sub.NextMsg(Patience); err != nil || string(m.Data) != "held\r\nback" {
		t.Fatalf("after Heal: %v, %v", m, err)
	}
	proxy.Cut()
	Eventually(t, "the client to notice the cut", func() bool { return !receiver.IsConnected() })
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
