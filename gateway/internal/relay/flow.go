package relay

import (
	"encoding/binary"
	"encoding/json"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/wire"
)

const (
	pingEvery      = time.Second
	pingEveryBytes = 64 << 10
	// A client is behind when a ping has waited this long, or this much is unacknowledged.
	maxPingWait       = 2500 * time.Millisecond
	maxUnacknowledged = 1 << 20
	// maxPings keeps the one-byte ids of unanswered pings distinct.
	maxPings = 64

	asText, asBinary = true, false
)

// flow sends to one client, and knows how far behind it is. Kernel buffers hide a
// stalled reader for megabytes, so only a pong counts as proof: it acknowledges all
// that was sent before its ping. A client that is behind is paused until it catches up.
type flow struct {
	client             Client // nil once it is closed
	metrics            *Metrics
	synced             bool          // the client has the snapshot that the next delta builds on
	pausedAt           time.Duration // zero while forwarding
	sent, acknowledged int           // bytes of snapshots and events
	backlog            int           // bytes that the kernel had yet to take at the last write
	pings              []ping        // unanswered, oldest first
	last               ping
	samples            [5]time.Duration // of the round trip
	sampled            int
	buffer             [2 + binary.MaxVarintLen32]byte
	told               wire.RoomState
}

type ping struct {
	id   byte
	at   time.Duration
	sent int
}

func encode(message wire.ServerMessage) []byte {
	data, _ := json.Marshal(message) // any raw JSON in it has been parsed before
	return data
}

func (f *flow) write(message []byte, text bool) {
	if f.client != nil {
		f.backlog = f.client.Send(message, text)
		f.metrics.sentBytes.Add(float64(len(message)))
	}
}

// tell sends the room's state if it has changed.
func (f *flow) tell(state wire.RoomState) {
	if f.told != state {
		f.told = state
		f.write(encode(wire.ServerMessage{Status: &wire.Status{State: state}}), asText)
	}
}

// forward sends a snapshot or an event, and takes a ping along when one is nearly due.
func (f *flow) forward(now time.Duration, message []byte) {
	f.write(message, asBinary)
	f.sent += len(message)
	if f.behind(now) {
		f.pausedAt = now
		f.metrics.slowClients.Inc()
		f.ping(now)
	} else if f.sent-f.last.sent >= pingEveryBytes || now-f.last.at >= pingEvery-2*MaintainEvery {
		f.ping(now)
	}
}

// forwardSnapshot skips a paused client, which then needs a keyframe.
func (f *flow) forwardSnapshot(now time.Duration, message []byte) {
	f.synced = !f.paused()
	if f.synced {
		f.forward(now, message)
	}
}

func (f *flow) ping(now time.Duration) {
	if len(f.pings) == maxPings {
		return
	}
	f.last = ping{f.last.id + 1, now, f.sent}
	f.pings = append(f.pings, f.last)
	roundTrip := uint64((f.roundTrip() + time.Millisecond - 1) / time.Millisecond)
	f.write(binary.AppendUvarint(append(f.buffer[:0], wire.DownPing, f.last.id), roundTrip), asBinary)
}

// findPing returns the index of an unanswered ping, or -1.
func (f *flow) findPing(id byte) int {
	return slices.IndexFunc(f.pings, func(p ping) bool { return p.id == id })
}

// acknowledge takes the answer to the ping at an index, and returns how long it took.
func (f *flow) acknowledge(now time.Duration, i int) time.Duration {
	took := max(now-f.pings[i].at, 0) // now may be the start of a poll
	f.acknowledged = f.pings[i].sent
	f.pings = slices.Delete(f.pings, 0, i+1)
	f.samples[f.sampled%len(f.samples)] = took
	f.sampled++
	return took
}

func (f *flow) paused() bool { return f.pausedAt != 0 }

func (f *flow) waited(now time.Duration) time.Duration {
	if len(f.pings) == 0 {
		return 0
	}
	return now - f.pings[0].at
}

func (f *flow) behind(now time.Duration) bool {
	return f.waited(now) > maxPingWait || f.sent-f.acknowledged > maxUnacknowledged || f.backlog > maxUnacknowledged
}

// stalled reports whether the client has stopped answering or reading for longer than limit.
func (f *flow) stalled(now, limit time.Duration) bool {
	return f.waited(now) > limit || f.paused() && f.backlog > maxUnacknowledged && now-f.pausedAt > limit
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
