package bus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"
)

// inboxMessages bounds the messages that wait for the handler. NATS drops newer
// ones past it, which receivers see as a gap.
const inboxMessages = 4096

// Inbox receives the batches sent to a process.
type Inbox struct {
	conn     *Conn
	messages chan *nats.Msg
}

// Listen subscribes to the process's own subject and any others. They share one
// queue, so one sender's messages keep their order across subjects.
func (c *Conn) Listen(also ...Peer) (*Inbox, error) {
	in := &Inbox{conn: c, messages: make(chan *nats.Msg, inboxMessages)}
	for _, peer := range append(also, Peer(c.self)) {
		if err := c.nats.Forward(c.subject(peer), in.messages); err != nil {
			return nil, fmt.Errorf("subscribe to %s: %w", peer, err)
		}
	}
	return in, nil
}

// Run hands batches to handle, one at a time, until ctx ends.
func (in *Inbox) Run(ctx context.Context, handle func(*Batch)) {
	var parts assembler
	complain := rate.Sometimes{Interval: 10 * time.Second}
	for {
		select {
		case <-ctx.Done():
			return
		case m := <-in.messages:
			in.conn.metrics.receivedBytes.Add(float64(len(m.Data)))
			batch, err := parts.add(m.Data)
			if batch != nil {
				handle(batch)
				err = batch.err
			}
			switch {
			case errors.Is(err, errLostPart):
				in.conn.metrics.dropped.WithLabelValues(dropLostPart).Inc()
			case err != nil:
				in.conn.metrics.dropped.WithLabelValues(dropMalformed).Inc()
				complain.Do(func() { in.conn.log.Warn("unreadable bus message", "subject", m.Subject, "error", err) })
			}
		}
	}
}
