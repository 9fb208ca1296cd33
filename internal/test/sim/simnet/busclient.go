package simnet

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
)

// These follow the options that the bus gives nats.go.
const (
	pingEvery      = time.Second
	unansweredPing = 2
	reconnectWait  = 150 * time.Millisecond
	maxPayload     = 1 << 20
)

// BusClient is a host's connection to a Broker. It implements bus.Transport, and
// reconnects by itself until it is closed.
type BusClient struct {
	broker *Broker
	host   *Host

	session       *session // nil while disconnected
	closed        bool
	subscriptions []*subscription
	requests      int
}

type subscription struct {
	subject string
	shared  bool
	handle  nats.MsgHandler
}

// Connect returns a new client on a host.
func (b *Broker) Connect(h *Host) *BusClient {
	c := &BusClient{broker: b, host: h}
	defer c.lock()()
	h.onKill = append(h.onKill, c.close)
	c.reconnect()
	return c
}

func (c *BusClient) lock() (unlock func()) {
	c.host.net.mu.Lock()
	return c.host.net.mu.Unlock
}

func (c *BusClient) reconnect() {
	b, n := c.broker, c.host.net
	s := &session{client: c, up: queue{link: n.link(c.host, b.Host)}, down: queue{link: n.link(b.Host, c.host)}}
	switch {
	case c.closed:
	case b.outages > 0 || s.up.cut():
		c.host.after(reconnectWait, c.reconnect)
	default:
		c.session, b.sessions = s, append(b.sessions, s)
		c.sendSubscriptions()
		c.keepPinging(s, new(int))
	}
}

func (c *BusClient) keepPinging(s *session, unanswered *int) {
	c.host.after(pingEvery, func() {
		if c.session != s || *unanswered == unansweredPing {
			c.disconnect(s)
			return
		}
		*unanswered++
		c.roundTrip(func() { *unanswered = 0 })
		c.keepPinging(s, unanswered)
	})
}

func (c *BusClient) roundTrip(done func()) {
	s := c.session
	s.toBroker(func() { s.toClient(done) })
}

func (c *BusClient) disconnect(s *session) {
	if s != nil && c.session == s {
		c.session = nil
		s.toBroker(func() { c.broker.drop(s) })
		c.host.after(reconnectWait, c.reconnect)
	}
}

func (c *BusClient) sendSubscriptions() {
	if s, all := c.session, slices.Clone(c.subscriptions); s != nil {
		s.toBroker(func() { s.subscriptions = all })
	}
}

func (c *BusClient) subscribe(sub *subscription) {
	c.subscriptions = append(c.subscriptions, sub)
	c.sendSubscriptions()
}

func (c *BusClient) unsubscribe(sub *subscription) {
	c.subscriptions = slices.DeleteFunc(c.subscriptions, func(other *subscription) bool { return other == sub })
	c.sendSubscriptions()
}

func (c *BusClient) publish(m *nats.Msg, unheard func()) error {
	s := c.session
	switch {
	case s == nil:
		return nats.ErrReconnectBufExceeded
	case len(m.Data) > maxPayload:
		return nats.ErrMaxPayload
	}
	s.toBroker(func() {
		if !c.broker.route(s, m) && unheard != nil {
			s.toClient(unheard)
		}
	})
	return nil
}

// Publish implements bus.Transport.
func (c *BusClient) Publish(subject string, data []byte) error {
	defer c.lock()()
	return c.publish(&nats.Msg{Subject: subject, Data: slices.Clone(data)}, nil)
}

// RequestWithContext implements bus.Transport.
func (c *BusClient) RequestWithContext(ctx context.Context, subject string, data []byte) (*nats.Msg, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	replies := make(chan *nats.Msg, 2)
	unlock := c.lock()
	c.requests++
	inbox := &subscription{subject: fmt.Sprintf("reply.%p.%d", c, c.requests), handle: func(m *nats.Msg) { replies <- m }}
	c.subscribe(inbox)
	err := c.publish(&nats.Msg{Subject: subject, Reply: inbox.subject, Data: slices.Clone(data)}, func() { replies <- nil })
	unlock()
	defer func() {
		defer c.lock()()
		c.unsubscribe(inbox)
	}()
	if err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case reply := <-replies:
		if reply == nil {
			return nil, nats.ErrNoResponders
		}
		return reply, nil
	}
}

// Forward implements bus.Transport.
func (c *BusClient) Forward(subject string, to chan *nats.Msg) error {
	defer c.lock()()
	c.subscribe(&subscription{subject: subject, handle: func(m *nats.Msg) {
		select {
		case to <- m:
		default:
		}
	}})
	return nil
}

// Share implements bus.Transport.
func (c *BusClient) Share(subject string, handle nats.MsgHandler, stopped func()) (stop func(), err error) {
	defer c.lock()()
	open := true
	sub := &subscription{subject: subject, shared: true, handle: func(m *nats.Msg) {
		if open {
			handle(m)
		}
	}}
	c.subscribe(sub)
	finish := func() {
		if open {
			open = false
			stopped()
		}
	}
	return func() {
		defer c.lock()()
		c.unsubscribe(sub)
		if c.session == nil {
			finish()
			return
		}
		c.roundTrip(finish)
		c.host.after(pingEvery, finish)
	}, nil
}

// FlushWithContext implements bus.Transport.
func (c *BusClient) FlushWithContext(ctx context.Context) error {
	answered := make(chan struct{})
	unlock := c.lock()
	if c.session != nil {
		c.roundTrip(func() { close(answered) })
	}
	unlock()
	select {
	case <-answered:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// IsConnected implements bus.Transport.
func (c *BusClient) IsConnected() bool {
	defer c.lock()()
	return c.session != nil
}

// MaxPayload implements bus.Transport.
func (*BusClient) MaxPayload() int64 { return maxPayload }

// Close implements bus.Transport.
func (c *BusClient) Close() {
	defer c.lock()()
	c.close()
}

func (c *BusClient) close() {
	c.closed = true
	c.disconnect(c.session)
}
