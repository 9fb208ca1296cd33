package gateway

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// The events that are kept for spectators who are paused.
const (
	ringEvents = 1024
	ringBytes  = 256 << 10
)

// sharedState is what a gateway keeps in order to speak for its spectators.
type sharedState struct {
	welcome proto.Welcome
	event   uint32   // the last one received in order
	ring    [][]byte // ends with that event
	bytes   int

	audience int // as last reported
	reported time.Duration
}

// restart takes a worker's welcome, and reports whether it was readable.
func (s *sharedState) restart(data []byte) bool {
	var w proto.Welcome
	if json.Unmarshal(data, &w) != nil {
		return false
	}
	if w.Timeline != s.welcome.Timeline || w.Event > s.event {
		s.event, s.ring, s.bytes = w.Event, nil, 0
	}
	s.welcome = w
	return true
}

// since returns the events after a number, and false if some are no longer held.
func (s *sharedState) since(event uint32) ([][]byte, bool) {
	if event > s.event || int(s.event-event) > len(s.ring) {
		return nil, false
	}
	return s.ring[len(s.ring)-int(s.event-event):], true
}

// greet welcomes one spectator, who goes on from its last event if it can, and else from the present.
func (s *stream) greet(c *conn, now time.Duration) {
	w := s.shared.welcome
	if _, held := s.shared.since(c.event); !held || c.timeline != w.Timeline {
		c.event, c.timeline = s.shared.event, w.Timeline
	}
	w.Event = c.event
	c.writeJSON(wire.ServerMessage{Welcome: &w})
	c.greeted(now)
	s.replayEvents(c, now)
}

// replayEvents sends a spectator the events that it lacks, and reports whether they were all held.
func (s *stream) replayEvents(c *conn, now time.Duration) bool {
	missed, held := s.shared.since(c.event)
	for _, message := range missed {
		if c.flow.paused() {
			break
		}
		c.event++
		c.forward(message, now)
	}
	return held
}

// shareEvent passes an event on, and acknowledges it for all spectators.
func (s *stream) shareEvent(number uint32, message []byte, now time.Duration) {
	shared := s.shared
	if number == shared.event+1 {
		shared.event, shared.ring, shared.bytes = number, append(shared.ring, slices.Clone(message)), shared.bytes+len(message)
		for len(shared.ring) > 1 && (len(shared.ring) > ringEvents || shared.bytes > ringBytes) {
			shared.bytes -= len(shared.ring[0])
			shared.ring[0], shared.ring = nil, shared.ring[1:]
		}
		for _, c := range s.conns {
			s.replayEvents(c, now)
		}
	}
	s.send(bus.Client, 0, wire.AppendAck(nil, wire.UpEventAck, shared.event))
}

func (s *stream) reportAudience(now time.Duration) {
	s.shared.audience, s.shared.reported = len(s.conns), now
	s.send(bus.Audience, uint64(len(s.conns)), nil)
}
