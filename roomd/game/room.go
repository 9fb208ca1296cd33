package game

import (
	"encoding/json"
	"iter"
	"log/slog"
	"math"
	"math/rand/v2"
	"time"

	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/proto"
)

// Player names a player within one room, and is never reused there. It can be
// stored in the state and sent.
type Player = proto.PlayerID

// Nobody owns the rows of bots and things, and is the Player of the spectators' View.
const Nobody Player = 0

// Tick counts a room's steps. The first Step runs in tick 1.
type Tick = proto.Tick

// Cmd is one step of one player's input. A player gets one per tick on average,
// however fast its client sends, so Apply should advance the player by [Room.Dt].
type Cmd[I any] struct {
	Player Player
	Input  I
	// Seen is the fractional tick that was on the player's screen, for [Table.At].
	// It is never further back than the player's connection can explain.
	Seen float64
	// Filler is set when the player has been silent for 200 ms and the room steps
	// for it, so that gravity still applies. Input is then zero, except for the
	// fields tagged hold.
	Filler bool
}

// Room is the rules' handle on their room. Use it only during a call from the runtime.
type Room struct{ host room.Host }

// ID is the room's id.
func (r *Room) ID() string { return r.host.Setup().ID }

// Tick is the number of the tick that is running, or that ran last.
func (r *Room) Tick() Tick { return r.host.Tick() }

// Dt is the length of a tick in seconds: exactly 1.0 / Config.TickRate.
func (r *Room) Dt() float64 { return 1 / float64(r.host.TickRate()) }

// Time is the room's clock: the length of all its ticks so far. It stands still while the room sleeps.
func (r *Room) Time() time.Duration { return r.host.Time() }

// After is the first tick that is at least d from now. Keep it in the state as a
// deadline, which has come once [Room.Tick] reaches it. A page that is sent it can
// count down by itself.
func (r *Room) After(d time.Duration) Tick {
	ticks := math.Ceil(max(d, 0).Seconds()*float64(r.host.TickRate()) - 1e-6) // 0.1 s is not exact
	return Tick(min(float64(r.Tick())+ticks, math.MaxUint32))
}

// Rand is the room's random source, which is saved and replayed with it.
func (r *Room) Rand() *rand.Rand { return r.host.Rand() }

// Seats is the most players that this room takes.
func (r *Room) Seats() int { return r.host.Setup().Seats }

// Option is the value of a numeric option. It panics if Config has none of that name.
func (r *Room) Option(name string) int { return r.host.Option(name) }

// Choice is the value of an option with choices. It panics if Config has none of that name.
func (r *Room) Choice(name string) string { return r.host.Choice(name) }

// Players yields the seated players in the order that they joined. It includes
// the player of a running Join, and not that of a running Leave.
func (r *Room) Players() iter.Seq[Player] {
	return func(yield func(Player) bool) { r.host.EachPlayer(yield) }
}

// NumPlayers counts what Players yields.
func (r *Room) NumPlayers() int { return r.host.NumPlayers() }

// Name is the name that p goes by, from its Admit until its Leave returns.
func (r *Room) Name(p Player) string { return r.host.Profile(p).Name }

// Session identifies p to the fleet and its admin API: a guest's random id, or one made from [Room.Subject].
func (r *Room) Session(p Player) string { return r.host.Profile(p).Session }

// Subject is the sub claim of the token that the operator's backend signed for p, which is
// the player's id there. It is "" for a guest.
func (r *Room) Subject(p Player) string { return subjectIn(r.Claims(p)) }

// Claims is the JSON object that the operator's backend signed for p, or nil for
// a guest. Do not change it.
func (r *Room) Claims(p Player) json.RawMessage { return r.host.Profile(p).Claims }

// Connected reports whether p has a connection. It is false during Join, and
// while the seat of a dropped player is kept.
func (r *Room) Connected(p Player) bool { return r.host.Connected(p) }

// Log returns the worker's logger, with the game, the room and the tick on each line. It is silent
// in a replay, so a line is not repeated after a crash. Past a burst of 100 lines it takes 10 a second.
func (r *Room) Log() *slog.Logger { return r.host.Log() }

// Kick removes p, who is shown the reason. Leave runs when the current tick, Join
// or Leave is over. Do not kick a player who is Transferring: Leave would run before
// it is known whether the player arrives. Kick in TransferFailed instead.
// A spectator who has sent a [Command] in this tick can be kicked too.
func (r *Room) Kick(p Player, reason string) { r.host.Kick(p, reason) }

// End ends the room after the current tick. The result, which may be nil, is
// stored once as JSON and sent to every viewer. Only the first call counts, or
// the first in Close if the room has no result yet.
func (r *Room) End(result any) { r.host.End(result) }

// SetSendInterval sends a snapshot on every nth tick from now on. It starts at 1,
// and is kept within 1 to 8. Clients adapt by themselves.
func (r *Room) SetSendInterval(n int) { r.host.SetSendInterval(n) }
