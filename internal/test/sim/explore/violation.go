package explore

import (
	"fmt"
	"time"
)

// invariant is a promise, in the words that a failure prints.
type invariant string

const (
	ticksAdvance     invariant = "a viewer's ticks go back only with a new timeline"
	timelinesAdvance invariant = "a viewer never returns to a timeline that it has seen replaced"
	oneHistory       invariant = "viewers of one timeline see one history"
	exactView        invariant = "a viewer decodes exactly its view"
	pauseBounded     invariant = "a planned move pauses a room for at most 150 ms"
	timelineGoesOn   invariant = "one failure does not give a room a new timeline"
	breakLogged      invariant = "a worker says why a room has a new timeline"
	fewTicksUndone   invariant = "without witnesses, a killed worker loses at most five ticks"
	oneSeat          invariant = "a session has at most one seat, and a room no more players than seats"
	seatKept         invariant = "a player keeps its seat"
	roomSurvives     invariant = "a room fails only by its own fault"
	staysEnded       invariant = "a room that has ended stays ended"
	commandsOnce     invariant = "a command runs at most once, in the seat that it was sent from"
	commandsKept     invariant = "no command is lost"
	eventsOnce       invariant = "each event arrives once, in order"
	lastWordsRead    invariant = "the rules read a command that was sent just before a leave"
	lastWordsHeard   invariant = "the answer to such a command arrives"
	seatFreed        invariant = "a join just after a leave gets a new seat"
	staysKicked      invariant = "a kicked player does not get that seat back"
	callsOnce        invariant = "a backend call is repeated only with its key"
	resultOnce       invariant = "a room has at most one result"
	resultKept       invariant = "the result that viewers are told is the one stored"
	coinsOnce        invariant = "a transfer does not copy coins"
	coinsKept        invariant = "no coin is lost"
	oneRoomForAKey   invariant = "a key never has two rooms"
	messagesOnce     invariant = "a backend's message takes effect at most once"
	messagesKept     invariant = "a message that was acknowledged has taken effect"
	roomsSleep       invariant = "a lasting room hears its alarm, and then sleeps and is archived"
	canaryIsolated   invariant = "a canary gets no running room"
	rollbackEmpties  invariant = "a rollback moves every room off the canary"
	cordonHolds      invariant = "a cordoned worker gets no room"
	maintenanceHolds invariant = "no room is made during maintenance"
	noticeShown      invariant = "every viewer shows the notice that stands, and no other"
	recovers         invariant = "once the faults stop, everyone is live within a bound"
	thawed           invariant = "once everyone is live, gateways count viewers' time and none of it as frozen"
	nothingLeaks     invariant = "nothing leaks"
)

const maxUndone = 5

// Violation is a broken invariant.
type Violation struct {
	Invariant invariant
	Detail    string

	// At is when it was noticed, and Since when all was last well, if that is known.
	At, Since time.Duration
	// These say whom it concerns, where that applies.
	Room, Player string
	Workers      []string
	// NewSocket means that the player has had no snapshot since it last connected.
	NewSocket bool
	// Unseen means that no viewer had a snapshot from the first of the Workers.
	Unseen bool
	// Joined is the first tick at which the player saw its seat, if a new timeline gave it another.
	Joined int
	// Coin is a coin's serial, and Rooms are all that it was seen in.
	Coin  int
	Rooms []string
	// Travelled is whether the coin may have been in others, or the player has just asked for a transfer.
	Travelled bool
}

func (v Violation) String() string {
	return fmt.Sprintf("%s: at %.3f, %s %s: %s", v.Invariant, v.At.Seconds(), v.Player, v.Room, v.Detail)
}
