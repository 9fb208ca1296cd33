package httpapi

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

type gameList struct {
	Games   []proto.GameInfo `json:"games"`
	Regions []string         `json:"regions"`
	Guests  bool             `json:"guests"`
}

func (a *API) getGames(r *http.Request) (any, error) {
	list, err, _ := a.listings.Do("games", func() (any, error) {
		ctx := context.WithoutCancel(r.Context())
		games, err := a.env.Store.Directory.Games(ctx)
		if err != nil {
			return nil, err
		}
		workers, err := a.env.Store.Directory.Workers(ctx)
		list := gameList{Games: games, Regions: []string{}, Guests: a.flags.Guests}
		for _, w := range workers {
			if w.Region != "" && w.Alive && !slices.Contains(list.Regions, w.Region) {
				list.Regions = append(list.Regions, w.Region)
			}
		}
		slices.Sort(list.Regions)
		return list, err
	})
	return list, err
}

type roomPage struct {
	Rooms []proto.RoomInfo `json:"rooms"`
	Next  string           `json:"next,omitempty"`
}

func (a *API) getRooms(r *http.Request) (any, error) {
	query := r.URL.Query()
	limit, err := httpjson.Limit(r, store.MaxPage)
	if err != nil {
		return nil, err
	}
	game := query.Get("game")
	if game != "" && !ident.Valid(game) {
		return nil, wire.Errorf(proto.CodeUnknownGame, "there is no game %.64q", game)
	}
	keep, err := roomFilter(query)
	if err != nil {
		return nil, err
	}
	page, err, _ := a.listings.Do("rooms?"+query.Encode(), func() (any, error) {
		rooms, next, err := a.env.Store.Directory.Browse(context.WithoutCancel(r.Context()), game, query.Get("cursor"), limit, keep)
		return roomPage{rooms, next}, err
	})
	return page, err
}

// roomFilter reads the parameters region, open and options[NAME].
func roomFilter(query url.Values) (func(proto.RoomInfo) bool, error) {
	open, err := readFlag(query, "open")
	region, wanted := strings.ToLower(query.Get("region")), map[string]string{}
	for key := range query {
		if name, ok := strings.CutPrefix(key, "options["); ok {
			wanted[strings.TrimSuffix(name, "]")] = query.Get(key)
		}
	}
	return func(room proto.RoomInfo) bool {
		if open && (room.Players >= room.Seats || room.Locked || room.Access != proto.AccessPublic) || region != "" && room.Region != region {
			return false
		}
		var options map[string]json.RawMessage
		if len(wanted) > 0 && json.Unmarshal(room.Options, &options) != nil {
			return false
		}
		for name, value := range wanted {
			text := string(options[name])
			_ = json.Unmarshal(options[name], &text) // a number stays as it is written
			if text != value {
				return false
			}
		}
		return true
	}, err
}

func readFlag(query url.Values, name string) (bool, error) {
	if query.Get(name) == "" {
		return query.Has(name), nil
	}
	on, err := strconv.ParseBool(query.Get(name))
	if err != nil {
		return false, wire.Errorf(proto.CodeBadRequest, "%s must be true or false", name)
	}
	return on, nil
}
