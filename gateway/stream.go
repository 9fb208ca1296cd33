package gateway

import (
	"slices"
	"time"

	"github.com/coder/websocket"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// keyframeEvery spaces one stream's requests for a keyframe, whoever causes them.
const keyframeEvery = 200 * time.Millisecond

// stream is a numbered run of snapshots from a worker: one player's, or the one
// that all of this gateway's spectators of a room share. Its room's lock guards it.
//
// A conn is synced while it has had every snapshot since a keyframe. A delta goes
// only to synced conns, and any conn that misses one waits for a keyframe.
type stream struct {
	room   *room
	id     uint64
	player *conn // nil for spectators
	conns  []*conn
	only   [1]*conn // the memory of a player's conns

	open    bool // the current owner has welcomed it
	current bool // number is valid: nothing was lost since the last keyframe
	number  uint32
	// wanted is why some conn waits for a keyframe, if one does.
	wanted               keyframeCause
	heard, called, asked time.Duration

	shared *sharedState // for spectators
}

func (s *stream) send(kind bus.Kind, number uint64, data []byte) {
	if r := s.room; r.worker != "" {
		// Any owner may have these, and the fence would be a fifth of an input's bytes.
		r.gateway.outbox.Send(r.worker, bus.Room{ID: r.id}, bus.Item{Kind: kind, Stream: s.id, Number: number, Data: data})
	}
}

// call asks the owner to start the stream, or to end it if its player is leaving.
// It is repeated until answered.
func (s *stream) call(now time.Duration) {
	r, c := s.room, s.player
	if s.called = now; r.worker == "" {
		return
	}
	out := r.gateway.outbox
	switch {
	case c == nil:
		out.SendJSON(r.worker, r.address(), bus.Attach, s.id, bus.Attachment{Timeline: s.shared.welcome.Timeline, Event: s.shared.event})
		s.reportAudience(now)
	case c.leaving != 0:
		out.SendJSON(r.worker, r.address(), bus.Leave, s.id, bus.Departure{Session: c.identity.Session, Generation: c.generation, Reason: errLeft})
	case !c.closing.Load():
		out.SendJSON(r.worker, r.address(), bus.Attach, s.id, bus.Attachment{Player: &c.profile, Generation: c.generation, Fresh: !c.welcomed.Load() && !c.resuming})
		c.reportRoundTrip()
		for input := range c.recent.all(now) {
			s.send(bus.Client, 0, input)
		}
	}
}

func (s *stream) add(c *conn, now time.Duration) {
	if s.conns = append(s.conns, c); len(s.conns) == 1 {
		s.call(now)
	} else if s.open {
		s.greet(c, now)
		s.needKeyframe(keyframeForNewcomer, now)
	}
}

func (s *stream) remove(c *conn) {
	if i := slices.Index(s.conns, c); i >= 0 {
		last := len(s.conns) - 1
		s.conns[i], s.conns[last] = s.conns[last], nil
		s.conns = s.conns[:last]
	}
}

func (s *stream) closeAll(reason *proto.Error) {
	for _, c := range s.conns {
		c.dismiss(reason)
	}
}

// welcome starts the stream again. A keyframe follows without being asked for.
func (s *stream) welcome(data []byte, now time.Duration) {
	if s.player == nil && !s.shared.restart(data) {
		return
	}
	s.open, s.current, s.wanted, s.heard, s.asked = true, false, keyframeForNewcomer, now, now
	for _, c := range s.conns {
		if s.player == nil {
			s.greet(c, now)
		} else {
			c.write(websocket.MessageText, slices.Concat([]byte(`{"welcome":`), data, []byte(`}`)))
			c.greeted(now)
		}
	}
}

func (c *conn) greeted(now time.Duration) {
	c.synced, c.state = false, wire.RoomLive
	c.bar(now)
	if !c.welcomed.Swap(true) {
		c.gateway.metrics.joined(c, now-c.entered)
	}
}

// receive takes a record of the current owner, once the stream is open.
func (s *stream) receive(record bus.Item, now time.Duration) {
	if now-s.heard > silentAfter {
		for _, c := range s.conns {
			c.tell(wire.RoomLive)
		}
	}
	s.heard = now
	number := uint32(record.Number)
	switch record.Kind {
	case bus.Delta:
		if s.expect(number-1, now) {
			s.number = number
			s.forwardDelta(record.Data, now)
		}
	case bus.Idle:
		s.expect(number, now)
	case bus.Keyframe:
		s.forwardKeyframe(number, record.Data, now)
	case bus.Event, bus.Notice:
		if s.player == nil && record.Kind == bus.Event {
			s.shareEvent(number, record.Data, now)
		} else if s.player != nil && !s.player.flow.paused() { // else the worker or the client sends again
			s.player.forward(record.Data, now)
		}
	}
}

// expect reports whether the stream stands at that number, and otherwise starts to mend it.
func (s *stream) expect(number uint32, now time.Duration) bool {
	if s.current && s.number != number {
		s.current = false
		s.needKeyframe(keyframeForGap, now)
	}
	return s.current
}

func (s *stream) forwardDelta(message []byte, now time.Duration) {
	for _, c := range s.conns {
		if c.synced = c.synced && !c.flow.paused(); c.synced {
			c.forward(message, now)
		}
	}
}

func (s *stream) forwardKeyframe(number uint32, message []byte, now time.Duration) {
	repeats := s.current && s.number == number // the delta that synced conns just got
	s.current, s.number, s.wanted = true, number, ""
	for _, c := range s.conns {
		if repeats && c.synced {
			continue
		}
		if c.synced = !c.flow.paused(); c.synced {
			c.forward(message, now)
		}
	}
}

// catchUp brings a conn that was paused back to the present.
func (s *stream) catchUp(c *conn, now time.Duration) {
	if s.player == nil && s.open && !s.replayEvents(c, now) {
		s.greet(c, now)
	}
	if !c.synced {
		s.needKeyframe(keyframeForSlowClient, now)
	}
}

func (s *stream) needKeyframe(cause keyframeCause, now time.Duration) {
	if s.wanted == "" {
		s.wanted = cause
	}
	s.askForKeyframe(now)
}

func (s *stream) askForKeyframe(now time.Duration) {
	if s.open && s.wanted != "" && now-s.asked >= keyframeEvery && now-s.heard <= silentAfter {
		s.asked = now
		s.send(bus.Resync, 0, nil)
		s.room.gateway.metrics.keyframes.WithLabelValues(string(s.wanted)).Inc()
	}
}
