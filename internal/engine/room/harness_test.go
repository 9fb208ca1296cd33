package room_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/game"
)

// rig stands in for a worker, a gateway and clients around one room.
type rig[W, I any] struct {
	testing.TB
	*room.Room
	game  *room.Game
	now   time.Duration
	peers []*peer[W, I]
	// lose, if set, decides whether each frame or acknowledgement is lost.
	lose func() bool

	dropped    int
	overflowed []engine.ViewerID
	kicked     []engine.Kick
	warnings   []string
	report     *engine.Report
}

func compiled(def game.Definition) *room.Game { return engine.GameOf(def).(*room.Game) }

func newRig[W, I any](t testing.TB, def game.Definition, options string) *rig[W, I] {
	r, err := compiled(def).NewRoom(engine.Setup{ID: "r", Seed: 7, Options: json.RawMessage(options)})
	must(t, err)
	return &rig[W, I]{TB: t, Room: r.(*room.Room), game: compiled(def)}
}

func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func (r *rig[W, I]) world() *W { return (*W)(r.World()) }

func (r *rig[W, I]) period() time.Duration {
	return time.Second / time.Duration(r.game.Info().TickRate)
}

func (r *rig[W, I]) lost() bool { return r.lose != nil && r.lose() }

func (r *rig[W, I]) tick(n int) {
	r.Helper()
	for range n {
		r.now += r.period()
		r.Step(r.now)
		r.emit()
	}
}

func (r *rig[W, I]) emit() {
	r.Helper()
	var err error
	r.report, err = r.Emit(r)
	must(r, err)
	r.dropped += r.report.InputsDropped
	r.overflowed = append(r.overflowed, r.report.Overflowed...)
	r.kicked = append(r.kicked, r.report.Kicked...)
	r.warnings = append(r.warnings, r.report.Warnings...)
	for _, p := range r.peers {
		p.answer()
	}
}

func (r *rig[W, I]) checkpoint() []byte {
	r.AppendJournal(nil)
	saved, err := r.AppendCheckpoint(nil)
	must(r, err)
	return saved
}

func restore(t testing.TB, def game.Definition, checkpoint []byte) *room.Room {
	t.Helper()
	r, err := compiled(def).Restore(checkpoint)
	must(t, err)
	return r.(*room.Room)
}

// move replaces the room by its checkpoint, and connects every peer again.
func (r *rig[W, I]) move() {
	r.Room = restore(r, engine.Define(r.game), r.checkpoint())
	for _, p := range r.peers {
		if !p.gone {
			p.connect()
		}
	}
}

// peer is a player's client with its gateway, or a gateway with spectators.
type peer[W, I any] struct {
	rig    *rig[W, I]
	id     engine.ViewerID
	player game.Player
	// A peer that is gone does nothing, and a mute one acknowledges nothing.
	gone, mute bool

	decoder          *codec.Decoder
	header           proto.Header
	number           uint32
	synced           bool
	keyframes, bytes int
	frames           [][]byte // every message, as sent

	welcomed     bool
	lastEvent    uint32
	owesAck      bool
	events       []codec.Event
	input        uint32
	commands     [][]byte
	commandAcked uint32
}

func (r *rig[W, I]) join(name string) *peer[W, I] {
	id, err := r.Join(wire.Profile{Session: "s-" + name, Name: name})
	must(r, err)
	r.SetConnected(id, true)
	return r.add(id)
}

func (r *rig[W, I]) watch() *peer[W, I] { return r.add(game.Nobody) }

func (r *rig[W, I]) add(player game.Player) *peer[W, I] {
	p := &peer[W, I]{rig: r, id: engine.ViewerID(len(r.peers)), player: player, decoder: codec.NewDecoder(r.game.Types().Wire)}
	r.peers = append(r.peers, p)
	p.connect()
	return p
}

func (p *peer[W, I]) connect() {
	var at engine.Cursors
	switch {
	case p.player != game.Nobody:
		at = p.rig.Attach(p.id, p.player)
	case p.welcomed:
		at = p.rig.Watch(p.id, &p.lastEvent)
	default:
		at = p.rig.Watch(p.id, nil)
	}
	p.welcomed, p.synced, p.lastEvent, p.commandAcked = true, false, max(p.lastEvent, at.Event), at.Command
}

func (r *rig[W, I]) Frame(v engine.ViewerID, kind wire.FrameKind, number uint32, message []byte) {
	p := r.peers[v]
	p.frames = append(p.frames, slices.Clone(message))
	p.bytes += len(message)
	if r.lost() {
		return
	}
	var err error
	switch kind {
	case wire.Keyframe, wire.Delta:
		if p.synced = kind == wire.Keyframe || p.synced && number == p.number+1; p.synced {
			p.header, err = p.decoder.Decode(message)
			p.number = number
		}
		if kind == wire.Keyframe {
			p.keyframes++
		}
	case wire.Event:
		if p.owesAck = true; number == p.lastEvent+1 {
			p.lastEvent, p.events = number, append(p.events, codec.Event{})
			err = r.game.Types().Wire.DecodeEvent(message, &p.events[len(p.events)-1])
		}
	case wire.Notice:
		p.commandAcked = number
	}
	must(r, err)
}

func (p *peer[W, I]) answer() {
	if p.gone || p.mute {
		return
	}
	if !p.synced && len(p.frames) > 0 && p.rig.lose != nil {
		p.rig.Resync(p.id)
	}
	if p.owesAck {
		p.owesAck = false
		p.send(wire.AppendAck(nil, wire.UpEventAck, p.lastEvent))
	}
	for _, command := range p.commands[p.commandAcked:] {
		p.send(command)
	}
}

func (p *peer[W, I]) send(message []byte) {
	if !p.rig.lost() {
		must(p.rig, p.rig.Receive(p.id, message, p.rig.now))
	}
}

// next encodes the peer's next input.
func (p *peer[W, I]) next(input I, seen float64) []byte {
	types := p.rig.game.Types()
	record := types.Wire.Input.NewRecord()
	types.Input.Quantize(record, state.Pointer(&input), nil)
	p.input++
	return types.Wire.AppendInput(nil, codec.Input{Number: p.input, Seen: seen, Record: record})
}

func (p *peer[W, I]) press(input I) { p.send(p.next(input, float64(p.rig.Tick()))) }

// say queues a line as the game's first command. It is sent until acknowledged.
func (p *peer[W, I]) say(n int) {
	types, l := p.rig.game.Types(), line{n, fmt.Sprint("line ", n)}
	record := types.Wire.Commands[0].NewRecord()
	types.Commands[0].Quantize(record, state.Pointer(&l), nil)
	p.commands = append(p.commands, types.Wire.AppendCommand(nil, codec.Command{Number: uint32(len(p.commands) + 1), Record: record}))
}

// heard lists the numbers in the lines that the peer got as events.
func (p *peer[W, I]) heard() (numbers []int) {
	for _, e := range p.events {
		var l line
		p.rig.game.Types().Events[e.Type].Load(state.Pointer(&l), e.Record)
		numbers = append(numbers, l.N)
	}
	return numbers
}

func (p *peer[W, I]) world() *W {
	w := new(W)
	p.rig.game.Types().Open(state.Pointer(w), 1, nil).Load(p.decoder.Frame())
	return w
}

func count(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

type (
	arenaRig  = rig[arena, steer]
	arenaPeer = peer[arena, steer]
)

func newArena(t testing.TB, options string) *arenaRig {
	return newRig[arena, steer](t, arenaGame, options)
}

// wander runs one tick in which players come, go, steer and talk at random.
func wander(r *arenaRig, random *rand.Rand) {
	if len(r.Players()) < arenaConfig.Seats && random.IntN(10) == 0 {
		p := r.join(fmt.Sprint("p", len(r.peers)))
		r.SetRoundTrip(p.id, time.Duration(random.IntN(200))*time.Millisecond)
	}
	for _, p := range r.peers {
		if p.gone || p.player == game.Nobody {
			continue
		}
		switch n := random.IntN(200); {
		case n == 0:
			p.gone = true
			r.Leave(p.player)
		case n == 1:
			r.SetConnected(p.player, random.IntN(2) == 0)
		case n < 10:
			p.say(len(p.commands))
		case (int(r.Tick())/20+int(p.player))%4 != 0: // silent now and then, for fillers
			input := steer{2*random.Float64() - 1, 2*random.Float64() - 1, random.Float32() * 6}
			p.send(p.next(input, float64(r.Tick())-random.Float64()*12))
		}
	}
	r.tick(1)
}
