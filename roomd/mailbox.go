package roomd

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
)

// The most that may wait for one room's next tick. Newer records are dropped,
// which their senders handle like a loss on the bus.
const (
	mailboxLetters = 16384
	mailboxBytes   = 4 << 20
)

// gateway is a sender of records, and the way back to it.
type gateway struct {
	peer  bus.Peer
	heard atomic.Int64 // Clock.Now of its last batch
}

type letter struct {
	from    *gateway
	arrived time.Duration
	bus.Item
}

type mail struct {
	letters []letter
	data    []byte // holds the letters' Data
}

// mailbox carries records from the inbox goroutine to a room.
type mailbox struct {
	mu      sync.Mutex
	filling mail
	reading mail // owned by the room
}

func (m *mailbox) put(l letter) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	f := &m.filling
	if len(f.letters) >= mailboxLetters || len(f.data)+len(l.Data) > mailboxBytes {
		return false
	}
	f.data = append(f.data, l.Data...)
	l.Data = f.data[len(f.data)-len(l.Data):]
	f.letters = append(f.letters, l)
	return true
}

// take returns the waiting letters, which are valid until the next call.
func (m *mailbox) take() []letter {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.filling, m.reading = mail{m.reading.letters[:0], m.reading.data[:0]}, m.filling
	return m.reading.letters
}

// dispatch sorts a batch into rooms' mailboxes.
func (w *worker) dispatch(batch *bus.Batch) {
	now := w.Clock.Now()
	from := w.sender(batch.From, now)
	for record, ok := batch.Next(); ok; record, ok = batch.Next() {
		r := w.find(batch.RoomID)
		if r == nil && (record.Kind == bus.Host || record.Kind == bus.Attach) && ident.Valid(string(batch.RoomID)) {
			r = w.host(string(batch.RoomID))
		}
		switch {
		case r == nil, record.Kind == bus.Host:
		case record.Kind == bus.Ended:
			r.stop()
		case record.Kind == bus.Deposed:
			if r.playing.Load() && batch.Fence.Above(r.claim.Fence) {
				r.stop()
			}
		case !r.mail.put(letter{from, now, record}):
			w.metrics.mailDropped.Inc()
		}
	}
}

func (w *worker) sender(peer bus.Peer, now time.Duration) *gateway {
	g := w.gateways[peer]
	if g == nil {
		for other, old := range w.gateways {
			if now-time.Duration(old.heard.Load()) > time.Hour {
				delete(w.gateways, other)
			}
		}
		g = &gateway{peer: peer}
		w.gateways[peer] = g
	}
	g.heard.Store(int64(now))
	return g
}
