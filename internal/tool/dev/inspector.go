package dev

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/fleet/process"
	"github.com/roomtide/roomtide/internal/tool/bots"
	"github.com/roomtide/roomtide/internal/web/page"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// maxBots leaves room for people under the default limit of sockets per address.
const maxBots = 200

// Inspector shows rooms from the inside, and has buttons that disturb them.
type Inspector struct {
	url     string // of the gateway, for bots
	games   []string
	workers *Workers
	log     *slog.Logger
	page    func() (*page.Document, error)

	mu       sync.Mutex
	rooms    map[string]*inspected
	bots     int
	botsLife context.Context
	endBots  context.CancelFunc
	playing  sync.WaitGroup
}

// NewInspector returns an inspector for the rooms of games that pass through its Wrap.
func NewInspector(gatewayURL string, games []string, workers *Workers, log *slog.Logger) *Inspector {
	in := &Inspector{url: gatewayURL, games: games, workers: workers, log: log, rooms: map[string]*inspected{}}
	in.botsLife, in.endBots = context.WithCancel(context.Background())
	in.page = sync.OnceValues(func() (*page.Document, error) {
		b, err := ownSources.Bundle(true, ownFolder+"web/inspector.ts")
		if err != nil {
			return nil, err
		}
		return page.Render(`{{define "body"}}<header>{{template "brand" .}}</header>{{end}}`, page.Frame{Title: "Inspector · Roomtide"}, b)
	})
	return in
}

// Wrap returns g with rooms that can be inspected.
func (in *Inspector) Wrap(g engine.Game) engine.Game {
	return room.Wrap(g, func(inner room.Layer) room.Layer { return newInspected(in, inner) })
}

// Stop makes the bots leave, and waits for them.
func (in *Inspector) Stop() {
	in.mu.Lock()
	in.endBots()
	in.mu.Unlock()
	in.playing.Wait()
}

// Route adds the inspector to the ops listener's routes. It is not on the players' listener, because a proxy
// that shows the game to friends makes their requests look local.
func (in *Inspector) Route(mux *http.ServeMux) {
	mux.Handle("GET /{$}", redirectTo(in.url)) // for the page's links
	mux.Handle("GET /play/", redirectTo(in.url))
	replace := func(cause error) http.Handler {
		return httpjson.Handle(func(r *http.Request) (any, error) {
			in.workers.replace(r.Context(), cause)
			return struct{}{}, nil
		})
	}
	for pattern, handler := range map[string]http.Handler{
		"GET /inspect":         http.HandlerFunc(in.servePage),
		"GET /inspect/data":    httpjson.Handle(in.data),
		"POST /inspect/bots":   httpjson.Handle(in.addBots),
		"DELETE /inspect/bots": httpjson.Handle(in.removeBots),
		"POST /inspect/drain":  replace(nil),
		"POST /inspect/kill":   replace(process.ErrKilled),
	} {
		mux.Handle(pattern, onlyLocal(http.NewCrossOriginProtection().Handler(handler)))
	}
}

func (in *Inspector) servePage(w http.ResponseWriter, r *http.Request) {
	if document, err := in.page(); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	} else {
		document.Serve(w, r, http.StatusOK)
	}
}

// overview is all that the page shows. web/data.ts mirrors it.
type overview struct {
	Games []string     `json:"games"`
	Rooms []listedRoom `json:"rooms"`
	Bots  int          `json:"bots"`
	// Room is missing while the room is between workers.
	Room *roomDetail `json:"room,omitempty"`
}

type listedRoom struct {
	ID      string `json:"id"`
	Game    string `json:"game"`
	Players int64  `json:"players"`
}

func (in *Inspector) data(r *http.Request) (any, error) {
	in.mu.Lock()
	o := overview{Games: in.games, Rooms: []listedRoom{}, Bots: in.bots}
	for id, room := range in.rooms {
		o.Rooms = append(o.Rooms, listedRoom{id, room.game, room.players.Load()})
	}
	chosen := in.rooms[r.FormValue("room")]
	in.mu.Unlock()
	slices.SortFunc(o.Rooms, func(a, b listedRoom) int { return cmp.Or(cmp.Compare(a.Game, b.Game), cmp.Compare(a.ID, b.ID)) })
	if chosen != nil {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		viewer, _ := strconv.ParseUint(r.FormValue("viewer"), 10, 32) // the spectators by default
		o.Room = chosen.ask(ctx, proto.PlayerID(viewer))
	}
	return o, nil
}

// addBots quick-joins bots with a room's options, or with a game's defaults.
func (in *Inspector) addBots(r *http.Request) (any, error) {
	var ask struct {
		Game, Room string
		Count      int
	}
	if err := httpjson.Read(r, &ask); err != nil {
		return nil, err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	config := bots.Config{URL: []string{in.url}, Game: ask.Game, Players: ask.Count, JSON: true}
	if room := in.rooms[ask.Room]; room != nil {
		if room.locked.Load() {
			return nil, wire.Errorf(proto.CodeRoomLocked, "the game has locked this room, so no bot can sit down in it")
		}
		config.Game, config.Options = room.game, room.options
	}
	switch {
	case !slices.Contains(in.games, config.Game):
		return nil, wire.Errorf(proto.CodeUnknownGame, "there is no game %.64q", config.Game)
	case ask.Count < 1 || ask.Count > maxBots-in.bots:
		return nil, wire.Errorf(proto.CodeBadRequest, "the inspector runs 1 to %d bots, and has %d", maxBots, in.bots)
	}
	if life := in.botsLife; life.Err() == nil {
		in.bots += ask.Count
		in.playing.Go(func() {
			if err := bots.Run(life, config, io.Discard, io.Discard); err != nil && life.Err() == nil {
				in.log.Warn("the bots could not start", "error", err)
			}
		})
	}
	return struct{}{}, nil
}

func (in *Inspector) removeBots(*http.Request) (any, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.botsLife.Err() == nil {
		in.endBots()
		in.bots = 0
		in.botsLife, in.endBots = context.WithCancel(context.Background())
	}
	return struct{}{}, nil
}
