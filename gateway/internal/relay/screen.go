package relay

import (
	"encoding/json"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// screenBurst is how many viewers of one room a gateway asks about in each MaintainEvery.
const screenBurst = 32

// screening is where a viewer stands with a game that chooses its spectators. It starts again in each place.
type screening struct {
	// waiting is set for a spectator who is sent nothing until the game has answered,
	// and for a player who keeps the seat until then.
	waiting, passed bool
	since, askedAt  time.Duration
}

// holdForScreening reports whether the game has yet to let a spectator watch, and if so asks it.
func (v *Viewer) holdForScreening(now time.Duration) bool {
	if v.stream.room.screens && !v.screening.passed {
		v.flow.synced = false
		v.startScreening(now)
		return true
	}
	v.screening.waiting = false
	return false
}

// held reports whether the viewer is a spectator who may be sent nothing of the room.
func (v *Viewer) held() bool { return v.screening.waiting && v.role == proto.RoleSpectator }

func (v *Viewer) startScreening(now time.Duration) {
	v.screening = screening{waiting: true, since: now, askedAt: now - retryEvery}
	v.maintainScreening(now)
}

// maintainScreening asks the game, and asks again until it answers.
func (v *Viewer) maintainScreening(now time.Duration) {
	switch s, r := &v.screening, v.stream.room; {
	case !s.waiting || v.state == closed:
	case now-s.since > JoinTimeout && v.role == proto.RolePlayer:
		v.screened(now, wire.Errorf(proto.CodeUnavailable, "the room's worker did not answer"))
	case now-s.askedAt >= retryEvery && v.stream.state != attaching && r.screensAsked < screenBurst:
		r.screensAsked++
		s.askedAt = now
		v.sendAsSpectator(bus.Screen, nil)
	}
}

// screened takes the game's answer.
func (v *Viewer) screened(now time.Duration, refusal *proto.Error) {
	if !v.screening.waiting {
		return
	}
	v.screening = screening{passed: refusal == nil}
	switch s := v.stream; {
	case v.role == proto.RoleSpectator && refusal != nil:
		v.Close(refusal)
	case v.role == proto.RoleSpectator:
		s.welcomeNewcomer(now, v)
	case refusal != nil:
		v.refuse(refusal)
	case v.state != active || v.lookup != nil:
		v.refuse(errChangingPlace)
	default:
		v.askForRole(proto.RoleSpectator, nil)
	}
}

// sendAsSpectator sends the room an item that has the viewer's identity, and the number under which it gets the answer.
func (v *Viewer) sendAsSpectator(kind bus.Kind, command []byte) {
	if r := v.relay; v.number == 0 {
		r.lastViewerNumber++
		v.number = r.lastViewerNumber
		r.viewersByNumber[v.number] = v
	}
	data, _ := json.Marshal(bus.Spectator{Profile: v.identity, Command: command}) // the claims have been parsed before
	v.stream.send(kind, v.number, data)
}

// forgetAnswers makes the viewer deaf to what the room still owes it in the place that it is leaving.
func (v *Viewer) forgetAnswers() {
	delete(v.relay.viewersByNumber, v.number)
	v.number = 0
	v.screening = screening{}
}

// answerSpectator takes a Screened or a Heard.
func (r *room) answerSpectator(now time.Duration, item bus.Item) {
	var receipt wire.Receipt
	switch v := r.relay.viewersByNumber[item.Number]; {
	case v == nil || v.stream.room != r || json.Unmarshal(item.Data, &receipt) != nil:
	case item.Kind == bus.Screened:
		v.screened(now, receipt.Error)
	case receipt.Error != nil && receipt.Error.Code == proto.CodeKicked:
		v.sendReceipt(wire.Receipt{Command: receipt.Command})
		v.Close(receipt.Error)
	default:
		v.sendReceipt(receipt)
	}
}
