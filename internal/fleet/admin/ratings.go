package admin

import (
	"net/http"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/token"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// ratingTTL is how long a session's ratings are kept after the last was set.
const ratingTTL = 90 * 24 * time.Hour

// rate stores the rating with which a session queues for a game.
func (a api) rate(r *http.Request) (any, error) {
	var body struct {
		Rating *int `json:"rating"`
	}
	session, game := r.PathValue("id"), r.PathValue("game")
	switch err := httpjson.Read(r, &body); {
	case err != nil:
		return nil, err
	case !ident.Valid(session) || !ident.Valid(game):
		return nil, wire.Errorf(proto.CodeBadRequest, "the path must have a session's id and a game's name")
	case body.Rating == nil || *body.Rating < -token.MaxRating || *body.Rating > token.MaxRating:
		return nil, wire.Errorf(proto.CodeBadRequest, "rating must be a whole number within %d of zero", token.MaxRating)
	}
	return Done{Session: session}, a.store.Matchmaking.SetRating(r.Context(), session, game, *body.Rating, ratingTTL)
}
