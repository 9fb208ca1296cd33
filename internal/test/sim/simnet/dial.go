package simnet

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
)

// backlog is how many connections may wait for Accept.
const backlog = 1024

type listener struct {
	host     *Host
	address  string
	accepted chan *conn
	closed   bool
}

// Listen is net.Listen. The address is the host's name, a colon and a port.
func (h *Host) Listen(_, address string) (net.Listener, error) {
	h.net.mu.Lock()
	defer h.net.mu.Unlock()
	l := &listener{host: h, address: address, accepted: make(chan *conn, backlog)}
	h.listeners[address] = l
	return l, nil
}

func (l *listener) Accept() (net.Conn, error) {
	if c, ok := <-l.accepted; ok {
		return c, nil
	}
	return nil, net.ErrClosed
}

func (l *listener) Addr() net.Addr { return address(l.address) }

func (l *listener) Close() error {
	l.host.net.mu.Lock()
	defer l.host.net.mu.Unlock()
	l.close()
	return nil
}

func (l *listener) close() {
	if !l.closed {
		l.closed = true
		close(l.accepted)
	}
}

// Dial connects to a listener, which takes a round trip.
func (h *Host) Dial(ctx context.Context, _, address string) (net.Conn, error) {
	near, answered := h.connect(address)
	select {
	case accepted := <-answered:
		if accepted {
			return near, nil
		}
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: fmt.Errorf("%s: %w", address, syscall.ECONNREFUSED)}
	case <-ctx.Done():
		_ = near.Close()
		return nil, ctx.Err()
	}
}

func (h *Host) connect(address string) (near *conn, answered <-chan bool) {
	h.net.mu.Lock()
	defer h.net.mu.Unlock()
	answer := make(chan bool, 1)
	name, _, _ := strings.Cut(address, ":")
	server := h.net.hosts[name]
	if server == nil || h.dead {
		server = h // which has no such listener
	}
	near = h.newConn(server)
	far := server.newConn(h)
	near.peer, far.peer = far, near
	near.out.send(func() {
		l := server.listeners[address]
		accepted := l != nil && !l.closed && len(l.accepted) < backlog
		far.out.send(func() {
			if !accepted {
				near.close()
			}
			answer <- accepted
		})
		if accepted {
			l.accepted <- far
		} else {
			far.close()
		}
	})
	return near, answer
}

// HTTPClient returns a client that makes a new connection from this host for each request.
func (h *Host) HTTPClient() *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: h.Dial, DisableKeepAlives: true}}
}
