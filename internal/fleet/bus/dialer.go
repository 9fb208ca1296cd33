package bus

import (
	"errors"
	"net"
	"os"
	"strings"
	"sync/atomic"

	"github.com/nats-io/nats.go"

	"github.com/roomtide/roomtide/internal/fleet/rawio"
)

// dialer opens the sockets of one NATS connection, and learns which servers have
// handshake_first. Those wait in silence for TLS, where others begin with INFO. The
// client must be told which to expect, and a server may change when it restarts.
type dialer struct {
	url       string
	webSocket bool // TLS comes first there anyway
	conn      atomic.Pointer[nats.Conn]

	// The client dials and first reads under its own lock, which guards these.
	tlsFirst     map[string]bool // by address
	lastTLSFirst bool
}

func newDialer(url string) *dialer {
	return &dialer{url: url, webSocket: strings.Contains(url, "ws://") || strings.Contains(url, "wss://"), tlsFirst: map[string]bool{}}
}

// connect makes the first connection. It tries again at once if it expected the wrong beginning.
func (d *dialer) connect(options []nats.Option) (conn *nats.Conn, err error) {
	for range 2 {
		tlsFirst := d.lastTLSFirst
		conn, err = nats.Connect(d.url, append(options, nats.SetCustomDialer(d), func(o *nats.Options) error {
			o.TLSHandshakeFirst = tlsFirst
			return nil
		})...)
		if err == nil || d.lastTLSFirst == tlsFirst {
			break
		}
	}
	d.conn.Store(conn)
	return conn, err
}

func (d *dialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.DialTimeout(network, address, nats.DefaultTimeout)
	if err != nil {
		return nil, err
	}
	if d.webSocket {
		return rawio.Wrap(conn), nil
	}
	// Without Secure, the option would make the client skip TLS altogether.
	if tlsFirst, known := d.tlsFirst[address]; known {
		if nc := d.conn.Load(); nc != nil && nc.Opts.Secure {
			nc.Opts.TLSHandshakeFirst = tlsFirst
		}
	}
	return &greetedConn{Conn: rawio.Wrap(conn), learn: func(tlsFirst bool) {
		d.tlsFirst[address] = tlsFirst
		d.lastTLSFirst = tlsFirst
	}}, nil
}

// greetedConn reports how the server began.
type greetedConn struct {
	net.Conn
	learn func(tlsFirst bool) // nil after the first read
}

func (c *greetedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.learn != nil {
		if n > 0 {
			c.learn(p[0] != 'I')
		} else if errors.Is(err, os.ErrDeadlineExceeded) {
			c.learn(true)
		}
		c.learn = nil
	}
	return n, err
}
