package cluster

import (
	"io"
	"net"
	"sync"
)

// Proxy is a TCP link that can be cut. Its methods are safe for concurrent use.
type Proxy struct {
	// Addr is where clients connect.
	Addr string

	target string
	pumps  sync.WaitGroup
	// stalled is held for writing while no byte may pass.
	stalled sync.RWMutex

	mu    sync.Mutex
	cut   bool
	conns map[net.Conn]struct{}
}

// NewProxy forwards connections to target, a host and port, until t ends.
func NewProxy(t T, target string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	p := &Proxy{Addr: listener.Addr().String(), target: target, conns: map[net.Conn]struct{}{}}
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
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = true
	for conn := range p.conns {
		conn.Close()
	}
}

// Heal makes the link work again.
func (p *Proxy) Heal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = false
}

// Stall lets no byte pass, and closes nothing, as a network that is cut does. Call resume before the test ends.
func (p *Proxy) Stall() (resume func()) {
	p.stalled.Lock()
	return sync.OnceFunc(p.stalled.Unlock)
}

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()

	p.mu.Lock()
	if p.cut {
		p.mu.Unlock()
		return
	}
	p.conns[client], p.conns[server] = struct{}{}, struct{}{}
	p.mu.Unlock()

	var up sync.WaitGroup
	up.Go(func() { p.pump(server, client) })
	p.pump(client, server)
	up.Wait()

	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.conns, client)
	delete(p.conns, server)
}

// pump copies one direction, and then passes its close on.
func (p *Proxy) pump(to, from net.Conn) {
	_, _ = io.Copy(to, stallingReader{from, &p.stalled})
	_ = to.(*net.TCPConn).CloseWrite()
}

// stallingReader holds back what it has read, an end included, while its proxy is stalled.
type stallingReader struct {
	io.Reader
	stalled *sync.RWMutex
}

func (r stallingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.stalled.RLock()
	defer r.stalled.RUnlock()
	return n, err
}
