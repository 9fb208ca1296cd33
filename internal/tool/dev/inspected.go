package dev

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// ownViewer is the inspector's place among the spectators.
	ownViewer engine.ViewerID = math.MaxUint32
	// tapFor is how long a stream is still decoded after the last question about it.
	tapFor = 3 * time.Second
	// mostWarnings is how many of a room's warnings are kept for the page.
	mostWarnings = 50
)

// inspected is a room that answers the inspector between ticks. While nobody asks, it does nothing.
type inspected struct {
	room.Layer
	inspector *Inspector
	// Safe for any goroutine.
	game, key string
	players   atomic.Int64
	questions chan question
	closed    chan struct{}

	// Owned by the room's goroutine.
	listed   bool
	asked    time.Time // by the page, about any viewer
	taps     map[proto.PlayerID]*tap
	out      engine.Sink
	parts    rates[int] // bytes, by index in Game.Parts
	warnings []string
	audience audienceCounts
}

type question struct {
	viewer proto.PlayerID
	answer chan *roomDetail
}

// roomDetail is a room as the page shows it.
type roomDetail struct {
	ID   string     `json:"id"`
	Game string     `json:"game"`
	Tick proto.Tick `json:"tick"`
	// Age and Alarm are in seconds, and Messages names those that the game takes from its backend.
	Age      float64           `json:"age"`
	Alarm    float64           `json:"alarm"`
	Listing  string            `json:"listing"`
	Messages []string          `json:"messages"`
	Players  []seated          `json:"players"`
	Warnings []string          `json:"warnings"`
	Audience audienceCounts    `json:"audience"`
	State    []state.TextTable `json:"state"`
	// View is what the viewer has decoded, and is nil until its keyframe.
	View []state.TextTable `json:"view"`
	// Tables is over all viewers, and Fields for the one.
	Tables []share `json:"tables"`
	Fields []share `json:"fields"`
}

type seated struct {
	ID        proto.PlayerID `json:"id"`
	Name      string         `json:"name"`
	Connected bool           `json:"connected"`
	Followed  bool           `json:"followed"`
}

func newInspected(in *Inspector, inner room.Layer) *inspected {
	return &inspected{
		Layer: inner, inspector: in, game: inner.Bare().Game().Info().Name, key: inner.Bare().Setup().Key,
		questions: make(chan question), closed: make(chan struct{}),
		taps: map[proto.PlayerID]*tap{},
	}
}

func (r *inspected) ask(ctx context.Context, viewer proto.PlayerID) *roomDetail {
	q := question{viewer, make(chan *roomDetail, 1)}
	for questions := r.questions; ; questions = nil {
		select {
		case questions <- q:
		case answer := <-q.answer:
			return answer
		case <-r.closed:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

func (r *inspected) Emit(out engine.Sink) (*engine.Report, error) {
	if len(r.taps) > 0 {
		r.out, out = out, r
	}
	report, err := r.Layer.Emit(out)
	if err != nil {
		return nil, err
	}
	r.warnings = append(r.warnings, report.Warnings[:min(len(report.Warnings), mostWarnings-len(r.warnings))]...)
	r.players.Store(int64(len(r.Players())))
	if !r.listed {
		r.listed = true
		r.inspector.mu.Lock()
		r.inspector.rooms[r.Bare().Setup().ID] = r
		r.inspector.mu.Unlock()
	}
	if len(r.taps) > 0 || time.Since(r.asked) <= tapFor {
		r.afterTapped(report)
	}
	select {
	case q := <-r.questions:
		q.answer <- r.describe(q.viewer)
	default:
	}
	return report, nil
}

// Frame passes a frame on, and shows it to its viewer's tap.
func (r *inspected) Frame(v engine.ViewerID, kind wire.FrameKind, number uint32, message []byte) {
	for p, t := range r.taps {
		if held, ok := r.Bare().ViewerOf(p); ok && held == v || p == 0 && v == ownViewer {
			t.take(kind, number, message)
		}
	}
	if v != ownViewer {
		r.out.Frame(v, kind, number, message)
	}
}

func (r *inspected) afterTapped(report *engine.Report) {
	for i, bytes := range report.PartBytes {
		r.parts.add(i, float64(bytes))
	}
	if t := r.taps[0]; t != nil && t.lastEvent != 0 {
		_ = r.Receive(ownViewer, wire.AppendAck(nil, wire.UpEventAck, t.lastEvent), 0) // a well-formed message is never refused
	}
	for p, t := range r.taps {
		if time.Since(t.asked) > tapFor {
			if delete(r.taps, p); p == 0 {
				r.Detach(ownViewer)
			}
		}
	}
}

func (r *inspected) tap(p proto.PlayerID) *tap {
	t := r.taps[p]
	if t == nil {
		t = newTap(r.Bare().Game().Types())
		if r.taps[p] = t; p == 0 {
			r.Watch(ownViewer, nil)
		} else if v, ok := r.Bare().ViewerOf(p); ok {
			r.Resync(v)
		}
	}
	t.asked = time.Now()
	return t
}

func (r *inspected) describe(viewer proto.PlayerID) *roomDetail {
	d := &roomDetail{ID: r.Bare().Setup().ID, Game: r.game, Tick: r.Tick(), Warnings: slices.Clone(r.warnings), State: r.Bare().AsText()}
	d.Age = r.Slept().Seconds() + float64(d.Tick)/float64(r.Bare().Game().Info().TickRate)
	d.Alarm, d.Listing = r.Alarm().Seconds(), string(r.Listing())
	for _, m := range r.Bare().Game().Types().Backend {
		d.Messages = append(d.Messages, m.Route)
	}
	d.Audience = r.audience
	if time.Since(r.asked) > tapFor {
		r.parts = rates[int]{}
	}
	r.asked = time.Now()
	for _, p := range r.Players() {
		_, connected := r.Bare().ViewerOf(p.ID)
		d.Players = append(d.Players, seated{p.ID, p.Name, connected, r.Bare().IsFollowed(p.ID)})
	}
	if _, connected := r.Bare().ViewerOf(viewer); viewer == 0 || connected {
		d.View, d.Fields = r.tap(viewer).describe(viewer)
	}
	perSecond := r.parts.read()
	for i, name := range r.Bare().Game().Parts() {
		d.Tables = append(d.Tables, share{name, perSecond[i]})
	}
	for _, shares := range [][]share{d.Tables, d.Fields} {
		slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(b.Bytes, a.Bytes) })
	}
	return d
}

func (r *inspected) Close(why engine.Exit) {
	close(r.closed)
	r.inspector.mu.Lock()
	if id := r.Bare().Setup().ID; r.inspector.rooms[id] == r {
		delete(r.inspector.rooms, id)
	}
	r.inspector.mu.Unlock()
	r.Layer.Close(why)
}
