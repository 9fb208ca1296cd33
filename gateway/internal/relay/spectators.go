package relay

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// ringEvents and ringBytes bound the events that are kept for spectators who are paused.
	ringEvents = 1024
	ringBytes  = 256 << 10
	// audienceEvery is how often an unchanged number of spectators is reported to the worker.
	audienceEvery = 2 * time.Second
)

// audience is what a gateway keeps in order to speak for all its spectators of one view of a room.
type audience struct {
	follows proto.PlayerID // zero for the common view
	welcome proto.Welcome
	event   uint32   // the last one received in order
	ring    [][]byte // ends with that event
	bytes   int      // in the ring

	reported   int // how many spectators the worker was last told of
	reportedAt time.Duration
}

// restart takes a worker's welcome, and reports whether it was readable.
func (a *audience) restart(data []byte) bool {
	var w proto.Welcome
	if json.Unmarshal(data, &w) != nil {
		return false
	}
	if w.Timeline != a.welcome.Timeline || w.Event > a.event {
		a.event = w.Event
		a.ring = nil
		a.bytes = 0
	}
	a.welcome = w
	return true
}

func (a *audience) addEvent(message []byte) {
	a.event++
	a.ring = append(a.ring, slices.Clone(message))
	a.bytes += len(message)
	for len(a.ring) > 1 && (len(a.ring) > ringEvents || a.bytes > ringBytes) {
		a.bytes -= len(a.ring[0])
		a.ring[0] = nil
		a.ring = a.ring[1:]
	}
}

// since returns the events after a number, and false if some are no longer held.
func (a *audience) since(event uint32) ([][]byte, bool) {
	if event > a.event || int(a.event-event) > len(a.ring) {
		return nil, false
	}
	return a.ring[len(a.ring)-int(a.event-event):], true
}

// welcomeSpectator lets a spectator go on from its last event if it can, and else from the present.
func (s *stream) welcomeSpectator(now time.Duration, v *Viewer) {
	if v.watcher.holdForScreening(now) {
		return
	}
	w := s.audience.welcome
	if _, held := s.audience.since(v.event); !held || v.timeline != w.Timeline {
		v.event = s.audience.event
		v.timeline = w.Timeline
	}
	w.Event = v.event
	v.welcome(now, encode(wire.ServerMessage{Welcome: &w}))
	s.replayEvents(now, v)
}

// welcomeNewcomer brings a spectator into a stream that has begun. In any other, the worker's welcome will.
func (s *stream) welcomeNewcomer(now time.Duration, v *Viewer) {
	if s.state == attaching {
		return
	}
	s.welcomeSpectator(now, v)
	if !v.watcher.held() {
		s.needKeyframe(now, keyframeForNewcomer)
	}
}

// replayEvents sends a spectator the events that it lacks, and reports whether they were all held.
func (s *stream) replayEvents(now time.Duration, v *Viewer) bool {
	missed, held := s.audience.since(v.event)
	for i := 0; i < len(missed) && !v.flow.paused() && !v.watcher.held(); i++ {
		v.event++
		v.flow.forward(now, missed[i])
	}
	return held
}

// shareEvent passes an event on, and acknowledges it for all spectators.
func (s *stream) shareEvent(now time.Duration, number uint32, message []byte) {
	if number == s.audience.event+1 {
		s.audience.addEvent(message)
		for _, v := range s.viewers {
			s.replayEvents(now, v)
		}
	}
	s.send(bus.Client, 0, wire.AppendAck(nil, wire.UpEventAck, s.audience.event))
}

func (s *stream) reportAudience(now time.Duration) {
	s.audience.reported = len(s.viewers)
	s.audience.reportedAt = now
	s.send(bus.Audience, uint64(len(s.viewers)), nil)
}
