package matchmaker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// catalogAge is how long a game's description is used before it is read again.
const catalogAge = time.Second

// catalog caches the games that workers have described to Redis. It is safe for concurrent use.
type catalog struct {
	clock  clock.Clock
	store  *store.Store
	cached atomic.Pointer[listing]
}

type listing struct {
	games []proto.GameInfo
	read  time.Duration
}

func (l *listing) find(name string) int {
	return slices.IndexFunc(l.games, func(g proto.GameInfo) bool { return g.Name == name })
}

// spec returns the kind of room that a request asks for. A refusal is a *proto.Error.
func (c *catalog) spec(ctx context.Context, game string, options json.RawMessage, region string) (store.Spec, error) {
	region = strings.ToLower(strings.TrimSpace(region))
	if !ident.ValidRegion(region) {
		return store.Spec{}, wire.Errorf(proto.CodeBadRequest, "a region is at most 32 letters, digits, dashes and underscores")
	}
	l := c.cached.Load()
	if l == nil || c.clock.Now()-l.read > catalogAge || l.find(game) < 0 {
		games, err := c.store.Directory.Games(ctx)
		if err != nil {
			return store.Spec{}, err
		}
		l = &listing{games, c.clock.Now()}
		c.cached.Store(l)
	}
	if len(l.games) == 0 {
		return store.Spec{}, wire.Errorf(proto.CodeUnavailable, "no worker has started yet")
	}
	i := l.find(game)
	if i < 0 {
		var names []string
		for _, g := range l.games {
			names = append(names, g.Name)
		}
		return store.Spec{}, wire.Errorf(proto.CodeUnknownGame, "there is no game %.64q; the games are %s", game, strings.Join(names, ", "))
	}
	spec, err := specOf(l.games[i], options)
	if err != nil {
		return spec, wire.Errorf(proto.CodeBadRequest, "%v", err)
	}
	spec.Region = region
	return spec, nil
}

// joinsByKey follows a spec that has succeeded.
func (c *catalog) joinsByKey(game string) bool {
	l := c.cached.Load()
	i := l.find(game)
	return i >= 0 && l.games[i].JoinByKey
}

func specOf(game proto.GameInfo, options json.RawMessage) (spec store.Spec, err error) {
	spec = store.Spec{Game: game.Name, Teams: game.Teams, MinPlayers: game.MinPlayers, MaxSpectators: game.MaxSpectators}
	spec.Options, spec.Seats, err = wire.ResolveOptions(game, options)
	if err != nil {
		return spec, err
	}
	if err := json.Unmarshal(spec.Options, &struct {
		Teams      *int `json:"teams"`
		MinPlayers *int `json:"min_players"`
	}{&spec.Teams, &spec.MinPlayers}); err != nil {
		return spec, err
	}
	if spec.Teams < 2 {
		spec.Teams = 0
	}
	if spec.Teams > spec.Seats {
		return spec, fmt.Errorf("%d teams need more than %d seats", spec.Teams, spec.Seats)
	}
	spec.MinPlayers = min(cmp.Or(spec.MinPlayers, 2), spec.Seats)
	return spec, nil
}
