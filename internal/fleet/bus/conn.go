// Package bus is all of Roomtide's use of NATS: batches of records between
// gateways and workers, and a few requests. Each process subscribes once, at
// start-up, to subjects of its own. Any message may be lost, so nothing here is
// the only copy of a fact.
package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/fleet/dial"
	"github.com/roomtide/roomtide/internal/fleet/rawio"
)

// Config says how to reach NATS.
type Config struct {
	URL    string // one or more, separated by commas
	Creds  string // a credentials file, optional
	TLS    dial.TLSFiles
	Prefix string
}

// Conn is one service's connection. It reconnects for as long as it is open.
type Conn struct {
	nats    *nats.Conn
	prefix  string
	self    []byte
	log     *slog.Logger
	metrics *metrics
	closed  chan struct{}
}

// Addresses checks the URLs and returns them without logins.
func (c Config) Addresses() (string, error) {
	var hosts []string
	for raw := range strings.SplitSeq(c.URL, ",") {
		if raw = strings.TrimSpace(raw); !strings.Contains(raw, "://") {
			raw = "nats://" + raw
		}
		u, err := url.Parse(raw)
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) {
			return "", errors.New("--nats must be like nats://HOST:4222 or tls://HOST:4222, with commas between servers")
		}
		hosts = append(hosts, u.Host)
	}
	return strings.Join(hosts, ","), nil
}

// Connect waits until NATS answers or ctx ends.
func Connect(ctx context.Context, config Config, self Peer, log *slog.Logger, registry prometheus.Registerer) (*Conn, error) {
	address, err := config.Addresses()
	if err != nil {
		return nil, err
	}
	c := &Conn{prefix: config.Prefix, self: []byte(self), log: log, metrics: newMetrics(registry), closed: make(chan struct{})}
	options := c.options()
	if config.Creds != "" {
		if _, err := os.Stat(config.Creds); err != nil {
			return nil, fmt.Errorf("--nats-creds: %w", err)
		}
		options = append(options, nats.UserCredentials(config.Creds))
	}
	if config.TLS.Given() {
		secure, err := config.TLS.Config()
		if err != nil {
			return nil, fmt.Errorf("TLS for NATS: %w", err)
		}
		options = append(options, nats.Secure(secure))
	}
	err = dial.Wait(ctx, log, "NATS", address, func() (err error) {
		c.nats, err = nats.Connect(config.URL, options...)
		return err
	}, func(err error) bool {
		return errors.Is(err, nats.ErrAuthorization) || errors.Is(err, nats.ErrSecureConnWanted)
	})
	if err != nil {
		return nil, err
	}
	// Set only now, because a failed attempt above also counts as closed.
	c.nats.SetClosedHandler(func(*nats.Conn) { close(c.closed) })
	c.metrics.up.Set(1)
	return c, nil
}

func (c *Conn) options() []nats.Option {
	return []nats.Option{
		nats.Name("roomtide " + string(c.self)),
		nats.SetCustomDialer(dialer{}),
		nats.CustomInboxPrefix(c.prefix + ".reply"),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(100 * time.Millisecond),
		nats.ReconnectJitter(100*time.Millisecond, 100*time.Millisecond),
		// Without a reconnect buffer, nothing stale is delivered after an outage.
		nats.ReconnectBufSize(-1),
		nats.PingInterval(time.Second),
		nats.FlusherTimeout(2 * time.Second),
		nats.ReconnectOnFlusherError(),
		nats.LameDuckModeHandler(func(nc *nats.Conn) { _ = nc.ForceReconnect() }),
		nats.DisconnectErrHandler(func(nc *nats.Conn, err error) {
			c.metrics.up.Set(0)
			if !nc.IsClosed() {
				c.log.Warn("lost NATS", "error", err)
			}
		}),
		nats.ReconnectHandler(func(nc *nats.Conn) {
			c.metrics.up.Set(1)
			c.metrics.reconnects.Inc()
			c.log.Info("NATS is back", "address", nc.ConnectedAddr())
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrSlowConsumer) {
				c.metrics.dropped.WithLabelValues(dropSlowConsumer).Inc()
			}
			c.log.Warn("NATS error", "error", err)
		}),
	}
}

type dialer struct{}

func (dialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.DialTimeout(network, address, nats.DefaultTimeout)
	return rawio.Wrap(conn), err
}

// Ready returns an error while the connection is down.
func (c *Conn) Ready() error {
	if !c.nats.IsConnected() {
		return errors.New("NATS is unreachable")
	}
	return nil
}

// Ping makes a round trip to the server. ctx must have a deadline.
func (c *Conn) Ping(ctx context.Context) error {
	if err := c.Ready(); err != nil {
		return err
	}
	return c.nats.FlushWithContext(ctx)
}

// Watch returns an error if the server closes the connection for good, and nil when ctx ends.
func (c *Conn) Watch(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-c.closed:
		return fmt.Errorf("NATS closed the connection for good: %w", c.nats.LastError())
	}
}

// Close sends what is buffered and disconnects.
func (c *Conn) Close() {
	if c.nats.IsConnected() {
		_ = c.nats.FlushTimeout(time.Second)
	}
	c.nats.Close()
}

func (c *Conn) subject(p Peer) string { return c.prefix + "." + string(p) }

// maxBody is how much of a batch fits one message.
func (c *Conn) maxBody() int {
	return max(int(min(c.nats.MaxPayload(), 512<<10))-maxPacketHeader, 256)
}

func (c *Conn) publish(subject string, data []byte) bool {
	if err := c.nats.Publish(subject, data); err != nil {
		c.metrics.dropped.WithLabelValues(dropDisconnected).Inc()
		return false
	}
	c.metrics.sent(len(data))
	return true
}
