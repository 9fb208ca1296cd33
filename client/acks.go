package client

import (
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/wire"
)

// ackEvery keeps a flood of events from carrying their answers over the gateway's rate limit.
const ackEvery = 50 * time.Millisecond

// acks answers events: at once after a quiet spell, and otherwise several at a time.
type acks struct {
	send func([]byte)

	mu      sync.Mutex
	number  uint32
	owed    bool
	sentAt  time.Time
	timer   *time.Timer
	message []byte
}

func (a *acks) acknowledge(number uint32) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.number = number
	if a.owed {
		return
	}
	a.owed = true
	switch wait := ackEvery - time.Since(a.sentAt); {
	case wait <= 0:
		a.pay()
	case a.timer != nil:
		a.timer.Reset(wait)
	default:
		a.timer = time.AfterFunc(wait, func() {
			a.mu.Lock()
			defer a.mu.Unlock()
			a.pay()
		})
	}
}

func (a *acks) pay() {
	if a.owed {
		a.owed, a.sentAt = false, time.Now()
		a.message = wire.AppendAck(a.message[:0], wire.UpEventAck, a.number)
		a.send(a.message)
	}
}

// forget drops an answer that is owed, because its number may mean another event in a new stream.
func (a *acks) forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.owed = false
}
