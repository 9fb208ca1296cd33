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

// URL is the value for --redis, and ClusterURL that for the servers of StartCluster.
const (
	URL        = "redis://redis:6379"
	ClusterURL = "redis+cluster://redis:6379?addr=redis-2:6379"
)

// shardNames each have half of the slots. The first half has the directory of a fleet with the default prefix.
var shardNames = []string{"redis", "redis-2"}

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
func Start(n *simnet.Net, m simnet.Machine) *Server { return start(n, shardNames[0], m) }

// StartCluster starts the shards of a Cluster, which fail apart. Their slots never move.
func StartCluster(n *simnet.Net, machine func(name string) simnet.Machine) (shards []*Server) {
	for _, name := range shardNames {
		shards = append(shards, start(n, name, machine(name)))
	}
	return shards
}

func writeSlots(peer *server.Peer) {
	const half = 8192
	peer.WriteLen(len(shardNames))
	for i, name := range shardNames {
		peer.WriteLen(3)
		peer.WriteInt(i * half)
		peer.WriteInt(i*half + half - 1)
		peer.WriteLen(3)
		peer.WriteBulk(name)
		peer.WriteInt(6379)
		peer.WriteBulk(name)
	}
}

func start(n *simnet.Net, name string, m simnet.Machine) *Server {
	s := &Server{Host: n.Host(name, m), net: n, data: newDatabase(), scripts: newInterpreter(), random: n.Rand(name)}
	listener, _ := s.Host.Listen("tcp", name+":6379") // cannot fail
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
	if name == "CLUSTER" {
		writeSlots(peer)
		return true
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

// Writes lists the commands that have written since a time, those in scripts too.
func (s *Server) Writes(since time.Duration) (commands [][]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.data.log {
		if w.at >= since {
			commands = append(commands, w.args)
		}
	}
	return commands
}

// Watch has f called with each command that writes from now on. It must not use the server.
func (s *Server) Watch(f func(command []string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.data.watcher = f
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
