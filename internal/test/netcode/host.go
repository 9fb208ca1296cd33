package netcode

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const roomID = "netcode"

// host plays the worker's part for one room. A join's token is its session and its name.
type host struct {
	game       engine.Game
	room       engine.Room
	seats      int
	options    json.RawMessage
	timeline   int
	checkpoint []byte
	viewers    map[engine.ViewerID]proto.PlayerID // zero for a spectator
	reply      reply
}

func newHost(games []engine.Definition, r request) (*host, error) {
	i := slices.IndexFunc(games, func(d engine.Definition) bool { return engine.GameOf(d).Info().Name == r.Game })
	if i < 0 {
		return nil, fmt.Errorf("this program does not serve the game %q", r.Game)
	}
	h := &host{game: engine.GameOf(games[i]), viewers: map[engine.ViewerID]proto.PlayerID{}}
	var err error
	if h.options, h.seats, err = wire.ResolveOptions(h.game.Info(), r.Options); err != nil {
		return nil, err
	}
	h.room, err = h.game.NewRoom(engine.Setup{ID: roomID, Seed: r.Seed, Seats: h.seats, Options: h.options})
	return h, err
}

func (h *host) do(r request) error {
	switch r.Op {
	case "join":
		return h.join(r.Viewer, r.Join)
	case "receive":
		return h.room.Receive(r.Viewer, r.Message, r.duration())
	case "roundTrip":
		h.room.SetRoundTrip(r.Viewer, r.duration())
	case "resync":
		h.room.Resync(r.Viewer)
	case "detach":
		h.detach(r.Viewer)
	case "leave":
		h.room.Leave(h.viewers[r.Viewer])
		h.detach(r.Viewer)
	case "vacate":
		h.room.Leave(r.Player)
		maps.DeleteFunc(h.viewers, func(_ engine.ViewerID, p proto.PlayerID) bool { return p == r.Player })
	case "step":
		h.room.Step(r.duration())
	case "emit":
		return h.emit()
	case "checkpoint":
		return h.save()
	case "move":
		if err := h.save(); err != nil {
			return err
		}
		return h.restore(false)
	case "crash":
		return h.restore(true)
	default:
		return errors.New("no such request")
	}
	return nil
}

func (h *host) join(v engine.ViewerID, join proto.Join) error {
	var player proto.PlayerID
	if join.Role != proto.RoleSpectator {
		players := h.room.Players()
		var err error
		if i := slices.IndexFunc(players, func(p engine.Player) bool { return p.Session == join.Token }); i >= 0 {
			player = players[i].ID
		} else if player, err = h.room.Join(wire.Profile{Session: join.Token, Name: join.Token}); err != nil {
			return err
		}
		h.dismiss(player, wire.Errorf(proto.CodeReplaced, "a newer socket took the seat"))
		h.room.SetConnected(player, true)
	}
	h.viewers[v] = player
	h.welcome(v)
	return nil
}

func (h *host) welcome(v engine.ViewerID) {
	info := h.game.Info()
	w := proto.Welcome{
		Room: roomID, Game: info.Name, Role: proto.RoleSpectator, Player: h.viewers[v], TickRate: info.TickRate,
		Seats: h.seats, Build: roomID, Timeline: strconv.Itoa(h.timeline), Options: h.options, Schema: h.game.Schema(),
	}
	var at engine.Cursors
	if w.Player == 0 {
		at = h.room.Watch(v, nil)
	} else {
		w.Role, at = proto.RolePlayer, h.room.Attach(v, w.Player)
	}
	w.Input, w.Command, w.Event = at.Input, at.Command, at.Event
	h.reply.Outputs = append(h.reply.Outputs, output{Viewer: v, Text: &wire.ServerMessage{Welcome: &w}})
}

func (h *host) detach(v engine.ViewerID) {
	h.room.Detach(v)
	if player := h.viewers[v]; player != 0 {
		h.room.SetConnected(player, false)
	}
	delete(h.viewers, v)
}

// dismiss closes the player's viewer, if there is one.
func (h *host) dismiss(player proto.PlayerID, why *proto.Error) {
	for v, p := range h.viewers {
		if p == player {
			h.room.Detach(v)
			delete(h.viewers, v)
			h.reply.Outputs = append(h.reply.Outputs, output{Viewer: v, Text: &wire.ServerMessage{Close: why}})
		}
	}
}

func (h *host) emit() error {
	report, err := h.room.Emit(h)
	if err != nil {
		return err
	}
	h.reply.InputsApplied += report.InputsApplied
	h.reply.InputsDropped += report.InputsDropped
	for _, kick := range report.Kicked {
		h.dismiss(kick.Player, wire.Errorf(proto.CodeKicked, "%s", kick.Reason))
	}
	return nil
}

// Frame implements engine.Sink.
func (h *host) Frame(v engine.ViewerID, kind wire.FrameKind, number uint32, message []byte) {
	h.reply.Outputs = append(h.reply.Outputs, output{Viewer: v, Kind: kind, Number: number, Message: slices.Clone(message)})
}

func (h *host) save() (err error) {
	h.checkpoint, err = h.room.AppendCheckpoint(h.checkpoint[:0])
	return err
}

// restore starts the room again from the last checkpoint, as a new owner does.
func (h *host) restore(crashed bool) (err error) {
	if h.room, err = h.game.Restore(h.checkpoint); err != nil {
		return err
	}
	if crashed {
		h.timeline++
		h.room.NewTimeline()
	}
	for _, v := range slices.Sorted(maps.Keys(h.viewers)) {
		h.welcome(v)
	}
	return nil
}

func (h *host) takeReply() reply {
	r := h.reply
	r.Tick, r.TickRate = h.room.Tick(), h.game.Info().TickRate
	h.reply.Outputs = nil
	return r
}
