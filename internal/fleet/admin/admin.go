// Package admin is the operator's API on the ops listener. Any service can answer
// it, because it works through Redis and the bus.
package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"net/http"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/config"
	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

type api struct {
	store *store.Store
	bus   *bus.Conn
}

// Handler serves /admin/v1 to callers who bear the token, and to nobody if it is empty.
func Handler(token string, s *store.Store, b *bus.Conn, log *slog.Logger) http.Handler {
	a := api{s, b}
	mux := http.NewServeMux()
	for pattern, f := range map[string]func(*http.Request) (any, error){
		"GET /admin/v1/results":                      a.results,
		"GET /admin/v1/workers":                      a.workers,
		"POST /admin/v1/workers/{id}/drain":          a.drain,
		"GET /admin/v1/rooms":                        a.rooms,
		"GET /admin/v1/rooms/{id}":                   a.room,
		"POST /admin/v1/rooms/{id}/move":             a.move,
		"POST /admin/v1/rooms/{id}/end":              a.end,
		"GET /admin/v1/bans":                         a.bans,
		"POST /admin/v1/sessions/{id}/kick":          onSession(a.kick),
		"PUT /admin/v1/sessions/{id}/ban":            onSession(a.ban),
		"DELETE /admin/v1/sessions/{id}/ban":         onSession(a.unban),
		"PUT /admin/v1/sessions/{id}/ratings/{game}": a.rate,
		"/": func(*http.Request) (any, error) {
			return nil, wire.Errorf(proto.CodeNotFound, "no such route or method")
		},
	} {
		mux.Handle(pattern, httpjson.Handle(f))
	}
	want := sha256.Sum256([]byte(config.Unwrap(token)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := sha256.Sum256([]byte(config.Unwrap(httpjson.Bearer(r))))
		switch {
		case token == "":
			httpjson.Refuse(w, wire.Errorf(proto.CodeNotFound, "the admin API is off: set ROOMTIDE_ADMIN_TOKEN"))
		case subtle.ConstantTimeCompare(got[:], want[:]) != 1:
			httpjson.Refuse(w, wire.Errorf(proto.CodeUnauthorized, "the admin token is missing or wrong"))
		default:
			if r.Method != http.MethodGet {
				log.Info("admin request", "method", r.Method, "path", r.URL.Path, "from", r.RemoteAddr)
			}
			mux.ServeHTTP(w, r)
		}
	})
}

// ResultPage is the answer to GET /admin/v1/results. Next is never empty once a
// result has been read, so a backend can store it and ask again from there.
type ResultPage struct {
	Results []store.Result `json:"results"`
	Next    string         `json:"next"`
}

func (a api) results(r *http.Request) (any, error) {
	limit, err := httpjson.Limit(r, store.MaxPage)
	if err != nil {
		return nil, err
	}
	var page ResultPage
	page.Results, page.Next, err = a.store.RoomState.Results(r.Context(), r.URL.Query().Get("cursor"), limit)
	return page, err
}
