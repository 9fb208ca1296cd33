// Package store is all of Roomtide's use of Redis. It has three parts, and the name of
// each file and each directory of scripts says which part it belongs to. A change to
// several keys is one atomic, idempotent Lua script. docs/architecture.md lists the keys.
//
// A method that can refuse a client returns the refusal as a *proto.Error.
package store

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/dial"
	"github.com/roomtide/roomtide/internal/fleet/metric"
)

// Store is one connection to Redis, in three parts. All are safe for concurrent use.
type Store struct {
	Directory   Directory
	RoomState   RoomState
	Matchmaking Matchmaking

	*client
	log  *slog.Logger
	up   prometheus.Gauge
	down atomic.Bool
}

// Directory says where everything is.
type Directory struct {
	Fleet
	RoomIndex
	Places
	BanList
}

type (
	// Fleet knows the workers, and which of them owns each room.
	Fleet struct{ *client }
	// RoomIndex lists and describes rooms.
	RoomIndex struct{ *client }
	// Places knows who sits in each room and who watches it.
	Places struct{ *client }
	// BanList holds the sessions whose joins are refused.
	BanList struct{ *client }
	// RoomState holds what a room's owner writes under its fence: checkpoints, journals and results.
	RoomState struct{ *client }
	// Matchmaking holds tickets, queues, parties and ratings.
	Matchmaking struct{ *client }
)

// Open waits until Redis answers or ctx ends.
func Open(ctx context.Context, config Config, log *slog.Logger, registry prometheus.Registerer) (*Store, error) {
	pool, address, err := config.pool()
	if err != nil {
		return nil, err
	}
	m := metric.In(registry)
	c := &client{
		redis: pool, prefix: config.Prefix + ":",
		failures: m.Counter("redis_errors_total", "Redis calls that failed.").With(nil),
		duration: m.Histogram("redis_duration_seconds", "Time that a Redis script took, network included.", prometheus.ExponentialBuckets(0.00025, 2, 14)).With(nil),
	}
	s := &Store{
		Directory: Directory{Fleet{c}, RoomIndex{c}, Places{c}, BanList{c}}, RoomState: RoomState{c}, Matchmaking: Matchmaking{c},
		client: c, log: log, up: m.Gauge("redis_up", "1 while Redis answers.").With(nil),
	}
	err = dial.Wait(ctx, log, "Redis", address, func() error { return s.Ping(ctx) }, func(err error) bool {
		return redis.IsAuthError(err) || redis.IsPermissionError(err)
	})
	if err != nil {
		s.Close()
		return nil, err
	}
	s.up.Set(1)
	if policy := pool.ConfigGet(ctx, "maxmemory-policy").Val()["maxmemory-policy"]; policy != "" && policy != "noeviction" {
		log.Warn("Redis may evict rooms and seats: set maxmemory-policy to noeviction", "policy", policy)
	}
	return s, nil
}

// Ping makes a round trip to Redis.
func (s *Store) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	return s.redis.Ping(ctx).Err()
}

// Monitor keeps Ready current until ctx ends.
func (s *Store) Monitor(ctx context.Context) {
	for clock.Sleep(ctx, 500*time.Millisecond) {
		switch err := s.Ping(ctx); {
		case ctx.Err() != nil:
		case err != nil && !s.down.Load():
			s.down.Store(true)
			s.up.Set(0)
			s.log.Warn("lost Redis", "error", err)
		case err == nil && s.down.Load():
			s.down.Store(false)
			s.up.Set(1)
			s.log.Info("Redis is back")
		}
	}
}

// Ready returns an error while Redis does not answer.
func (s *Store) Ready() error {
	if s.down.Load() {
		return errors.New("no answer from Redis")
	}
	return nil
}

// Close disconnects.
func (s *Store) Close() { _ = s.redis.Close() }
