package httpapi

import (
	"container/list"
	"net"
	"net/http"
	"net/netip"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

// connectionsPerSocket is how many HTTP connections an address may have for each socket, and leastConnections a floor under that.
const (
	connectionsPerSocket = 2
	leastConnections     = 64
)

// Connections counts HTTP connections from the moment that they are accepted, until they close or
// become WebSockets. Past a limit it closes the one that has been idle longest, which a browser
// does not notice. If all the others are in a request, that is the new one.
type Connections struct {
	addresses *Addresses
	limit     int
	closed    prometheus.Counter

	mu        sync.Mutex
	open      map[net.Conn]*connection
	all       pool
	byAddress map[netip.Addr]*pool
}

// pool is some connections, and a list of the idle ones with the oldest first.
type pool struct {
	count int
	idle  list.List
}

type connection struct {
	net.Conn
	address netip.Addr
	pools   [2]*pool
	idle    [2]*list.Element // nil during a request
}

// NewConnections returns a count with a limit over all addresses.
func (a *API) NewConnections(limit int) *Connections {
	return &Connections{
		addresses: a.Addresses, limit: limit, closed: a.connectionsClosed,
		open: map[net.Conn]*connection{}, byAddress: map[netip.Addr]*pool{},
	}
}

// Track is an http.Server's ConnState.
func (cs *Connections) Track(conn net.Conn, state http.ConnState) {
	if excess := cs.note(conn, state); excess != nil {
		cs.closed.Inc()
		_ = excess.Close()
	}
}

func (cs *Connections) note(conn net.Conn, state http.ConnState) (excess net.Conn) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	switch c := cs.open[conn]; {
	case state == http.StateNew:
		return cs.add(conn)
	case c == nil:
	case state == http.StateIdle, state == http.StateActive:
		c.setIdle(state == http.StateIdle)
	default:
		cs.remove(c)
	}
	return nil
}

func (cs *Connections) add(conn net.Conn) (excess net.Conn) {
	peer := parseHop(conn.RemoteAddr().String())
	c := &connection{Conn: conn, address: household(peer)}
	if cs.byAddress[c.address] == nil {
		cs.byAddress[c.address] = new(pool)
	}
	own := cs.byAddress[c.address]
	c.pools = [2]*pool{own, &cs.all}
	cs.open[conn] = c
	own.count++
	cs.all.count++
	c.setIdle(true)

	limited := cs.addresses.limit > 0 && !cs.addresses.isProxy(peer)
	switch {
	case limited && own.count > max(connectionsPerSocket*cs.addresses.limit, leastConnections):
		c = own.idle.Front().Value.(*connection)
	case cs.all.count > cs.limit:
		c = cs.all.idle.Front().Value.(*connection)
	default:
		return nil
	}
	cs.remove(c)
	return c.Conn
}

func (cs *Connections) remove(c *connection) {
	c.setIdle(false)
	delete(cs.open, c.Conn)
	for _, p := range c.pools {
		p.count--
	}
	if cs.byAddress[c.address].count == 0 {
		delete(cs.byAddress, c.address)
	}
}

func (c *connection) setIdle(idle bool) {
	for i, p := range c.pools {
		if c.idle[i] != nil {
			p.idle.Remove(c.idle[i])
			c.idle[i] = nil
		}
		if idle {
			c.idle[i] = p.idle.PushBack(c)
		}
	}
}
