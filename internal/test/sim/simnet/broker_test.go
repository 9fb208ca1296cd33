package simnet

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
)

// busPair is a publisher on host a, and a subscriber to "x" on host b.
type busPair struct {
	t                     *testing.T
	net                   *Net
	broker                *Broker
	a, b                  *Host
	publisher, subscriber *BusClient
	inbox                 chan *nats.Msg
}

func onBus(t *testing.T, test func(t *testing.T, p busPair)) {
	onNet(t, func(t *testing.T, n *Net, a, b *Host) {
		broker := n.NewBroker("nats")
		p := busPair{t, n, broker, a, b, broker.Connect(a), broker.Connect(b), make(chan *nats.Msg, 100)}
		must(t, p.subscriber.Forward("x", p.inbox))
		time.Sleep(maxHop)
		test(t, p)
	})
}

// publish sends each byte of text as a message.
func (p busPair) publish(text string) {
	p.t.Helper()
	for i := range len(text) {
		must(p.t, p.publisher.Publish("x", []byte{text[i]}))
	}
}

// receives checks all that arrives within half a second.
func (p busPair) receives(want string) {
	p.t.Helper()
	time.Sleep(time.Second / 2)
	var got strings.Builder
	for len(p.inbox) > 0 {
		got.Write((<-p.inbox).Data)
	}
	if got.String() != want {
		p.t.Fatalf("received %q, want %q", got.String(), want)
	}
}

func TestTheBusKeepsAPublishersOrderAndLosesOnlyChosenMessages(t *testing.T) {
	onBus(t, func(t *testing.T, p busPair) {
		heal := p.broker.Lose(func(m Message) bool { return m.From == p.a && m.To == p.b && m.Data[0] == '-' })
		must(t, p.publisher.Publish("y", []byte("another subject")))
		p.publish("abc-def-ghi")
		p.receives("abcdefghi")
		heal()
		p.publish("-")
		p.receives("-")
	})
}

func TestAPartitionBetweenClientsLosesMessagesAndTellsNeither(t *testing.T) {
	onBus(t, func(t *testing.T, p busPair) {
		heal := p.net.Partition(p.a, p.b)
		p.publish("lost")
		time.Sleep(time.Minute)
		if !p.publisher.IsConnected() || !p.subscriber.IsConnected() {
			t.Fatal("a client has noticed")
		}
		heal()
		p.publish("new")
		p.receives("new")
	})
}

func TestAClientCutOffFromTheBrokerNoticesByItsPingsAndSubscribesAgain(t *testing.T) {
	onBus(t, func(t *testing.T, p busPair) {
		heal := p.net.Partition(p.b, p.broker.Host)
		p.publish("lost")
		time.Sleep(unansweredPing * pingEvery)
		if !p.subscriber.IsConnected() {
			t.Fatal("it gave up early")
		}
		time.Sleep(pingEvery)
		if p.subscriber.IsConnected() {
			t.Fatal("it has not noticed")
		}
		heal()
		p.receives("")
		p.publish("once")
		p.receives("once")
	})
}

func TestNothingIsBufferedWhileTheBrokerIsStopped(t *testing.T) {
	onBus(t, func(t *testing.T, p busPair) {
		restart := p.broker.Stop()
		time.Sleep(time.Second)
		if err := p.publisher.Publish("x", []byte("stale")); err == nil {
			t.Fatal("a publish succeeded")
		}
		restart()
		p.receives("")
		p.publish("new")
		p.receives("new")
	})
}

func TestAFrozenSubscriberGetsItsMessagesLateUnlessItIsDropped(t *testing.T) {
	onBus(t, func(_ *testing.T, p busPair) {
		thaw := p.b.Freeze()
		p.publish("late")
		p.receives("")
		thaw()
		p.receives("late")

		thaw = p.b.Freeze()
		p.publish("lost")
		p.receives("")
		p.broker.Disconnect(p.b)
		thaw()
		p.receives("")
	})
}

func TestARequestGoesToOneSharerOrFindsNoResponders(t *testing.T) {
	onBus(t, func(t *testing.T, p busPair) {
		request := func() (*nats.Msg, error) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return p.publisher.RequestWithContext(ctx, "ask", nil)
		}
		if _, err := request(); !errors.Is(err, nats.ErrNoResponders) {
			t.Fatalf("with no subscriber: %v", err)
		}
		handled := make(chan string, 100)
		for _, name := range []string{"c", "d"} {
			sharer := p.broker.Connect(p.net.Host(name, Machine{}))
			_, err := sharer.Share("ask", func(m *nats.Msg) {
				handled <- name
				go func() { _ = sharer.Publish(m.Reply, []byte(name)) }() // a handler runs under the network's lock
			}, func() {})
			must(t, err)
		}
		time.Sleep(maxHop)
		const requests = 20
		answers := map[string]int{}
		for range requests {
			reply, err := request()
			must(t, err)
			answers[string(reply.Data)]++
		}
		if len(handled) != requests || len(answers) != 2 {
			t.Fatalf("%d requests were handled %d times, and answered by %v", requests, len(handled), answers)
		}
		// A request that is lost has responders, so it times out.
		p.broker.Lose(func(Message) bool { return true })
		if _, err := request(); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("a lost request gave %v", err)
		}
	})
}
