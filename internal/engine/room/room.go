package room

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// Room implements engine.Room.
type Room struct {
	game  *Game
	rules Rules
	world *state.World

	// What the rules can observe or decide. A checkpoint holds all of it.
	setup      engine.Setup
	tick       proto.Tick
	source     rand.PCG
	players    []*player // by id
	lastPlayer proto.PlayerID
	interval   int
	ended      bool
	result     json.RawMessage
	calls      calls
	door       door

	// What the rules use while they run.
	options map[string]any
	random  *rand.Rand
	passing *player       // during Admit and Leave
	kicks   []engine.Kick // to be carried out when they return

	// The connections, which end with this copy of the room.
	viewers map[engine.ViewerID]*viewer
	now     time.Duration // of the last Step
	encoder *codec.Encoder
	frame   *codec.Frame
	due     bool // a snapshot is due
	crowd   crowd

	journal          journal
	report, reported engine.Report

	// Scratch space.
	message []byte
	input   codec.Input
	command codec.Command
	seated  []engine.Player
}

// player is a seat.
type player struct {
	engine.Player
	connected bool
	active    proto.Tick // of its last command, or input that differed from the one before
	inputs    inputQueue
	commands  commandQueue
	events    queue
	viewer    *viewer // nil without one
}

// open returns a room with a zero world, whose rules have not run.
func (g *Game) open(setup engine.Setup) (*Room, error) {
	setup.Seats = cmp.Or(setup.Seats, g.spec.Info.Seats)
	setup.Options = slices.Clone(setup.Options)
	r := &Room{
		game: g, setup: setup, interval: 1, due: true,
		viewers: map[engine.ViewerID]*viewer{},
		encoder: codec.NewEncoder(g.schema.Wire),
		frame:   g.schema.Wire.NewFrame(),
	}
	if err := r.readOptions(); err != nil {
		return nil, err
	}
	r.source.Seed(setup.Seed, ^setup.Seed)
	r.random = rand.New(&r.source)
	r.rules = g.spec.New(Host{r})
	r.world = g.schema.Open(r.rules.World, max(minHistory, g.ticks(g.spec.MaxRewind))+1, r.send)
	delay := g.spec.SpectatorDelay
	if seconds, ok := r.options[delayOption].(int); ok {
		delay = time.Duration(seconds) * time.Second
	}
	r.crowd.open(r, proto.Tick(g.ticks(delay)))
	return r, nil
}

// readOptions is lenient, because another release may have resolved them: an
// option that is missing or no longer valid takes its default.
func (r *Room) readOptions() error {
	var given map[string]any
	if len(r.setup.Options) > 0 {
		if err := json.Unmarshal(r.setup.Options, &given); err != nil {
			return fmt.Errorf("read options: %w", err)
		}
	}
	r.options = map[string]any{}
	for _, o := range r.game.spec.Info.Options {
		number, isNumber := given[o.Name].(float64)
		choice, _ := given[o.Name].(string)
		switch {
		case len(o.Choices) > 0:
			r.options[o.Name] = o.Choices[max(slices.Index(o.Choices, choice), 0)]
		case isNumber && number >= float64(o.Min) && number <= float64(o.Max):
			r.options[o.Name] = int(number)
		default:
			r.options[o.Name] = o.Default
		}
	}
	return nil
}

// derive runs the game's Derive. It may draw random numbers, since they come from
// the room's seed and are the same after every restore.
func (r *Room) derive() {
	if r.rules.Derive != nil {
		kept := r.source
		r.source.Seed(^r.setup.Seed, r.setup.Seed)
		r.rules.Derive()
		r.source = kept
		r.world.Reindex()
	}
}

// settle follows each call of the rules that may have changed the room.
func (r *Room) settle() {
	r.world.Normalize()
	for i := 0; i < len(r.kicks); i++ { // a Leave may kick too
		if p := r.player(r.kicks[i].Player); p != nil {
			r.report.Kicked = append(r.report.Kicked, r.kicks[i])
			r.unseat(p)
		}
	}
	r.kicks = r.kicks[:0]
}

func (r *Room) findPlayer(id proto.PlayerID) (int, bool) {
	return slices.BinarySearchFunc(r.players, id, func(p *player, id proto.PlayerID) int { return cmp.Compare(p.ID, id) })
}

func (r *Room) player(id proto.PlayerID) *player {
	if i, ok := r.findPlayer(id); ok {
		return r.players[i]
	}
	return nil
}

// Join implements engine.Room.
func (r *Room) Join(profile wire.Profile) (proto.PlayerID, error) {
	switch {
	case r.ended:
		return 0, errors.New("the room has ended")
	case len(r.players) >= r.setup.Seats:
		return 0, fmt.Errorf("all %d seats are taken", r.setup.Seats)
	}
	w := r.journal.record(recordArrival)
	writeProfile(w, profile)
	writeArrival(w, profile.Arrival)
	profile.Claims, profile.Payload = slices.Clone(profile.Claims), slices.Clone(profile.Payload)
	r.lastPlayer++
	id := r.lastPlayer
	who := engine.Player{ID: id, Profile: profile}
	if err := r.admit(who); err != nil {
		return 0, err
	}
	r.seat(who)
	if r.rules.Join != nil {
		r.rules.Join(id)
	}
	r.settle()
	return id, nil
}

func (r *Room) seat(who engine.Player) *player {
	p := &player{Player: who, active: r.tick, inputs: r.game.newInputQueue()}
	r.players = append(r.players, p)
	return p
}

// Leave implements engine.Room.
func (r *Room) Leave(id proto.PlayerID) {
	if p := r.player(id); p != nil {
		r.journal.record(recordLeave).Uint(uint64(id))
		r.unseat(p)
		r.settle()
	}
}

func (r *Room) unseat(p *player) {
	if p.viewer != nil {
		r.Detach(p.viewer.id)
	}
	i, _ := r.findPlayer(p.ID)
	r.players = slices.Delete(r.players, i, i+1)
	if r.rules.Leave != nil && !r.ended {
		r.passing = p
		r.rules.Leave(p.ID)
		r.passing = nil
	}
	r.door.forget(p.ID)
	r.world.RemoveOwned(p.ID)
	r.world.Normalize()
}

// Players implements engine.Room.
func (r *Room) Players() []engine.Player {
	r.seated = r.seated[:0]
	for _, p := range r.players {
		r.seated = append(r.seated, p.Player)
	}
	return r.seated
}

// SetConnected implements engine.Room.
func (r *Room) SetConnected(id proto.PlayerID, connected bool) {
	if p := r.player(id); p != nil && p.connected != connected {
		p.connected = connected
		w := r.journal.record(recordConnected)
		w.Uint(uint64(id))
		w.Bool(connected)
	}
}

// Step implements engine.Room. Once the game has ended the room it does nothing.
func (r *Room) Step(now time.Duration) {
	if r.ended {
		return
	}
	r.now = now
	r.beginTick()
	for _, p := range r.players {
		if r.rules.Apply != nil {
			r.applyInputs(p)
		}
		r.deliverCommand(p)
	}
	r.endTick()
}

func (r *Room) beginTick() {
	r.tick++
	r.world.Reindex()
	r.journal.record(recordTick)
}

func (r *Room) endTick() {
	r.journal.Uint(uint64(actionEnd))
	if r.rules.Step != nil {
		r.world.Reindex()
		r.rules.Step()
	}
	r.calls.forgetAnswered()
	r.settle()
	if r.sentTick() {
		r.due = true
		r.world.Remember(r.tick)
	}
}

func (r *Room) sentTick() bool { return r.tick%proto.Tick(r.interval) == 0 }

// Tick implements engine.Room.
func (r *Room) Tick() proto.Tick { return r.tick }

// World points to the game's world.
func (r *Room) World() unsafe.Pointer { return r.rules.World }

// Edited makes the room ready to go on after a test has changed its world.
func (r *Room) Edited() { r.world.Normalize() }

// Diff names the first thing that the rules can observe in which two rooms of one
// game differ, or returns "".
func (r *Room) Diff(other *Room) string {
	if d := r.world.Diff(other.world); d != "" {
		return d
	}
	switch {
	case r.source != other.source:
		return "Room.Rand has been used a different number of times"
	case len(r.players) != len(other.players):
		return fmt.Sprintf("Room.NumPlayers is %d and %d", len(r.players), len(other.players))
	case !reflect.DeepEqual(append([]Call{}, r.calls.open...), append([]Call{}, other.calls.open...)):
		return "they have made different backend calls"
	case r.door.locks != other.door.locks || len(r.door.transfers) != len(other.door.transfers):
		return "the locks or the transfers differ"
	case r.interval != other.interval:
		return fmt.Sprintf("the send interval is %d and %d", r.interval, other.interval)
	case r.ended != other.ended || string(r.result) != string(other.result):
		return fmt.Sprintf("the result is %q and %q", r.result, other.result)
	case r.crowd.events.last() != other.crowd.events.last():
		return "the spectators were sent a different number of events"
	}
	for i, p := range r.players {
		if p.events.last() != other.players[i].events.last() {
			return fmt.Sprintf("player %d was sent a different number of events", p.ID)
		}
	}
	return ""
}
