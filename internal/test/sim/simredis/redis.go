// Package simredis is a Redis on a simnet. miniredis holds the data, and the store's
// real scripts run on it. This package adds a clock, the ways to fail, and speed.
package simredis

import (
	"bufio"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/alicebob/miniredis/v2/server"

	"github.com/roomtide/roomtide/internal/test/sim/simnet"
)

// URL is the value for --redis.
const URL = "redis://" + address

const address = "redis:6379"

// Server is safe for concurrent use.
type Server struct {
	// Host is where it runs. Freeze it to stall Redis, and step its clock.
	Host *simnet.Host
	net  *simnet.Net

	mu      sync.Mutex
	data    *database
	scripts *interpreter
	random  *rand.Rand
	// Each fault is a count, so that two of a kind may overlap.
	outages, fulls, cutsBefore, cutsAfter int
}

// Start starts an empty server.
func Start(n *simnet.Net, m simnet.Machine) *Server {
	s := &Server{Host: n.Host("redis", m), net: n, data: newDatabase(), scripts: newInterpreter(), random: n.Rand("redis")}
	listener, _ := s.Host.Listen("tcp", address) // cannot fail
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.serve(conn)
		}
	}()
	return s
}

// Close stops the server for good.
func (s *Server) Close() { s.Host.Kill() }

func (s *Server) serve(conn net.Conn) {
	defer conn.Close()
	in, out := bufio.NewReader(conn), bufio.NewWriter(conn)
	for peer := server.NewPeer(out); ; {
		request, err := server.ParseReply(in)
		if err != nil {
			return
		}
		var args []string
		for _, arg := range request.([]any) {
			args = append(args, arg.(string))
		}
		if !s.handle(peer, args) || in.Buffered() == 0 && out.Flush() != nil {
			return
		}
	}
}

// handle runs a command, and reports false if the connection is to be cut instead of answered.
func (s *Server) handle(peer *server.Peer, args []string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := strings.ToUpper(args[0])
	isScript := name == "EVAL" || name == "EVALSHA"
	if s.outages > 0 || isScript && s.cutsBefore > 0 && s.random.IntN(3) == 0 {
		return false
	}
	s.data.begin(s.net.Elapsed(), s.Host.Wall(), s.fulls > 0)
	if !isScript {
		s.data.run(peer, args)
		return true
	}
	s.scripts.run(s.data, peer, name == "EVALSHA", args[1:])
	return s.cutsAfter == 0 || s.random.IntN(3) != 0
}

// Do runs a command beside the network and its faults. A reply is a string, an int, nil or a slice of those.
func (s *Server) Do(args ...string) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.data.begin(s.net.Elapsed(), s.Host.Wall(), false)
	return s.data.call(args)
}

// Keys lists the keys that match a pattern.
func (s *Server) Keys(pattern string) (keys []string) {
	reply, _ := s.Do("KEYS", pattern) // cannot fail
	for _, key := range reply.([]any) {
		keys = append(keys, key.(string))
	}
	return keys
}

// Stop drops every connection, and any new one until restart is called. The data stays.
func (s *Server) Stop() (restart func()) {
	defer s.Host.ResetConnections()
	return s.during(&s.outages)
}

// Fill refuses writes, as a Redis at its maxmemory does, until free is called.
func (s *Server) Fill() (free func()) { return s.during(&s.fulls) }

// CutScripts cuts the connection of one script in three, before it runs or after, until heal is called.
func (s *Server) CutScripts(afterRunning bool) (heal func()) {
	if afterRunning {
		return s.during(&s.cutsAfter)
	}
	return s.during(&s.cutsBefore)
}

func (s *Server) during(fault *int) (end func()) {
	add := func(n int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		*fault += n
	}
	add(1)
	return func() { add(-1) }
}

// Rewind loses the writes of the last d, as a restart from a copy or a failover to a
// replica does, and drops every connection. Past the server's age, that leaves it empty.
func (s *Server) Rewind(d time.Duration) {
	s.Host.ResetConnections()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.data = s.data.asOf(s.net.Elapsed() - d)
}
