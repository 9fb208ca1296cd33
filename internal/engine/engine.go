// Package engine is the room as a pure state machine: time, randomness and
// messages go in, and frames come out. The worker, gametest and replay all
// drive it through the interfaces here, which erase a game's own types.
package engine

import (
	"encoding/json"
	"io/fs"
	"time"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// Game is a compiled game. It is immutable and safe for concurrent use.
type Game interface {
	Info() proto.GameInfo
	// Schema is the JSON that travels to clients in a Welcome.
	Schema() json.RawMessage
	Page() Page
	// TypeScript is the source of the game's generated types.
	TypeScript() []byte
	// Parts names what Report.PartBytes counts: each table, and the rest.
	Parts() []string
	Life() Life
	// Notes are for the author: things that compile, and may not be what was meant.
	Notes() []string

	NewRoom(Setup) (Room, error)
	// Restore builds a room from a checkpoint, or fails without side effects.
	// The room has no viewers; its players keep their connected flags.
	Restore(checkpoint []byte) (Room, error)
}

// Page is what a game gives for its page. All of it may be missing.
type Page struct {
	// Web has main.ts at its root, or only generated files.
	Web fs.FS
	// Static has a built site somewhere beneath its root.
	Static fs.FS
	// Policy is what the page adds to its content security policy.
	Policy string
}

// Definition carries a Game through an author's code without exposing it.
type Definition struct{ game Game }

// Define wraps g.
func Define(g Game) Definition { return Definition{g} }

// GameOf unwraps d.
func GameOf(d Definition) Game { return d.game }

// Setup is everything that a new room starts from.
type Setup struct {
	ID      string
	Seed    uint64
	Seats   int
	Options json.RawMessage // as resolved by wire.ResolveOptions
	// Key is the game's own name for the room, and Payload what its backend made it with. Both may be empty.
	Key     string
	Payload json.RawMessage
}

// Player is a seated player.
type Player struct {
	ID proto.PlayerID
	wire.Profile
}

// ViewerID is the caller's name for one outgoing stream: a player's
// connection, or all the spectators of one gateway.
type ViewerID uint32

// Cursors are where a viewer's numbered streams stand, for its Welcome.
type Cursors struct{ Input, Command, Event uint32 }

// Room is one arena. One goroutine drives it, and a panic in the game's rules
// passes through to that goroutine. Every "now" is read from one monotonic
// clock of the caller's choosing. Slices passed in are not kept.
type Room interface {
	Lasting
	Inbox
	Audience
	Following

	// Join seats a player, who is not yet connected. It fails if every seat is taken,
	// or with a Refusal.
	Join(wire.Profile) (proto.PlayerID, error)
	// Leave frees a seat. Its viewer is sent only the events that it lacks, and is then detached.
	// An unknown id is ignored.
	Leave(proto.PlayerID)
	// WatchLeaves has f called with each player who leaves or is kicked, in a replay too. A nil f ends that.
	WatchLeaves(f func(Player))
	// UnreportedKicks returns the kicks that the next Report will have.
	UnreportedKicks() []Kick
	// Players lists the seated players. The slice is the caller's.
	Players() []Player
	// PlayerOf returns a session's player, if it is seated.
	PlayerOf(session string) (Player, bool)
	// SetConnected tells the rules whether a seated player has a connection.
	SetConnected(p proto.PlayerID, connected bool)

	// Locks returns what the rules have locked. The caller keeps newcomers out.
	Locks() wire.Locks
	// Idle reports whether a player has done nothing for too long to keep the seat.
	Idle(proto.PlayerID) bool
	// Unread reports whether some of a player's commands wait for a tick.
	Unread(proto.PlayerID) bool
	// Transfers lists the players whom the rules want in other rooms. Each stays on
	// the list until Leave or FailTransfer. The slice is valid until the next call.
	Transfers() []Transfer
	// FailTransfer tells the rules that a player stays, and why. They may try again, except after PlayerLeaves.
	FailTransfer(p proto.PlayerID, reason string)

	// Attach makes v the player's only viewer, empties the player's input queue
	// and starts the stream again with a keyframe and all unacknowledged events.
	Attach(v ViewerID, p proto.PlayerID) Cursors
	// Watch adds v to the spectators' shared stream, or starts it again. Its
	// events go on after lastEvent, or if that is nil after the last that v has acknowledged.
	// They start from the present if v is new and has no lastEvent, or if they are no longer held.
	Watch(v ViewerID, lastEvent *uint32) Cursors
	// SpectatorDelay is how far that stream is held back.
	SpectatorDelay() time.Duration
	Detach(v ViewerID)
	// Receive takes a client's UpInput, UpCommand or UpEventAck message, type
	// byte included. An error is the sender's fault and changes nothing. From
	// spectators only acknowledgements count.
	Receive(v ViewerID, message []byte, now time.Duration) error
	// SetRoundTrip records the measured round trip, which bounds v's rewind.
	SetRoundTrip(v ViewerID, rtt time.Duration)
	// Resync asks for a keyframe. Requests coalesce until the next Emit.
	Resync(v ViewerID)
	// Sample picks one of the viewers by a random number, and appends what a decoder needs in order to
	// follow its next snapshots. It changes nothing that is sent, and reports false if there is no viewer.
	Sample(dst []byte, pick uint64) (v ViewerID, start []byte, ok bool)

	// Step applies queued inputs and commands and runs one tick. It sends nothing,
	// so the tick's journal may be taken before Emit.
	Step(now time.Duration)
	// Emit sends what is due since the last Emit, which may be several Steps ago.
	// The Report is valid until the next call. An error ends the room.
	Emit(out Sink) (*Report, error)
	// Resend sends only the events that are due, for a room that runs no more ticks.
	Resend(now time.Duration, out Sink)
	// Undelivered reports whether v has yet to acknowledge some event.
	Undelivered(v ViewerID) bool
	Tick() proto.Tick

	// AppendCheckpoint appends all that Restore needs, unacknowledged events included.
	AppendCheckpoint(dst []byte) ([]byte, error)
	// AppendJournal appends, as whole entries, what the room consumed since the
	// last call. It cuts at the same point as an AppendCheckpoint just before or after.
	AppendJournal(dst []byte) []byte
	// Position counts the journal's entries since the room was made.
	Position() uint64
	// Commit says that the journal is stored up to a position. A backend call starts only once its tick is.
	Commit(position uint64)
	// OpenCalls counts the backend calls that wait for Commit, and those that have started and whose answers no Step has had.
	OpenCalls() (waiting, running int)
	// Replay applies journal entries to a restored room. It counts the batches whose
	// state hash differs from the recorded one, and stops with an error at a batch
	// that is damaged or does not follow on, keeping what came before.
	Replay(journal []byte) (diverged int, err error)
	// Acknowledged is the last event that a player has confirmed. The journal does not hold it,
	// so after a replay Acknowledge says it again.
	Acknowledged(proto.PlayerID) (event uint32)
	Acknowledge(p proto.PlayerID, event uint32)
	// NewTimeline forgets unacknowledged events, after a crash that may have undone some.
	NewTimeline()
	// Close is called once, by the goroutine that drove the room, and must not wait.
	Close(Exit)
}

// Sink takes frames. A message is a whole WebSocket message, valid only during the call.
type Sink interface {
	Frame(v ViewerID, kind wire.FrameKind, number uint32, message []byte)
}

// PlayerLeaves is the reason for a failed transfer whose player is about to leave. Journals hold it.
const PlayerLeaves = "the player is leaving"

// Report is what happened since the last Emit, besides frames.
type Report struct {
	// Kicked players have already left the room, as by Leave. A spectator has the id that Hear gave.
	Kicked []Kick
	// Overflowed viewers fell too far behind in events and have been detached.
	Overflowed []ViewerID
	// Unfollowed viewers followed a player who has left, and have been detached.
	Unfollowed []ViewerID
	// Regrouped is set if the rules have put a player on another team.
	Regrouped bool
	// Ended is set once the game has ended the room; Result is JSON, or nil.
	Ended  bool
	Result json.RawMessage
	// Warnings are an author's mistakes, such as a full table, each given once.
	Warnings []string

	// PartBytes is snapshot bytes over all viewers, indexed like Game.Parts.
	PartBytes []int
	// InputsDropped counts inputs that were too old or found their queue full.
	InputsApplied, InputsDropped int
}

// Kick is a player whom the game removed.
type Kick struct {
	Player proto.PlayerID
	Reason string
}

// Refusal is the reason for which the rules turned a player away.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Transfer is a player whom the rules want in another room.
type Transfer struct {
	Player  proto.PlayerID
	To      wire.Destination
	Payload json.RawMessage
}

// Exit is why a room stopped running on a worker. Recordings store it.
type Exit string

// The ways in which a room stops.
const (
	// Ended by its game or by an operator.
	Ended Exit = "ended"
	// Failed with a panic or an error.
	Failed Exit = "failed"
	// Moved to another worker, or saved to wait for one.
	Moved Exit = "moved"
	// Slept until someone comes for it.
	Slept Exit = "slept"
	// Dropped because it was empty, has another owner, or its worker was killed.
	Dropped Exit = "dropped"
)
