package game

import (
	"encoding/json"

	"github.com/roomtide/roomtide/internal/wire"
)

// Spectator is someone who asks to watch. A world with the method
//
//	AdmitSpectator(r *Room, s Spectator) error
//
// turns one away by returning an error, whose text is shown as the reason. It runs between ticks, before
// the spectator is sent anything of the room, and may run more than once for one arrival. It runs
// again when a spectator reconnects, and when a player steps out or is idle.
type Spectator struct {
	// These are what [Room.Name], [Room.Session], [Room.Subject] and [Room.Claims] give for a player.
	Name, Session, Subject string
	Claims                 json.RawMessage
}

type spectatorAdmitter interface {
	AdmitSpectator(*Room, Spectator) error
}

func spectatorOf(who wire.Profile) Spectator {
	return Spectator{Name: who.Name, Session: who.Session, Subject: subjectIn(who.Claims), Claims: who.Claims}
}

func subjectIn(claims json.RawMessage) string {
	var all map[string]any
	_ = json.Unmarshal(claims, &all) // a guest has none
	subject, _ := all["sub"].(string)
	return subject
}

// Following is the player whom this view's spectators have chosen to follow, or [Nobody]. Centre the view
// on that player. [View.Player] is still Nobody, so the view has no private row and no owner's field.
// See Config.MaxFollowed.
func (v *View) Following() Player { return v.view.Following() }
