package bus

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"os"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/roomtide/roomtide/internal/fleet/clock"
)

const (
	// lookEvery is how often the client of a lame duck looks for another server.
	lookEvery = 500 * time.Millisecond
	// greetingWait is how long a server may be silent before it is offered TLS.
	greetingWait = 250 * time.Millisecond
)

// leaveLameDucks moves the connection off each server that announces its shutdown, as soon
// as there is another. A lame duck serves its clients on but accepts none, so there is no way back.
func leaveLameDucks(ctx context.Context, conn *nats.Conn, announced <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-announced:
		}
		reconnects := conn.Stats().Reconnects
		stillThere := func() bool { return conn.IsConnected() && conn.Stats().Reconnects == reconnects }
		// The lame duck's own name is tried too, since it may stand for several servers.
		for stillThere() && !anyAnswers(ctx, conn.Servers()) {
			if !clock.Sleep(ctx, lookEvery) {
				return
			}
		}
		if stillThere() {
			_ = conn.ForceReconnect() // fails only once closed
		}
	}
}

func anyAnswers(ctx context.Context, servers []string) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answered := make(chan bool)
	for _, server := range servers {
		go func() { answered <- answers(ctx, server) }()
	}
	found := false
	for range servers {
		if <-answered {
			found = true
			cancel()
		}
	}
	return found
}

// answers reports whether a server says anything to a new client. That the port is
// open is not enough: a frozen server's is, and so is a proxy's with nothing behind it.
func answers(ctx context.Context, server string) bool {
	ctx, cancel := context.WithTimeout(ctx, nats.DefaultTimeout)
	defer cancel()
	u, err := url.Parse(server)
	if err != nil {
		return false
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", u.Host)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(greetingWait))
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		return err == nil
	}
	_ = conn.SetReadDeadline(time.Time{})
	err = tls.Client(conn, &tls.Config{ServerName: u.Hostname(), MinVersion: tls.VersionTLS12}).HandshakeContext(ctx)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, plainText := errors.AsType[tls.RecordHeaderError](err)
	return err == nil || untrusted || plainText
}
