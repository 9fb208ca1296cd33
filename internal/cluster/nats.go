package cluster

import (
	"net/url"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
)

// Password is what NATS and Redis ask for under Config.Secure.
const Password = "loopback-only-password"

// NATS is one node of the NATS cluster. It runs inside this process.
type NATS struct {
	Addr string

	cluster   *Cluster
	routeAddr string
	server    *server.Server // nil while stopped
}

func (c *Cluster) addNATS(nodes int) {
	for range nodes {
		c.NATS = append(c.NATS, &NATS{cluster: c, Addr: FreeAddr(c.t), routeAddr: FreeAddr(c.t)})
	}
}

// natsURLs lists every node, beginning with a different one for each turn.
func (c *Cluster) natsURLs(turn int) string {
	urls := make([]string, len(c.NATS))
	for i := range urls {
		urls[i] = c.NATS[(turn+i)%len(urls)].URL()
	}
	return strings.Join(urls, ",")
}

// URL returns the node's address with its login.
func (n *NATS) URL() string {
	if n.cluster.Certs != nil {
		return "tls://roomtide:" + Password + "@" + n.Addr
	}
	return "nats://" + n.Addr
}

// Clients counts the connections that the node serves.
func (n *NATS) Clients() int { return n.server.NumClients() }

// Start starts the node on its port and waits for its routes to the running nodes.
func (n *NATS) Start() {
	c := n.cluster
	c.t.Helper()
	options := &server.Options{Host: "127.0.0.1", Port: portOf(n.Addr), NoSigs: true, NoLog: true}
	if c.Certs != nil {
		options.Username, options.Password = "roomtide", Password
		options.TLSConfig, options.TLSVerify, options.TLSTimeout = c.Certs.Config(), true, 10
		options.AuthTimeout = 10
	}
	peers := 0
	for _, other := range c.NATS {
		if other == n {
			continue
		}
		// A client that learned of other nodes could find its way around a proxy.
		options.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: portOf(n.routeAddr), NoAdvertise: true, PoolSize: -1}
		options.Routes = append(options.Routes, &url.URL{Scheme: "nats", Host: other.routeAddr})
		if other.server != nil {
			peers++
		}
	}
	s, err := server.NewServer(options)
	check(c.t, err)
	n.server = s
	s.Start()
	if !s.ReadyForConnections(Patience) {
		c.t.Fatalf("NATS did not start on %s", n.Addr)
	}
	Eventually(c.t, "the NATS nodes to find each other", func() bool { return s.NumRoutes() >= peers })
}

// Stop closes the node and its connections at once.
func (n *NATS) Stop() {
	if n.server != nil {
		n.server.Shutdown()
		n.server.WaitForShutdown()
		n.server = nil
	}
}
