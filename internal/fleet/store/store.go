// Package store is all of Roomtide's use of Redis: seats, spectators, owners,
// checkpoints and results. Every change is one atomic, idempotent Lua script.
// docs/architecture.md lists the keys.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/roomtide/roomtide/internal/fleet/dial"
)

const (
	// ioTimeout bounds one command, whatever its context allows.
	ioTimeout = 2 * time.Second
	poolSize  = 32
	// dials at once are few, so that a Redis that has just come back is not buried in TLS handshakes.
	dials = 2
	// tombstoneTTL is how long Redis remembers why a room ended.
	tombstoneTTL = 2 * time.Minute
)

// Config says how to reach Redis. A URL with a master_name parameter names Sentinels.
type Config struct {
	URL    string
	TLS    dial.TLSFiles
	Prefix string
	// Dial, if not nil, stands in for the network.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Store is one connection to Redis, in three parts. It is safe for concurrent use.
type Store struct {
	*client
	Directory   Directory
	RoomState   RoomState
	Matchmaking Matchmaking
}

type (
	// Directory knows the workers, who owns each room, and who sits or watches there.
	Directory struct{ *client }
	// RoomState holds what a room's owner writes under its fence: checkpoints, journals and results.
	RoomState struct{ *client }
	// Matchmaking holds tickets, queues, parties and ratings.
	Matchmaking struct{ *client }
)

type client struct {
	redis   *redis.Client
	prefix  string
	log     *slog.Logger
	down    atomic.Bool
	metrics metrics
}

type metrics struct {
	up       prometheus.Gauge
	errors   prometheus.Counter
	duration prometheus.Histogram
}

// The client's own log repeats, on stderr, errors that it also returns.
var silenceClient = sync.OnceFunc(logging.Disable)

// Open waits until Redis answers or ctx ends.
func Open(ctx context.Context, config Config, log *slog.Logger, registry prometheus.Registerer) (*Store, error) {
	silenceClient()
	pool, address, err := config.pool()
	if err != nil {
		return nil, err
	}
	with := promauto.With(registry)
	s := &client{redis: pool, prefix: config.Prefix + ":", log: log, metrics: metrics{
		up:     with.NewGauge(prometheus.GaugeOpts{Name: "roomtide_redis_up", Help: "1 while Redis answers."}),
		errors: with.NewCounter(prometheus.CounterOpts{Name: "roomtide_redis_errors_total", Help: "Redis calls that failed."}),
		duration: with.NewHistogram(prometheus.HistogramOpts{
			Name: "roomtide_redis_duration_seconds", Help: "Time that a Redis script took, network included.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 2, 14),
		}),
	}}
	err = dial.Wait(ctx, log, "Redis", address, func() error { return s.Ping(ctx) }, func(err error) bool {
		return redis.IsAuthError(err) || redis.IsPermissionError(err)
	})
	if err != nil {
		_ = pool.Close()
		return nil, err
	}
	s.metrics.up.Set(1)
	if policy := pool.ConfigGet(ctx, "maxmemory-policy").Val()["maxmemory-policy"]; policy != "" && policy != "noeviction" {
		log.Warn("Redis may evict rooms and seats: set maxmemory-policy to noeviction", "policy", policy)
	}
	return &Store{s, Directory{s}, RoomState{s}, Matchmaking{s}}, nil
}

// Check reports a malformed URL or an unreadable certificate without connecting.
func (c Config) Check() error {
	pool, _, err := c.pool()
	if err != nil {
		return err
	}
	return pool.Close()
}

func (c Config) pool() (pool *redis.Client, address string, err error) {
	raw := strings.TrimSpace(c.URL)
	if !strings.Contains(raw, "://") {
		raw = "redis://" + raw
	}
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || u.Scheme != "redis" && u.Scheme != "rediss" {
		// The parser's own error would repeat the password.
		return nil, "", errors.New("--redis must be like redis://HOST:6379 or rediss://HOST:6379")
	}
	if c.TLS.Given() && u.Scheme != "rediss" {
		return nil, "", errors.New("certificates for Redis need a rediss:// URL")
	}
	secure, err := c.TLS.Config()
	if err != nil {
		return nil, "", fmt.Errorf("TLS for Redis: %w", err)
	}
	if u.Scheme != "rediss" {
		secure = nil
	}

	// The client does not retry: every caller has a loop of its own, with fresher data.
	if u.Query().Has("master_name") {
		o, err := redis.ParseFailoverURL(raw)
		if err != nil {
			return nil, "", fmt.Errorf("--redis: %w", err)
		}
		o.TLSConfig, o.MaxRetries, o.DialerRetries, o.PoolSize = secure, -1, 1, max(o.PoolSize, poolSize)
		o.DialTimeout, o.ReadTimeout, o.WriteTimeout = ioTimeout, ioTimeout, ioTimeout
		o.ContextTimeoutEnabled, o.DisableIdentity, o.MaxConcurrentDials = true, true, dials
		return redis.NewFailoverClient(o), strings.Join(o.SentinelAddrs, ","), nil
	}
	o, err := redis.ParseURL(raw)
	if err != nil {
		return nil, "", fmt.Errorf("--redis: %w", err)
	}
	o.TLSConfig, o.MaxRetries, o.DialerRetries, o.PoolSize = secure, -1, 1, max(o.PoolSize, poolSize)
	o.DialTimeout, o.ReadTimeout, o.WriteTimeout = ioTimeout, ioTimeout, ioTimeout
	o.ContextTimeoutEnabled, o.DisableIdentity, o.MaxConcurrentDials = true, true, dials
	o.Dialer = c.Dial
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return redis.NewClient(o), o.Addr, nil
}

// Ping makes a round trip to Redis.
func (s *client) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	return s.redis.Ping(ctx).Err()
}

// Monitor keeps Ready current until ctx ends.
func (s *client) Monitor(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(500 * time.Millisecond):
		}
		err := s.Ping(ctx)
		if ctx.Err() != nil || s.down.Swap(err != nil) == (err != nil) {
			continue
		}
		if err != nil {
			s.metrics.up.Set(0)
			s.log.Warn("lost Redis", "error", err)
		} else {
			s.metrics.up.Set(1)
			s.log.Info("Redis is back")
		}
	}
}

// Ready returns an error while Redis does not answer.
func (s *client) Ready() error {
	if s.down.Load() {
		return errors.New("no answer from Redis")
	}
	return nil
}

// Close disconnects.
func (s *client) Close() { _ = s.redis.Close() }
