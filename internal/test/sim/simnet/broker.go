package simnet

import (
	"math/rand/v2"
	"slices"

	"github.com/nats-io/nats.go"
)

// Broker stands in for a NATS cluster. Like core NATS, it delivers at most once, keeps
// one publisher's order, and answers "no responders" to a request that nobody
// subscribes to. A Partition between two of its clients is a broken route: their
// messages vanish and neither is told.
type Broker struct {
	// Host is where clients connect. Partition or Delay a client from it.
	Host   *Host
	random *rand.Rand

	outages  int
	sessions []*session
	filters  []*Filter
}

// Message is a bus message on its way to one subscriber.
type Message struct {
	From, To *Host
	Subject  string
	Data     []byte
}

// Filter says whether to lose a message. It runs under the network's lock.
type Filter func(Message) bool

// session is one connection of a client. The two ends learn of its end at different times.
type session struct {
	client   *BusClient
	up, down queue
	// subscriptions are those that the broker has heard of.
	subscriptions []*subscription
}

// NewBroker starts a broker on a host of its own.
func (n *Net) NewBroker(name string) *Broker {
	return &Broker{Host: n.Host(name, Machine{}), random: n.Rand(name)}
}

// Stop drops every client, and refuses them until restart is called.
func (b *Broker) Stop() (restart func()) {
	return b.Host.net.nest(func(by int) {
		b.outages += by
		for b.outages > 0 && len(b.sessions) > 0 {
			b.drop(b.sessions[0])
		}
	})
}

// Disconnect drops a host's connection, as a server that dies or that gives up on a
// slow consumer does. What was on its way to the host is lost.
func (b *Broker) Disconnect(h *Host) {
	b.Host.net.mu.Lock()
	defer b.Host.net.mu.Unlock()
	for _, s := range slices.Clone(b.sessions) {
		if s.client.host == h {
			for i := range s.down.waiting {
				s.down.waiting[i].arrive = func() {}
			}
			b.drop(s)
		}
	}
}

// Lose loses the messages that a filter chooses, until heal is called.
func (b *Broker) Lose(filter Filter) (heal func()) {
	return b.Host.net.nest(func(by int) {
		if by > 0 {
			b.filters = append(b.filters, &filter)
		} else {
			b.filters = slices.DeleteFunc(b.filters, func(f *Filter) bool { return f == &filter })
		}
	})
}

func (b *Broker) drop(s *session) {
	b.sessions = slices.DeleteFunc(b.sessions, func(other *session) bool { return other == s })
	s.down.send(func() { s.client.disconnect(s) })
}

// route passes a message to its subscribers, and reports whether there are any.
func (b *Broker) route(from *session, m *nats.Msg) bool {
	var all, sharing []func()
	for _, to := range b.sessions {
		for _, sub := range to.subscriptions {
			if sub.subject != m.Subject {
				continue
			}
			forward := func() { b.forward(from, to, m, sub.handle) }
			if sub.shared {
				sharing = append(sharing, forward)
			} else {
				all = append(all, forward)
			}
		}
	}
	if len(sharing) > 0 {
		all = append(all, sharing[b.random.IntN(len(sharing))])
	}
	for _, forward := range all {
		forward()
	}
	return len(all) > 0
}

func (b *Broker) forward(from, to *session, m *nats.Msg, handle nats.MsgHandler) {
	message := Message{from.client.host, to.client.host, m.Subject, m.Data}
	if b.Host.net.link(message.From, message.To).partitions > 0 || slices.ContainsFunc(b.filters, func(lose *Filter) bool { return (*lose)(message) }) {
		return
	}
	to.toClient(func() { handle(m) })
}

// toClient has f called at the client, if it is still on this connection by then.
func (s *session) toClient(f func()) {
	s.down.send(func() {
		if s.client.session == s {
			f()
		}
	})
}

// toBroker has f called at the broker, if that still has this connection by then.
func (s *session) toBroker(f func()) {
	s.up.send(func() {
		if slices.Contains(s.client.broker.sessions, s) {
			f()
		}
	})
}
