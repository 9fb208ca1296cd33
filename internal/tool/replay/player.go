// Package replay serves a recording to a game's ordinary spectator page. Everyone
// who watches shares one playhead.
package replay

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/recording"
	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	slowest, fastest = 0.125, 8.0
	// maxCatchUp bounds the ticks of one wake-up, so that slow rules play slowly and the controls still answer.
	maxCatchUp = 100 * time.Millisecond
	// spectators is the one stream that the room sends, as it would to a gateway.
	spectators engine.ViewerID = 1
)

// position is what the page's controls show.
type position struct {
	First    proto.Tick `json:"first"`
	Last     proto.Tick `json:"last"`
	Tick     proto.Tick `json:"tick"`
	TickRate int        `json:"tick_rate"`
	Paused   bool       `json:"paused"`
	Speed    float64    `json:"speed"`
	Notes    []string   `json:"notes"`
	Fault    string     `json:"fault"`
}

// command changes what it names.
type command struct {
	Paused *bool       `json:"paused"`
	Speed  *float64    `json:"speed"`
	Seek   *proto.Tick `json:"seek"`
}

// player is the playhead, and the sockets that follow it.
type player struct {
	recording *recording.Recording
	game      *room.Game
	build     string

	mu        sync.Mutex
	cursor    *recording.Cursor
	shown     *room.Room // the cursor's room as viewers know it
	timeline  int
	lastEvent uint32
	paused    bool
	speed     float64
	owed      float64          // ticks
	fault     error            // until the next seek
	viewers   map[*socket]bool // true once it has a keyframe
	controls  map[*socket]bool
}

// run returns the loop that moves the playhead.
func (p *player) run() func(context.Context) {
	last, pinged := time.Now(), time.Now()
	return loop.Every(clock.System(), 4*time.Millisecond, func(context.Context) {
		p.mu.Lock()
		defer p.mu.Unlock()
		now := time.Now()
		p.advance(min(now.Sub(last), maxCatchUp))
		last = now
		// Pings are frequent because a page's timeouts run at the replay's speed.
		if now.Sub(pinged) >= 100*time.Millisecond {
			pinged = now
			p.sendPosition()
			for v := range p.viewers {
				v.send([]byte{wire.DownPing, 0, 0})
			}
		}
	})
}

// advance waits while nobody watches.
func (p *player) advance(elapsed time.Duration) {
	if p.paused || len(p.viewers) == 0 {
		return
	}
	for p.owed += elapsed.Seconds() * p.speed * float64(p.recording.TickRate); p.owed >= 1 && !p.paused; p.owed-- {
		p.show(p.cursor.Step())
	}
}

// show sends what the cursor has reached, unless it got there with an error.
func (p *player) show(err error) {
	if err == nil {
		err = p.emit()
	}
	if p.fault = err; err != nil || p.cursor.Done() {
		p.paused, p.owed = true, 0
	}
	if p.paused {
		p.sendPosition()
		p.hold()
	}
}

// hold makes pages show exactly the cursor's tick. A page draws a little in the past,
// except at the start of a timeline, when it has nothing older.
func (p *player) hold() {
	if p.fault == nil {
		p.shown = nil
		p.fault = p.emit()
	}
}

func (p *player) emit() (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("the game's View panics at tick %d: %v", p.cursor.Tick(), panicked)
		}
	}()
	if p.shown != p.cursor.Room {
		p.shown = p.cursor.Room
		p.shown.RemoveDelay()
		p.timeline++
		p.lastEvent = p.shown.Watch(spectators, nil).Event
		for v := range p.viewers {
			p.welcome(v)
		}
		p.shown.Refresh()
	}
	if _, err = p.shown.Emit(p); err == nil {
		err = p.shown.Receive(spectators, wire.AppendAck(nil, wire.UpEventAck, p.lastEvent), 0)
	}
	return err
}

// Frame implements engine.Sink.
func (p *player) Frame(_ engine.ViewerID, kind wire.FrameKind, number uint32, message []byte) {
	if kind == wire.Event {
		p.lastEvent = number
	}
	message = slices.Clone(message)
	for v, synced := range p.viewers {
		if synced || kind != wire.Delta {
			p.viewers[v] = synced || kind == wire.Keyframe
			v.send(message)
		}
	}
}

func (p *player) welcome(v *socket) {
	setup := p.shown.Setup()
	p.viewers[v] = false
	v.sendJSON(wire.ServerMessage{Welcome: &proto.Welcome{
		Room: setup.ID, Game: p.recording.Game, Role: proto.RoleSpectator, TickRate: p.recording.TickRate, Seats: setup.Seats,
		Build: p.build, Timeline: fmt.Sprint(p.timeline), Event: p.lastEvent, Options: setup.Options, Schema: p.game.Schema(),
	}})
}

// watch adds a viewer, or starts its stream again.
func (p *player) watch(v *socket) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fault != nil { // the room may be half way through a tick
		fault := p.fault
		p.show(p.cursor.Seek(max(p.cursor.Tick(), 1) - 1))
		p.fault = fault
	}
	p.welcome(v)
	p.shown.Watch(spectators, &p.lastEvent)
	p.shown.Refresh()
	if err := p.emit(); err != nil {
		p.show(err)
	}
}

func (p *player) forget(v *socket) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.viewers, v)
	delete(p.controls, v)
}

func (p *player) execute(text []byte) {
	var c command
	if json.Unmarshal(text, &c) != nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.Speed != nil {
		p.speed = min(max(*c.Speed, slowest), fastest)
	}
	if c.Paused != nil {
		if p.paused = *c.Paused; !p.paused && c.Seek == nil && (p.cursor.Done() || p.fault != nil) {
			c.Seek = new(proto.Tick)
		}
	}
	if c.Seek != nil {
		p.show(p.cursor.Seek(*c.Seek))
	} else if c.Paused != nil && p.paused {
		p.show(p.fault)
	}
	p.sendPosition()
}

func (p *player) sendPosition() {
	r := p.recording
	at := position{r.First(), r.Last(), p.cursor.Tick(), r.TickRate, p.paused, p.speed, append(slices.Clone(r.Notes), r.Ending), ""}
	if p.fault != nil {
		at.Fault = fmt.Sprintf("Stopped: %v.", p.fault)
	}
	for c := range p.controls {
		c.sendJSON(at)
	}
}
