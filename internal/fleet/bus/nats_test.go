package bus

import (
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/fleet/dial"
	"github.com/roomtide/roomtide/internal/test/cluster"
)

// kindsOfServer runs a test for each way in which a connection may begin.
func kindsOfServer(t *testing.T, test func(t *testing.T, s servers)) {
	t.Parallel()
	for _, kind := range []string{"plain", "tls", "handshake_first"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, servers{t, cluster.New(t, cluster.Config{Secure: kind != "plain", Cold: true}).Certs, kind == "handshake_first"})
		})
	}
}

type servers struct {
	t        *testing.T
	certs    *cluster.Certs
	tlsFirst bool
}

func (s servers) start(address string) *server.Server {
	tcp, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		s.t.Fatal(err)
	}
	o := &server.Options{Host: "127.0.0.1", Port: tcp.Port, NoSigs: true, NoLog: true, LameDuckGracePeriod: time.Hour, LameDuckDuration: 2 * time.Hour}
	if s.certs != nil {
		o.TLSConfig, o.TLSVerify, o.TLSTimeout, o.TLSHandshakeFirst = s.certs.Config(), true, 10, s.tlsFirst
	}
	n, err := server.NewServer(o)
	if err != nil {
		s.t.Fatal(err)
	}
	n.Start()
	s.t.Cleanup(n.Shutdown)
	if !n.ReadyForConnections(cluster.Patience) {
		s.t.Fatal("NATS did not start")
	}
	return n
}

func (s servers) connect(addresses ...string) *Conn {
	config := Config{URL: strings.Join(addresses, ","), Prefix: "test"}
	if s.certs != nil {
		config.TLS = dial.TLSFiles{CA: s.certs.CA, Cert: s.certs.Cert, Key: s.certs.Key}
	}
	c, err := Connect(deadline(s.t), config, Worker("w"), slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(c.Close)
	return c
}

func (s servers) awaitMove(c *Conn, to *server.Server) {
	s.t.Helper()
	cluster.Eventually(s.t, "the client to connect", func() bool { return c.nats.(natsTransport).ConnectedServerId() == to.ID() })
}

func TestALameDuckIsLeftOnlyForAnotherServer(t *testing.T) {
	kindsOfServer(t, func(t *testing.T, s servers) {
		first, second := cluster.FreeAddr(t), cluster.FreeAddr(t)
		duck := s.start(first)
		// The proxy accepts connections, but has no server behind it.
		c := s.connect(first, second, cluster.NewProxy(t, cluster.FreeAddr(t)).Addr)
		go duck.LameDuckShutdown()
		for range 30 {
			time.Sleep(lookEvery / 10)
			if err := c.Ping(deadline(t)); err != nil {
				t.Fatalf("the client left its only server: %v", err)
			}
		}
		s.awaitMove(c, s.start(second))
	})
}

func TestAServerMayRestartWithOrWithoutHandshakeFirst(t *testing.T) {
	t.Parallel()
	s := servers{t: t, certs: cluster.New(t, cluster.Config{Secure: true, Cold: true}).Certs}
	address := cluster.FreeAddr(t)
	n := s.start(address)
	c := s.connect(address)
	for _, s.tlsFirst = range []bool{true, false} {
		n.Shutdown()
		n = s.start(address)
		s.awaitMove(c, n)
	}
}

func TestOnlyLaterRoundsOfReconnectingWait(t *testing.T) {
	t.Parallel()
	s := servers{t: t}
	address := cluster.FreeAddr(t)
	s.start(address)
	delay := s.connect(address).nats.(natsTransport).Opts.CustomReconnectDelayCB
	if delay == nil || delay(1) != 0 || delay(2) < reconnectEvery {
		t.Error("want no wait in the first round, and one in the second")
	}
}
