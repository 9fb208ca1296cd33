package bots

import (
	"sync"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/proto"
)

// meter records what one bot sees.
type meter struct {
	mu sync.Mutex
	reading
}

type reading struct {
	rooms     []string
	connected bool
	closed    bool
	seatLost  bool
	// cause is the last reason for which the bot was refused or cut off.
	cause error

	snapshots, bytes int
	// first is when the first snapshot came, and last the latest one or the first welcome.
	first, last time.Time
	tick        proto.Tick
	maxGap      time.Duration
	maxRollback proto.Tick

	disconnects, decodeErrors int
}

func (m *meter) read() reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reading
}

func (m *meter) welcome(w proto.Welcome) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.rooms) == 0 || m.rooms[len(m.rooms)-1] != w.Room {
		m.rooms, m.tick, m.last = append(m.rooms, w.Room), 0, time.Now()
	}
	m.connected, m.closed = true, false
}

func (m *meter) snapshot(s *client.Snapshot) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if m.snapshots == 0 {
		m.first = now
	}
	m.snapshots++
	m.bytes += s.Size
	m.maxGap, m.last = max(m.maxGap, now.Sub(m.last)), now
	if s.Tick < m.tick {
		m.maxRollback = max(m.maxRollback, m.tick-s.Tick)
	}
	m.tick = s.Tick
}

func (m *meter) status(s client.Status) {
	if s.Err == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.connected {
		m.disconnects++
	}
	m.connected, m.closed, m.cause = false, s.State == client.Closed, s.Err
	m.seatLost = m.seatLost || m.closed && len(m.rooms) > 0
}

func (m *meter) decodeError(error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.decodeErrors++
}
