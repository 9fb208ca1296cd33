package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/roomtide/roomtide/proto"
)

// Lease is what a worker tells Redis about itself.
type Lease struct {
	Worker, Host string
	Region       string
	Length       time.Duration
	Slots        int
	Started      time.Time
	Draining     bool
	Games        []HostedGame
}

// HostedGame is a game that a worker can run.
type HostedGame struct {
	Info  proto.GameInfo
	Build string
}

// Renew registers the worker or extends its lease, and returns the rooms that are assigned to it.
func (f Fleet) Renew(ctx context.Context, l Lease) ([]string, error) {
	games := make([]args, len(l.Games))
	for i, g := range l.Games {
		games[i] = args{"name": g.Info.Name, "build": g.Build, "info": asJSON{g.Info}}
	}
	rooms, err := run[[]string](ctx, f.client, renewLease, args{
		"worker": l.Worker, "host": l.Host, "region": l.Region, "lease_ms": l.Length.Milliseconds(),
		"slots": l.Slots, "started": l.Started.UnixMilli(), "draining": l.Draining, "games": games,
	})
	slices.Sort(rooms)
	return rooms, err
}

// Retire removes a worker. Rooms that it still has wait for another.
func (f Fleet) Retire(ctx context.Context, worker string) error {
	_, err := f.eval(ctx, retireWorker, args{"worker": worker})
	return err
}

// Vacancies counts the free slots for a game on the other workers.
func (f Fleet) Vacancies(ctx context.Context, game, except string) (int, error) {
	return run[int](ctx, f.client, countFreeSlots, args{"game": game, "except": except})
}

// Worker is a registered worker.
type Worker struct {
	ID       string    `json:"id"`
	Host     string    `json:"host"`
	Region   string    `json:"region,omitempty"`
	Slots    int       `json:"slots"`
	Rooms    int       `json:"rooms"`
	Started  time.Time `json:"started_at"`
	Alive    bool      `json:"alive"`
	Draining bool      `json:"draining"`
	// Games gives the build of each game that it hosts.
	Games map[string]string `json:"games"`
}

// Workers lists the fleet, oldest first.
func (f Fleet) Workers(ctx context.Context) ([]Worker, error) {
	workers, err := run[[]Worker](ctx, f.client, listWorkers, nil)
	slices.SortStableFunc(workers, func(a, b Worker) int { return a.Started.Compare(b.Started) })
	return workers, err
}

// Games lists, by name, the games that a worker has hosted lately.
func (f Fleet) Games(ctx context.Context) ([]proto.GameInfo, error) {
	stored, err := f.redis.Do(ctx, "HVALS", f.prefix+"games").Result()
	if err != nil {
		return nil, f.failed("list games", err)
	}
	games, err := decodeAs[[]proto.GameInfo](stored)
	slices.SortFunc(games, func(a, b proto.GameInfo) int { return cmp.Compare(a.Name, b.Name) })
	return games, f.failed("read a game's description", err)
}
