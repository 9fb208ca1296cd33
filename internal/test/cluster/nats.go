package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Password is what NATS and Redis ask for under Config.Secure.
const Password = "loopback-only-password"

// NATS is one node of the NATS cluster: a process of the nats-server that go.mod
// names. Inside the test's process it would be starved by the test's own clients.
type NATS struct {
	*child
	Addr string

	cluster                *Cluster
	routeAddr, monitorAddr string
}

func (c *Cluster) addNATS(nodes int) {
	for range nodes {
		c.NATS = append(c.NATS, &NATS{cluster: c, Addr: FreeAddr(c.t), routeAddr: FreeAddr(c.t), monitorAddr: FreeAddr(c.t)})
	}
}

// natsURLs lists every node.
func (c *Cluster) natsURLs() string {
	var urls []string
	for _, node := range c.NATS {
		urls = append(urls, node.URL())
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

// Serves reports whether a service is connected to this node.
func (n *NATS) Serves(s *Service) bool {
	_, connections := get(opsClient, "http://"+n.monitorAddr+"/connz")
	return strings.Contains(connections, s.ID())
}

// Start starts the node on its port and waits for its routes to the running nodes.
func (n *NATS) Start() {
	c := n.cluster
	c.t.Helper()
	config := fmt.Sprintf("listen: %q\nhttp: %q\n", n.Addr, n.monitorAddr) + c.config.NATSConfig
	if c.Certs != nil {
		config += fmt.Sprintf("authorization {user: roomtide, password: %q, timeout: 10}\ntls {ca_file: %q, cert_file: %q, key_file: %q, verify: true, timeout: 10}\n",
			Password, c.Certs.CA, c.Certs.Cert, c.Certs.Key)
	}
	var routes []string
	peers := 0
	for _, other := range c.NATS {
		if other != n {
			routes = append(routes, fmt.Sprintf("%q", "nats://"+other.routeAddr))
			if other.child != nil && !other.Exited() {
				peers++
			}
		}
	}
	if len(routes) > 0 {
		// Clients know only the nodes that they are given.
		config += fmt.Sprintf("cluster {name: test, listen: %q, no_advertise: true, pool_size: -1, routes: [%s]}\n", n.routeAddr, strings.Join(routes, ","))
	}
	path := filepath.Join(c.dir, fmt.Sprintf("nats-%d.conf", portOf(n.Addr)))
	check(c.t, os.WriteFile(path, []byte(config), 0o600))
	n.child = c.spawn("nats", Build(c.t, "github.com/nats-io/nats-server/v2"), []string{"--config", path}, c.config.NATSEnv)
	n.await("to listen and find its peers", func() bool {
		var stats struct{ Routes int }
		_, body := get(opsClient, "http://"+n.monitorAddr+"/varz")
		return json.Unmarshal([]byte(body), &stats) == nil && stats.Routes >= peers && listening(n.Addr)
	})
}
