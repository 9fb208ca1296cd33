package relay

import (
	"errors"
	"strconv"
	"time"

	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// lookup is a question about a viewer's next place. A viewer has one at a time. If its
// stream ends meanwhile, that is ignored, and the worker says so again at the next request.
type lookup struct {
	// ended is why the player's stream ended, and nil if the client asked for the other role.
	ended *proto.Error
	// anotherRoom is true if a quick join goes on.
	anotherRoom bool
	// replaces is the session's seat in another room. It is given up once the client has answered
	// ping, since the request may be an old one from a socket that the client has abandoned.
	replaces string
	ping     byte
}

var errChangingPlace = wire.Errorf(proto.CodeUnavailable, "the viewer's place is changing just now")

// probeFor is how long ProbeFirst waits for a client that answers no ping before its welcome.
const probeFor = 2 * time.Second

// ProbeFirst makes a player answer a ping before the room hears of its Join. It is for a join that
// was slow: the client may have given this socket up, and be playing on one that it would replace.
func (v *Viewer) ProbeFirst() { v.gate = probing }

func (v *Viewer) stopProbing(now time.Duration) {
	v.gate = open
	v.stream.request(now)
}

// Join gives a new viewer the place that a matchmaker granted for its request.
func (v *Viewer) Join(now time.Duration, request admission.Request, place admission.Place) {
	v.identity = request.Profile
	v.watchOnly = request.WatchOnly
	v.data = request.Data
	v.sendResumeToken(now, place.Room)
	switch {
	case request.Resume:
		v.enter(now, place, request.Role, resuming)
	case request.Room == "" && request.Code == "" && request.Key == "":
		v.quickJoin = &request
		v.enter(now, place, request.Role, quickJoining)
	default:
		v.enter(now, place, request.Role, joining)
	}
}

func (v *Viewer) sendResumeToken(now time.Duration, room string) {
	v.tokenAt = now
	if !v.watchOnly {
		v.flow.write(encode(wire.ServerMessage{ResumeToken: v.relay.config.ResumeToken(v.identity, room)}), asText)
	}
}

// enter adds the viewer to a room, and asks the room's worker for its stream.
func (v *Viewer) enter(now time.Duration, place admission.Place, role proto.Role, first state) {
	if v.state == closed {
		if role == proto.RoleSpectator {
			v.relay.gone = append(v.relay.gone, v.spectatorIn(place.Room))
		}
		return
	}
	v.state = first
	v.role = role
	v.profile = place.Profile
	v.generation = place.Generation
	v.enteredAt = now
	v.history.room = place.Room
	v.history.game = place.Game
	v.flow.told = wire.RoomLive
	v.flow.client.SetRole(role)

	r := v.relay.openRoom(place.Room, place.Game)
	r.follow(now, place.Owner)
	if role == proto.RolePlayer {
		v.own = stream{player: v, viewers: v.alone[:0]}
		v.stream = &v.own
		r.addStream(now, v.stream)
	} else {
		v.stream = r.sharedStream(now, 0, v)
	}
	v.stream.add(now, v)
	v.flow.ping(now)
}

// Exit takes the viewer out of its room, if it is in one, and is the last step of a
// closed viewer. A player keeps the seat for the grace period.
func (v *Viewer) Exit() {
	if v.stream == nil {
		return
	}
	if v.role == proto.RoleSpectator {
		v.relay.gone = append(v.relay.gone, v.spectatorIn(v.stream.room.id))
	}
	v.watcher.forgetAnswers()
	v.stream.remove(v)
	v.stream = nil
}

func (v *Viewer) spectatorIn(room string) store.Spectator {
	return store.Spectator{Room: room, Session: v.identity.Session, Connection: v.id}
}

// changePlace changes the viewer's room or role. A leave follows a player to the new seat.
func (v *Viewer) changePlace(now time.Duration, place admission.Place, role proto.Role, first state) {
	if v.state == leaving || v.state == withdrawing {
		first = withdrawing
		if role == proto.RoleSpectator {
			v.Close(errLeft)
		}
	} else if (v.state == steppingOut || v.watcher.screening.waiting && !v.watcher.held()) && role == proto.RolePlayer {
		v.refuse(wire.Errorf(proto.CodeUnavailable, "the game has sent the player to another room"))
	}
	v.count(now)
	v.Exit()
	if first != quickJoining { // which has had no welcome, so nothing is numbered for another seat
		v.gate = shutUntilWelcome
	}
	v.flow.synced = false
	v.timeline = ""
	v.recent = recentInputs{}
	v.commands = commands{}
	v.enter(now, place, role, first)
}

func (v *Viewer) become(now time.Duration, role proto.Role) {
	if v.roleChanges == nil {
		v.roleChanges = rate.NewLimiter(rate.Every(roleChangeEvery), roleChangeBurst)
	}
	switch {
	case v.state != active || v.lookup != nil || v.watcher.screening.waiting:
		v.refuse(errChangingPlace)
	case role == v.role:
		v.refuse(wire.Errorf(proto.CodeBadRequest, "the viewer is a %s already", role))
	case v.watchOnly:
		v.refuse(wire.Errorf(proto.CodeUnauthorized, "the token is good only for watching: join again"))
	case !v.roleChanges.AllowN(time.Unix(0, int64(now)), 1):
		v.refuse(wire.Errorf(proto.CodeRateLimited, "more than one change of role in %v", roleChangeEvery))
	case role == proto.RoleSpectator && v.stream.room.screens:
		v.watcher.startScreening(now) // while the player still has the seat
	default:
		v.askForRole(role, nil)
	}
}

// refuse answers a request for another role.
func (v *Viewer) refuse(reason *proto.Error) {
	v.flow.write(encode(wire.ServerMessage{Refused: reason}), asText)
}

// streamEnded handles the end of a viewer's stream, which need not be the end of its socket.
func (v *Viewer) streamEnded(reason *proto.Error) {
	turnedAway := reason.Code == proto.CodeRefused || reason.Code == proto.CodeRoomLocked
	switch code := reason.Code; {
	case v.role == proto.RoleSpectator, v.state == closed:
		v.Close(reason)
	case code == bus.CodeTransferred, code == proto.CodeSeatLost, code == proto.CodeRoomEnded:
		// The news of a transfer may have been lost, or have died with the room's worker.
		if v.lookup == nil {
			v.lookup = &lookup{ended: reason}
			v.relay.config.Lookups.FindTransferredSeat(v, v.identity.Session, v.stream.room.id, v.generation)
		}
	case code == proto.CodeIdle, code == proto.CodeLeft && v.state == steppingOut:
		v.askForRole(proto.RoleSpectator, reason)
	case turnedAway && v.state == takingSeat:
		if v.lookup == nil {
			v.refuse(reason)
		}
		v.askForRole(proto.RoleSpectator, reason)
	case turnedAway && v.state == withdrawing:
		v.Close(errLeft)
	case turnedAway && v.state == quickJoining:
		v.askForAnotherRoom(reason)
	default:
		v.Close(reason)
	}
}

// askForAnotherRoom goes on with a quick join whose room has turned the player away.
func (v *Viewer) askForAnotherRoom(reason *proto.Error) {
	if reason.Code == proto.CodeRoomLocked {
		reason = wire.Errorf(proto.CodeUnavailable, "the room was locked just now; another will be found")
	}
	switch request := v.quickJoin; {
	case v.lookup != nil:
	case len(request.Avoid) == admission.MaxAvoided:
		v.Close(reason)
	default:
		request.Avoid = append(request.Avoid, v.stream.room.id)
		request.Replaces = strconv.FormatUint(v.generation, 10)
		v.lookup = &lookup{ended: reason, anotherRoom: true}
		v.relay.config.Lookups.AskForPlace(v, *request)
	}
}

// askForRole asks a matchmaker for another place in the viewer's own room.
func (v *Viewer) askForRole(role proto.Role, ended *proto.Error) {
	if v.lookup != nil {
		return
	}
	v.lookup = &lookup{ended: ended}
	v.relay.config.Lookups.AskForPlace(v, v.roleRequest(role, admission.NoSeat))
}

func (v *Viewer) roleRequest(role proto.Role, replaces string) admission.Request {
	request := admission.Request{Join: proto.Join{Room: v.stream.room.id, Role: role}, Profile: v.identity, Inside: true, Replaces: replaces}
	if role == proto.RoleSpectator {
		request.Spectator = v.id
	}
	return request
}

// replaceSeat asks for a seat again if that has waited for a pong, and the pong has come.
func (v *Viewer) replaceSeat() {
	if l := v.lookup; l != nil && l.replaces != "" && v.flow.findPing(l.ping) < 0 {
		v.lookup = new(lookup)
		v.relay.config.Lookups.AskForPlace(v, v.roleRequest(proto.RolePlayer, l.replaces))
	}
}

// Admitted answers Lookups.AskForPlace.
func (v *Viewer) Admitted(now time.Duration, place admission.Place, refusal *proto.Error) {
	ended, anotherRoom := v.lookup.ended, v.lookup.anotherRoom
	v.lookup = nil
	switch {
	case anotherRoom && refusal != nil && refusal.Code == proto.CodeUnavailable:
		v.Close(refusal)
	case ended != nil && refusal != nil:
		v.Close(ended)
	case anotherRoom:
		first := quickJoining
		if v.quickJoin == nil { // the room that refused has moved, and welcomed the player after all
			first = joining
		}
		v.sendResumeToken(now, place.Room)
		v.changePlace(now, place, proto.RolePlayer, first)
	case ended != nil:
		v.changePlace(now, place, proto.RoleSpectator, joining)
	case refusal != nil && refusal.Code == admission.CodeSeated:
		v.flow.ping(now)
		v.lookup = &lookup{replaces: refusal.Message, ping: v.flow.last.id}
	case refusal != nil:
		v.refuse(refusal)
	case v.role == proto.RoleSpectator:
		if v.stream != nil && place.Room != v.stream.room.id { // the game had sent the player on
			v.sendResumeToken(now, place.Room)
		}
		v.changePlace(now, place, proto.RolePlayer, takingSeat)
	case v.state == active: // there is a place to watch from, so the seat can go
		v.giveUpSeat(now, steppingOut)
	}
}

// TransferFound answers Lookups.FindTransferredSeat with the seat that a game sent the
// player to, which is zero if there is none. A refusal is how that seat's room has ended.
func (v *Viewer) TransferFound(now time.Duration, place admission.Place, err error) {
	ended := v.lookup.ended
	v.lookup = nil
	switch refusal, refused := errors.AsType[*proto.Error](err); {
	case v.state == closed:
	case refused && refusal.Code == proto.CodeSeatLost && ended.Code == proto.CodeRoomEnded: // the end has the result
		v.Close(ended)
	case refused:
		v.Close(refusal)
	case place.Generation > v.generation:
		v.sendResumeToken(now, place.Room)
		v.changePlace(now, place, proto.RolePlayer, joining)
	case err != nil, ended.Code == bus.CodeTransferred, place.Room != "" && place.Room != v.stream.room.id: // a resume leads to the new seat, or learns how the old one ended
		v.Close(wire.Errorf(proto.CodeUnavailable, "the player's next room cannot be looked up just now"))
	default:
		v.Close(ended)
	}
}
