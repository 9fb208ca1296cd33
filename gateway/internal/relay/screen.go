package relay

import (
	"encoding/json"
	"time"

	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// screenBurst is how many viewers of one room a gateway asks about in each MaintainEvery.
const screenBurst = 32

// watcher is the part of a Viewer that asks its room things as a spectator, or in order to become one.
type watcher struct {
	viewer                    *Viewer
	number                    uint64 // names the viewer to its room's worker; zero until it needs to
	screening                 screening
	commandLimit, followLimit *rate.Limiter // nil until their first use
}

// screening is where a viewer stands with a game that chooses its spectators. It starts again in each place.
type screening struct {
	// waiting is set for a spectator who is sent nothing until the game has answered,
	// and for a player who keeps the seat until then.
	waiting, passed bool
	since, askedAt  time.Duration
}

// holdForScreening reports whether the game has yet to let a spectator watch, and if so asks it.
func (w *watcher) holdForScreening(now time.Duration) bool {
	v := w.viewer
	if v.stream.room.screens && !w.screening.passed {
		v.flow.synced = false
		w.startScreening(now)
		return true
	}
	w.screening.waiting = false
	return false
}

// held reports whether the viewer is a spectator who may be sent nothing of the room.
func (w *watcher) held() bool {
	return w.screening.waiting && w.viewer.role == proto.RoleSpectator
}

func (w *watcher) startScreening(now time.Duration) {
	w.screening = screening{waiting: true, since: now, askedAt: now - retryEvery}
	w.maintainScreening(now)
}

// maintainScreening asks the game, and asks again until it answers.
func (w *watcher) maintainScreening(now time.Duration) {
	v := w.viewer
	switch s, r := &w.screening, v.stream.room; {
	case !s.waiting || v.state == closed:
	case now-s.since > JoinTimeout && v.role == proto.RolePlayer:
		w.screened(now, wire.Errorf(proto.CodeUnavailable, "the room's worker did not answer"))
	case now-s.askedAt >= retryEvery && v.stream.state != attaching && r.screensAsked < screenBurst:
		r.screensAsked++
		s.askedAt = now
		w.sendAsSpectator(bus.Screen, nil)
	}
}

// screened takes the game's answer.
func (w *watcher) screened(now time.Duration, refusal *proto.Error) {
	v := w.viewer
	if !w.screening.waiting {
		return
	}
	w.screening = screening{passed: refusal == nil}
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
func (w *watcher) sendAsSpectator(kind bus.Kind, command []byte) {
	v := w.viewer
	if r := v.relay; w.number == 0 {
		r.lastViewerNumber++
		w.number = r.lastViewerNumber
		r.viewersByNumber[w.number] = v
	}
	data, _ := json.Marshal(bus.Spectator{Profile: v.identity, Command: command}) // the claims have been parsed before
	v.stream.send(kind, w.number, data)
}

// forgetAnswers makes the viewer deaf to what the room still owes it in the place that it is leaving.
func (w *watcher) forgetAnswers() {
	delete(w.viewer.relay.viewersByNumber, w.number)
	w.number = 0
	w.screening = screening{}
}

// answerSpectator takes a Screened or a Heard.
func (r *room) answerSpectator(now time.Duration, item bus.Item) {
	var receipt wire.Receipt
	switch v := r.relay.viewersByNumber[item.Number]; {
	case v == nil || v.stream.room != r || json.Unmarshal(item.Data, &receipt) != nil:
	case item.Kind == bus.Screened:
		v.watcher.screened(now, receipt.Error)
	case receipt.Error != nil && receipt.Error.Code == proto.CodeKicked:
		v.watcher.sendReceipt(wire.Receipt{Command: receipt.Command})
		v.Close(receipt.Error)
	default:
		v.watcher.sendReceipt(receipt)
	}
}
