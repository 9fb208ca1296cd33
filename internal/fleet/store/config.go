package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/roomtide/roomtide/internal/fleet/dial"
)

const (
	// ioTimeout bounds one command, whatever its context allows.
	ioTimeout = 2 * time.Second
	poolSize  = 32
	// concurrentDials is low, so that a Redis that has just come back is not flooded with TLS handshakes.
	concurrentDials = 2
)

// The client's own log repeats, on stderr, errors that it also returns.
var silenceClient = sync.OnceFunc(logging.Disable)

// Config says how to reach Redis. A URL with a master_name parameter names Sentinels.
type Config struct {
	URL    string
	TLS    dial.TLSFiles
	Prefix string
	// Dial, if not nil, stands in for the network.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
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
	silenceClient()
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
		o.TLSConfig = secure
		o.MaxRetries = -1
		o.DialerRetries = 1
		o.PoolSize = max(o.PoolSize, poolSize)
		o.DialTimeout = ioTimeout
		o.ReadTimeout = ioTimeout
		o.WriteTimeout = ioTimeout
		o.ContextTimeoutEnabled = true
		o.DisableIdentity = true
		o.MaxConcurrentDials = concurrentDials
		return redis.NewFailoverClient(o), strings.Join(o.SentinelAddrs, ","), nil
	}
	o, err := redis.ParseURL(raw)
	if err != nil {
		return nil, "", fmt.Errorf("--redis: %w", err)
	}
	o.TLSConfig = secure
	o.MaxRetries = -1
	o.DialerRetries = 1
	o.PoolSize = max(o.PoolSize, poolSize)
	o.DialTimeout = ioTimeout
	o.ReadTimeout = ioTimeout
	o.WriteTimeout = ioTimeout
	o.ContextTimeoutEnabled = true
	o.DisableIdentity = true
	o.MaxConcurrentDials = concurrentDials
	o.Dialer = c.Dial
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return redis.NewClient(o), o.Addr, nil
}
