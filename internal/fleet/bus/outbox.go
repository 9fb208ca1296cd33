package bus

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/loop"
)

const (
	// MaxFrame is the size in bytes of the largest message for a client.
	MaxFrame = 8 << 20
	// maxBatch bounds what may wait for one peer. Items past it are dropped.
	maxBatch = 32 << 20
	// keptBuffer is the largest buffer that is reused after a flush.
	keptBuffer = 1 << 20
	// A process with many peers spaces its batches of under smallBatch bytes, so as to send about mostMessages
	// a second. No item waits for more than longestSpacing. With up to fewPeers, nothing waits.
	mostMessages, fewPeers = 20_000, 80
	smallBatch             = 1 << 10
	longestSpacing         = 16 * time.Millisecond
)

// Outbox gathers items into one batch per peer and publishes them from its own
// goroutine, so that Send never waits for the network. Delivery is at most once.
// It is safe for concurrent use.
type Outbox struct {
	conn   *Conn
	linger time.Duration
	first  chan struct{} // an item is waiting
	hurry  chan struct{}
	held   atomic.Bool
	urgent atomic.Bool // the next flush keeps nothing back

	mu     sync.Mutex
	queues map[Peer]*queue
	filled []*queue

	// Owned by Run.
	sending []*queue
	packet  []byte
	batches uint32
}

type queue struct {
	subject string
	room    Room // of the last item in data
	data    []byte
	spare   []byte // owned by Run
	used    bool
	direct  bool      // it is for one gateway or worker
	sentAt  time.Time // only while batches are spaced
}

// NewOutbox returns an outbox in which an item waits at most linger for company.
func (c *Conn) NewOutbox(linger time.Duration) *Outbox {
	return &Outbox{
		conn: c, linger: linger, queues: map[Peer]*queue{},
		first: make(chan struct{}, 1), hurry: make(chan struct{}, 1),
	}
}

// Send queues a copy of item.
func (o *Outbox) Send(to Peer, room Room, item Item) {
	o.mu.Lock()
	defer o.mu.Unlock()
	q := o.queues[to]
	if q == nil {
		q = &queue{subject: o.conn.subject(to), direct: to.IsWorker() || to.isGateway()}
		o.queues[to] = q
	}
	if len(q.data)+len(item.Data)+256 > maxBatch {
		o.conn.metrics.dropped.WithLabelValues(dropOutboxFull).Inc()
		return
	}
	if len(q.data) == 0 {
		q.room, q.used = Room{}, true
		if o.filled = append(o.filled, q); len(o.filled) == 1 && !o.held.Load() {
			loop.Wake(o.first)
		}
		if to.isWitnesses() { // a tick's journal goes ahead of its frames
			copy(o.filled[1:], o.filled)
			o.filled[0] = q
		}
	}
	if room != q.room {
		q.room, q.data = room, room.appendTo(q.data)
	}
	q.data = item.appendTo(q.data)
}

// SendJSON queues an item whose data is body, which must be one of the
// package's or proto's message types.
func (o *Outbox) SendJSON(to Peer, room Room, kind Kind, stream uint64, body any) {
	data, err := json.Marshal(body)
	if err != nil {
		o.conn.log.Error("cannot encode a bus item", "kind", kind, "room", room.ID, "error", err)
		return
	}
	o.Send(to, room, Item{Kind: kind, Stream: stream, Data: data})
}

// Hold promises a Flush in a moment, so that items sent until then wake nobody.
func (o *Outbox) Hold() { o.held.Store(true) }

// Flush ends the wait for more items. It does not block.
func (o *Outbox) Flush() {
	o.held.Store(false)
	loop.Wake(o.hurry)
}

// FlushAll is a Flush that keeps no small batch back, for items that must arrive before what another process then sends.
func (o *Outbox) FlushAll() {
	o.urgent.Store(true)
	o.Flush()
}

// Run publishes until ctx ends, and then once more.
func (o *Outbox) Run(ctx context.Context) {
	defer o.publish()
	defer o.urgent.Store(true)
	linger := time.NewTimer(0)
	defer linger.Stop()
	forget := time.NewTicker(time.Minute)
	defer forget.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-forget.C:
			o.forgetIdlePeers()
		case <-o.hurry:
			o.publish()
		case <-o.first:
			linger.Reset(o.linger)
			select {
			case <-linger.C:
			case <-o.hurry:
				linger.Stop()
			}
			o.publish()
		}
	}
}

func (o *Outbox) publish() {
	o.mu.Lock()
	o.sending, o.filled = o.filled, o.sending[:0]
	if !o.urgent.Swap(false) && len(o.queues) > fewPeers {
		o.keepBackSmallBatches()
	}
	for _, q := range o.sending {
		q.spare, q.data = q.data, q.spare[:0]
	}
	select {
	case <-o.first:
	default:
	}
	if len(o.filled) > 0 {
		loop.Wake(o.first)
	}
	o.mu.Unlock()

	for _, q := range o.sending {
		o.batches++
		p := packet{sender: o.conn.self, batch: o.batches, total: uint32(len(q.spare))}
		limit := o.conn.maxBody()
		for rest := q.spare; len(rest) > 0; rest = rest[len(p.body):] {
			p.offset, p.body = p.total-uint32(len(rest)), rest[:min(len(rest), limit)]
			o.packet = p.appendTo(o.packet[:0])
			if !o.conn.publish(q.subject, o.packet) {
				break
			}
		}
		if cap(q.spare) > keptBuffer {
			q.spare = nil
		}
	}
}

// keepBackSmallBatches moves them from sending to filled. News for all gateways must not overtake any, so then none is kept.
func (o *Outbox) keepBackSmallBatches() {
	if all := o.queues[Gateways]; all != nil && len(all.data) > 0 {
		return
	}
	now, spacing := time.Now(), min(time.Duration(len(o.queues))*time.Second/mostMessages, longestSpacing-o.linger)
	o.sending = slices.DeleteFunc(o.sending, func(q *queue) bool {
		keep := q.direct && len(q.data) < smallBatch && now.Sub(q.sentAt) < spacing
		if keep {
			o.filled = append(o.filled, q)
		} else {
			q.sentAt = now
		}
		return keep
	})
}

func (o *Outbox) forgetIdlePeers() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for peer, q := range o.queues {
		if !q.used && len(q.data) == 0 {
			delete(o.queues, peer)
		}
		q.used = false
	}
}

// SendNow publishes one small item that belongs to no room, without an outbox.
func (c *Conn) SendNow(to Peer, item Item) {
	body := item.appendTo(nil)
	c.publish(c.subject(to), packet{sender: c.self, total: uint32(len(body)), body: body}.appendTo(nil))
}
