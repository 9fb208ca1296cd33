package httpapi

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// How many rooms listings may look at in a second. Each costs Redis four commands.
const (
	listedPerGateway = 5000
	// An address has listedPerSocket for each socket that it may have, and at least leastListed.
	listedPerSocket, leastListed = 4, 200
	listedBurst                  = 5 * store.MaxPage
)

var errListingsBusy = wire.Errorf(proto.CodeOverloaded, "this gateway is listing too many rooms just now")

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
	asleep, err := httpjson.Flag(query, "asleep")
	if err != nil {
		return nil, err
	}
	key, now := query.Encode(), time.Unix(0, int64(a.env.Clock.Now()))
	if page, ok := a.pages.get(now, key); ok {
		return page, nil
	}
	own := a.Addresses.listingBudget(a.Addresses.Of(r))
	if own != nil && own.TokensAt(now) < 1 {
		a.requestsRefused.Inc()
		return nil, wire.Errorf(proto.CodeRateLimited, "this address has listed too many rooms: wait a second")
	}
	page, err, _ := a.listings.Do("rooms?"+key, func() (any, error) {
		return a.browse(key, store.Browsing{Game: game, Cursor: query.Get("cursor"), Limit: limit, Asleep: asleep, Keep: keep}, own)
	})
	return page, err
}

// browse looks at no more rooms than the budgets of the gateway and the address allow, so its page may be short.
func (a *API) browse(key string, b store.Browsing, own *rate.Limiter) (page roomPage, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), bus.RequestTimeout)
	defer cancel()
	if a.browsing.Acquire(ctx, 1) != nil {
		return page, errListingsBusy
	}
	defer a.browsing.Release(1)
	now, budgets := time.Unix(0, int64(a.env.Clock.Now())), []*rate.Limiter{a.listed}
	if own != nil {
		budgets = append(budgets, own)
	}
	b.Most = store.MaxPage
	for _, budget := range budgets {
		b.Most = min(b.Most, int(budget.TokensAt(now)))
	}
	if b.Most < 1 || a.listed.TokensAt(now) < float64(b.Limit) { // so that the budget refills for a whole page
		return page, errListingsBusy
	}
	found, err := a.env.Store.Directory.Browse(ctx, b)
	for _, budget := range budgets {
		budget.ReserveN(now, found.Looked)
	}
	page = roomPage{found.Rooms, found.Next}
	if err == nil && found.Looked >= costlyPage && (b.Most == store.MaxPage || found.Looked < b.Most) {
		a.pages.put(now, key, page)
	}
	return page, err
}

// roomFilter reads the parameters region, open, options[NAME] and listing[NAME].
func roomFilter(query url.Values) (func(proto.RoomInfo) bool, error) {
	open, err := httpjson.Flag(query, "open")
	region, options, listing := strings.ToLower(query.Get("region")), fieldFilter(query, "options"), fieldFilter(query, "listing")
	return func(room proto.RoomInfo) bool {
		shut := room.Players >= room.Seats || room.Locked || room.Access != proto.AccessPublic && room.Access != proto.AccessDirect
		return (!open || !shut) && (region == "" || room.Region == region) && options(room.Options) && listing(room.Listing)
	}, err
}

// fieldFilter reads the parameters OBJECT[NAME], each of which a field of a JSON object must equal.
func fieldFilter(query url.Values, object string) func(json.RawMessage) bool {
	wanted := map[string]string{}
	for key := range query {
		if name, ok := strings.CutPrefix(key, object+"["); ok {
			wanted[strings.TrimSuffix(name, "]")] = query.Get(key)
		}
	}
	return func(text json.RawMessage) bool {
		var fields map[string]json.RawMessage
		if len(wanted) > 0 && json.Unmarshal(text, &fields) != nil {
			return false
		}
		for name, value := range wanted {
			text := string(fields[name])
			_ = json.Unmarshal(fields[name], &text) // a number stays as it is written
			if norm.NFC.String(text) != norm.NFC.String(value) {
				return false
			}
		}
		return true
	}
}
