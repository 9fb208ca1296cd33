package cluster

import (
	"io"
	"net"
	"sync"
)

type linkState int

const (
	linkUp linkState = iota
	linkCut
	linkBlackHoled
	linkStalled
)

// Proxy is a TCP link that can be broken. Its methods are safe for concurrent use.
type Proxy struct {
	// Addr is where clients connect.
	Addr string

	target   string
	copyDown func(client io.Writer, server io.Reader)
	pumps    sync.WaitGroup

	mu       sync.Mutex
	changed  *sync.Cond
	state    linkState
	conns    map[net.Conn]struct{}
	accepted int
}

// NewProxy forwards connections to target, a host and port, until t ends.
func NewProxy(t T, target string) *Proxy {
	t.Helper()
	return newProxy(t, target, copyBytes)
}

func copyBytes(dst io.Writer, src io.Reader) { _, _ = io.Copy(dst, src) }

func newProxy(t T, target string, copyDown func(io.Writer, io.Reader)) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	p := &Proxy{Addr: listener.Addr().String(), target: target, copyDown: copyDown, conns: map[net.Conn]struct{}{}}
	p.changed = sync.NewCond(&p.mu)
	p.pumps.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.pumps.Go(func() { p.serve(client) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		p.Cut()
		p.pumps.Wait()
	})
	return p
}

// Cut closes every connection, and closes new ones at once until Heal.
func (p *Proxy) Cut() { p.set(linkCut) }

// BlackHole lets nothing through in either direction, not even a close. As with
// TCP, what was sent meanwhile arrives after Heal.
func (p *Proxy) BlackHole() { p.set(linkBlackHoled) }

// Stall stops reading from the server, like a client that has hung. What the
// client sends still arrives.
func (p *Proxy) Stall() { p.set(linkStalled) }

// Heal makes the link work again.
func (p *Proxy) Heal() { p.set(linkUp) }

// Accepted counts the connections that clients have made, refused ones included.
func (p *Proxy) Accepted() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.accepted
}

func (p *Proxy) set(state linkState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state = state
	if state == linkCut {
		for conn := range p.conns {
			conn.Close()
		}
	}
	p.changed.Broadcast()
}

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()

	p.mu.Lock()
	p.accepted++
	if p.state == linkCut {
		p.mu.Unlock()
		return
	}
	p.conns[client], p.conns[server] = struct{}{}, struct{}{}
	p.mu.Unlock()

	// Each direction passes its close on only once its gate is open.
	var up sync.WaitGroup
	up.Go(func() {
		copyBytes(server, gate{p, client, false})
		_ = server.(*net.TCPConn).CloseWrite()
	})
	p.copyDown(client, gate{p, server, true})
	_ = client.(*net.TCPConn).CloseWrite()
	up.Wait()

	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.conns, client)
	delete(p.conns, server)
}

// gate is a reader that holds back what it has read while its direction is blocked.
type gate struct {
	proxy *Proxy
	from  io.Reader
	down  bool
}

func (g gate) Read(b []byte) (int, error) {
	n, err := g.from.Read(b)
	p := g.proxy
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.state == linkBlackHoled || p.state == linkStalled && g.down {
		p.changed.Wait()
	}
	return n, err
}
