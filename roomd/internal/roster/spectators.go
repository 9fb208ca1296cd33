package roster

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

var (
	errCannotScreen = wire.Errorf(proto.CodeUnavailable, "the game chooses its spectators, and this gateway is too old to ask it")
	errUnfollowed   = wire.Errorf(proto.CodeNotFound, "the player has left")
)

// unheard is a spectator's command that waits for the tick after the one given.
type unheard struct {
	receipt Effect
	sender  proto.PlayerID
	after   proto.Tick
}

// attachSpectators starts a stream that a gateway's spectators share. On the same timeline its events go on from where they were.
func (vs *Viewers) attachSpectators(now time.Duration, from Route, sameTimeline bool, a bus.Attachment) {
	var after *uint32
	if sameTimeline {
		after = &a.Event
	}
	var cursors engine.Cursors
	var refusal *proto.Error
	switch v := vs.open(now, from); {
	case vs.core.Locks()&wire.SpectatorsLocked != 0:
		refusal = errHidden
	case vs.core.Screens() && !a.Screens:
		refusal = errCannotScreen
	case a.Follow != 0:
		cursors, refusal = vs.core.Follow(v.id, a.Follow, after)
	default:
		cursors = vs.core.Watch(v.id, after)
	}
	if refusal != nil {
		vs.close(vs.byRoute[from], refusal)
		return
	}
	vs.out.emit(Effect{Kind: Welcome, To: from, Cursors: cursors, Following: a.Follow})
}

// receiveSpectator takes a Screen or a Speak. One from a stream that the room does not know gets no answer.
func (vs *Viewers) receiveSpectator(from Route, m Message) error {
	var s bus.Spectator
	if err := json.Unmarshal(m.Data, &s); err != nil || vs.byRoute[from] == nil {
		return err
	}
	answer := Effect{Kind: Screened, To: from, Spectator: m.Number}
	if m.Kind == bus.Screen {
		if refusal, answered := vs.core.Screen(s.Profile); answered {
			answer.Reason = refusal
			vs.out.emit(answer)
		}
		return nil
	}
	if len(s.Command) == 0 {
		return nil
	}
	sender, refusal := vs.core.Hear(s.Profile, s.Command)
	answer.Kind, answer.Number, answer.Reason = Heard, wire.CommandNumber(s.Command), refusal
	if refusal != nil {
		vs.out.emit(answer)
	} else {
		vs.unheard = append(vs.unheard, unheard{answer, sender, vs.core.Tick()})
	}
	return nil
}

// afterTick answers the spectators' commands that the rules have had, and ends the streams of players who have left.
func (vs *Viewers) afterTick(report *engine.Report) {
	for _, c := range vs.unheard {
		if i := slices.IndexFunc(report.Kicked, func(k engine.Kick) bool { return k.Player == c.sender }); i >= 0 {
			c.receipt.Reason = wire.Errorf(proto.CodeKicked, "%s", report.Kicked[i].Reason)
		} else if vs.core.Tick() == c.after {
			c.receipt.Reason = wire.Errorf(proto.CodeRoomEnded, "the room has ended")
		}
		vs.out.emit(c.receipt)
	}
	vs.unheard = vs.unheard[:0]
	for _, id := range report.Unfollowed {
		if v := vs.find(id); v != nil {
			vs.close(v, errUnfollowed)
		}
	}
}
