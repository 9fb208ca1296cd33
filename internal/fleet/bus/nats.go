package bus

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/roomtide/roomtide/internal/fleet/dial"
	"github.com/roomtide/roomtide/internal/fleet/rawio"
)

// addresses checks the URLs and returns them without logins.
func (c Config) addresses() (string, error) {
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

// natsTransport reconnects for as long as it is open.
type natsTransport struct{ *nats.Conn }

func (c *Conn) dialNATS(ctx context.Context, config Config) (Transport, error) {
	address, err := config.addresses()
	if err != nil {
		return nil, err
	}
	var conn *nats.Conn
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
	err = dial.Wait(ctx, c.log, "NATS", address, func() (err error) {
		conn, err = nats.Connect(config.URL, options...)
		return err
	}, func(err error) bool {
		return errors.Is(err, nats.ErrAuthorization) || errors.Is(err, nats.ErrSecureConnWanted)
	})
	if err != nil {
		return nil, err
	}
	// Set only now, because a failed attempt above also counts as closed.
	conn.SetClosedHandler(func(nc *nats.Conn) { c.closed <- nc.LastError() })
	return natsTransport{conn}, nil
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

func (t natsTransport) Forward(subject string, to chan *nats.Msg) error {
	_, err := t.ChanSubscribe(subject, to)
	return err
}

func (t natsTransport) Share(subject string, handle nats.MsgHandler, stopped func()) (stop func(), err error) {
	subscription, err := t.QueueSubscribe(subject, "roomtide", handle)
	if err != nil {
		return nil, err
	}
	subscription.SetClosedHandler(func(string) { stopped() })
	return func() {
		if !t.IsConnected() || subscription.Drain() != nil {
			_ = subscription.Unsubscribe()
		}
	}, nil
}
