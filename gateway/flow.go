package gateway

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/coder/websocket"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	pingEvery      = time.Second
	pingEveryBytes = 64 << 10
	// A client is behind when a ping has waited this long, or this much is unacknowledged.
	maxPingWait       = 2500 * time.Millisecond
	maxUnacknowledged = 1 << 20
	// maxPings keeps the one-byte ids of unanswered pings distinct.
	maxPings = 64
)

// flow knows how far behind a client is. Kernel buffers hide a stalled reader for
// megabytes, so only a pong counts as proof: it acknowledges all before its ping.
type flow struct {
	sent, acknowledged int // bytes of snapshots and events
	backlog            int // bytes that the kernel had yet to take at the last write
	pings              []ping
	last               ping
	pausedAt           time.Duration // zero while forwarding
	samples            [5]time.Duration
	sampled            int
	buffer             [2 + binary.MaxVarintLen32]byte
}

type ping struct {
	id   byte
	at   time.Duration
	sent int
}

func (f *flow) paused() bool { return f.pausedAt != 0 }

func (f *flow) waited(now time.Duration) time.Duration {
	if len(f.pings) == 0 {
		return 0
	}
	return now - f.pings[0].at
}

func (f *flow) behind(now time.Duration) bool {
	return f.waited(now) > maxPingWait || f.sent-f.acknowledged > maxUnacknowledged
}

// roundTrip is the median of the last samples, which one stall does not move.
func (f *flow) roundTrip() time.Duration {
	n := min(f.sampled, len(f.samples))
	if n == 0 {
		return 0
	}
	sorted := f.samples
	slices.Sort(sorted[:n])
	return sorted[(n-1)/2]
}

// forward sends a snapshot or an event, and takes a ping along when one is nearly due.
func (c *conn) forward(message []byte, now time.Duration) {
	f := &c.flow
	c.write(websocket.MessageBinary, message)
	f.sent += len(message)
	if f.behind(now) || f.backlog > maxUnacknowledged {
		c.pause(now)
	} else if f.sent-f.last.sent >= pingEveryBytes || now-f.last.at >= pingEvery-2*keepEvery {
		c.ping(now)
	}
}

func (c *conn) pause(now time.Duration) {
	c.flow.pausedAt = now
	c.gateway.metrics.slowClients.Inc()
	c.ping(now)
}

func (c *conn) ping(now time.Duration) {
	f := &c.flow
	if len(f.pings) == maxPings {
		return
	}
	f.last = ping{f.last.id + 1, now, f.sent}
	f.pings = append(f.pings, f.last)
	roundTrip := uint64((f.roundTrip() + time.Millisecond - 1) / time.Millisecond)
	c.write(websocket.MessageBinary, binary.AppendUvarint(append(f.buffer[:0], wire.DownPing, f.last.id), roundTrip))
}

func (c *conn) pong(id byte, now time.Duration) {
	f := &c.flow
	i := slices.IndexFunc(f.pings, func(p ping) bool { return p.id == id })
	if i < 0 {
		return
	}
	answered := f.pings[i]
	f.pings, f.acknowledged = slices.Delete(f.pings, 0, i+1), answered.sent
	took := max(now-answered.at, 0) // now may be the start of a poll
	f.samples[f.sampled%len(f.samples)] = took
	f.sampled++
	if c.role == proto.RolePlayer {
		c.gateway.metrics.roundTrip.Observe(took.Seconds())
		c.reportRoundTrip()
	}
	if f.paused() && f.acknowledged == f.sent && !f.behind(now) && f.backlog <= maxUnacknowledged {
		f.pausedAt = 0
		c.stream.catchUp(c, now)
	}
}

func (c *conn) reportRoundTrip() {
	if c.flow.sampled > 0 {
		c.stream.send(bus.RoundTrip, uint64(max(c.flow.roundTrip().Microseconds(), 1)), nil)
	}
}

// keepFlowing pings a quiet client, and closes one that has stopped answering or reading.
func (c *conn) keepFlowing(now time.Duration) {
	f, limit := &c.flow, c.gateway.flags.PongTimeout
	switch {
	case f.waited(now) > limit || f.paused() && f.backlog > maxUnacknowledged && now-f.pausedAt > limit:
		c.close(wire.Errorf(proto.CodeTimeout, "the client has not kept up for %v", limit))
	case now-f.last.at >= pingEvery-keepEvery/2:
		c.ping(now)
	}
}
