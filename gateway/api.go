package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/roomtide/roomtide/internal/bus"
	"github.com/roomtide/roomtide/internal/httpjson"
	"github.com/roomtide/roomtide/internal/ident"
	"github.com/roomtide/roomtide/internal/store"
	"github.com/roomtide/roomtide/proto"
)

func (g *gateway) routes(pages http.Handler) http.Handler {
	api := http.NewServeMux()
	api.Handle("POST /v1/sessions", httpjson.Handle(g.postSession))
	api.Handle("POST /v1/seats", httpjson.Handle(g.postSeat))
	api.Handle("GET /v1/games", httpjson.Handle(g.getGames))
	api.Handle("GET /v1/rooms", httpjson.Handle(g.getRooms))
	api.Handle("GET /v1/builds/", pages)

	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/ws", g.upgrade)
	mux.Handle("/v1/", g.checkOrigin(g.limitRequests(api)))
	mux.Handle("/", pages)
	return mux
}

func (g *gateway) limitRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusal := g.addresses.request(g.addresses.of(r)); refusal != nil {
			g.metrics.requestsRefused.Inc()
			httpjson.Refuse(w, refusal)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (g *gateway) postSession(r *http.Request) (any, error) {
	var body struct {
		Name string `json:"name"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return nil, err
	}
	g.metrics.sessions.Inc()
	return g.tokens.Guest(body.Name, time.Now())
}

func (g *gateway) postSeat(r *http.Request) (any, error) {
	profile, refusal := g.tokens.Check(httpjson.Bearer(r))
	if refusal != nil {
		return nil, refusal
	}
	var body struct {
		Game    string          `json:"game"`
		Room    string          `json:"room"`
		Options json.RawMessage `json:"options"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return nil, err
	}
	place, refusal := g.admit(bus.AdmitRequest{Profile: profile, Game: body.Game, Room: body.Room, Options: body.Options})
	if refusal != nil {
		return nil, refusal
	}
	return map[string]string{"room": place.Room, "game": place.Game}, nil
}

func (g *gateway) admit(request bus.AdmitRequest) (bus.Admission, *proto.Error) {
	ctx, cancel := context.WithTimeout(context.Background(), bus.RequestTimeout)
	defer cancel()
	return bus.Admit.Call(ctx, g.Bus, bus.Matchmakers, request)
}

// Equal listings share one call to Redis, so a crowd in the lobby costs about as
// much as one visitor.

func (g *gateway) getGames(r *http.Request) (any, error) {
	games, err, _ := g.listings.Do("games", func() (any, error) { return g.Store.Games(context.WithoutCancel(r.Context())) })
	return map[string]any{"games": games}, err
}

type roomPage struct {
	Rooms []proto.RoomInfo `json:"rooms"`
	Next  string           `json:"next,omitempty"`
}

func (g *gateway) getRooms(r *http.Request) (any, error) {
	limit, err := httpjson.Limit(r, store.MaxPage)
	if err != nil {
		return nil, err
	}
	game, cursor := r.URL.Query().Get("game"), r.URL.Query().Get("cursor")
	if game != "" && !ident.Valid(game) {
		return nil, proto.Errorf(proto.CodeUnknownGame, "there is no game %.64q", game)
	}
	page, err, _ := g.listings.Do(fmt.Sprintf("rooms/%s/%d/%s", game, limit, cursor), func() (any, error) {
		records, next, err := g.Store.Rooms(context.WithoutCancel(r.Context()), game, cursor, limit)
		page := roomPage{Rooms: make([]proto.RoomInfo, len(records)), Next: next}
		for i, record := range records {
			page.Rooms[i] = record.RoomInfo
		}
		return page, err
	})
	return page, err
}
