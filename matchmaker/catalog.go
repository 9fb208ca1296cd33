package matchmaker

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/internal/service"
	"github.com/roomtide/roomtide/internal/store"
	"github.com/roomtide/roomtide/proto"
)

// catalogAge is how long a game's description is used before it is read again.
const catalogAge = time.Second

// catalog caches the games that workers have described to Redis.
type catalog struct {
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

// spec checks a request for a game's room. A refusal is a *proto.Error.
func (c *catalog) spec(ctx context.Context, game string, options json.RawMessage) (store.Spec, error) {
	l := c.cached.Load()
	if l == nil || service.Now()-l.read > catalogAge || l.find(game) < 0 {
		games, err := c.store.Games(ctx)
		if err != nil {
			return store.Spec{}, err
		}
		l = &listing{games, service.Now()}
		c.cached.Store(l)
	}
	if len(l.games) == 0 {
		return store.Spec{}, proto.Errorf(proto.CodeUnavailable, "no worker has started yet")
	}
	i := l.find(game)
	if i < 0 {
		var names []string
		for _, g := range l.games {
			names = append(names, g.Name)
		}
		return store.Spec{}, proto.Errorf(proto.CodeUnknownGame, "there is no game %.64q; the games are %s", game, strings.Join(names, ", "))
	}
	resolved, seats, err := l.games[i].ResolveOptions(options)
	if err != nil {
		return store.Spec{}, proto.Errorf(proto.CodeBadRequest, "%v", err)
	}
	return store.Spec{Game: game, Seats: seats, Options: resolved}, nil
}
