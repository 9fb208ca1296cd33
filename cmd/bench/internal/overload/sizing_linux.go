package overload

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// The synthetic fleet, with the sizes of the arena game's traffic.
const (
	seats, roomsPerWorker, playersPerGateway = 10, 500, 1000
	// Bytes for one room: a tick's journal, a checkpoint, and a player's snapshot or input on the bus.
	journalBytes, checkpointBytes, frameBytes = 260, 1500, 28
	lease                                     = 5 * time.Minute
)

// sizing drives a real Redis, NATS and matchmaker as workers and gateways would, without rooms or sockets.
type sizing struct {
	*trial
	store   *store.Store
	bus     *bus.Conn
	workers []store.Lease
	rooms   map[string][]*store.Write // by worker
	pids    map[string][]int          // by role
}

// size measures each kind of work by itself, as fast as this machine goes, and gives its CPU for a second of play.
func (t *trial) size(players int, sharded bool) {
	s := t.startSizing(players, sharded)
	t.report("%d players in %d rooms on %d workers; Cluster: %v", players, players/seats, len(s.workers), sharded)
	s.measure("µs for a join, a tenth of which make a room", 1e6/float64(players), func() { s.join(players) })
	s.measure("µs for a room's claim and first save", 1e6*seats/float64(players), s.startRooms)
	s.measure("µs for a save with a roster, as each join and leave needs", 1e6*seats/float64(players), func() {
		s.saveAll(func(int) (bool, bool) { return false, true })
	})
	s.measure("cores when nothing happens", 0.5, func() { t.sleep(2 * time.Second) })
	s.measure("cores for journals and checkpoints", 1, s.saveForASecond)
	s.measure("cores for leases", 0.5, s.renewForTwoSeconds)
	s.measure("cores for witnesses", 1, s.witnessForASecond)
	s.measure("cores for inputs and snapshots, from a tenth of a second", 10, func() { s.relayForATenth(players / playersPerGateway) })
}

func (t *trial) startSizing(players int, sharded bool) *sizing {
	t.Cluster = cluster.New(t.T, cluster.Config{
		Binary: cluster.Build(t.T, "./cmd/bench/internal/load/arena"), Matchmakers: 1, Sharded: sharded,
		Flags: map[cluster.Kind][]string{cluster.Matchmaker: {"--reserve-for=1h", "--no-rebalance"}},
	})
	s := &sizing{trial: t, rooms: map[string][]*store.Write{}, pids: map[string][]int{
		"NATS": {t.NATS[0].Pid()}, "matchmaker": {t.Running(cluster.Matchmaker)[0].Pid()}, "Redis": {t.Redis.Pid()},
	}}
	url := t.Redis.URL()
	if sharded {
		url = t.Shards.URL()
		delete(s.pids, "Redis")
		for _, primary := range t.Shards.Primaries() {
			role := "the other two primaries"
			if primary == t.Shards.PrimaryOf(cluster.DirectoryKey) {
				role = "the directory's primary"
			}
			s.pids[role] = append(s.pids[role], primary.Pid())
		}
	}
	var err error
	s.store, err = store.Open(t.ctx, store.Config{URL: url, Prefix: "roomtide"}, slog.Default(), prometheus.NewRegistry())
	t.check(err)
	t.Cleanup(s.store.Close)
	s.bus = s.connect(bus.Worker(ident.New()))
	for range players / seats / roomsPerWorker {
		s.workers = append(s.workers, store.Lease{
			Worker: ident.New(), Length: lease, Slots: roomsPerWorker, Started: time.Now(),
			Games: []store.HostedGame{{Info: proto.GameInfo{Name: "arena", TickRate: 30, Seats: seats}}},
		})
	}
	s.renewAll()
	return s
}

func (s *sizing) connect(self bus.Peer) *bus.Conn {
	conn, err := bus.Connect(s.ctx, bus.Config{URL: s.NATS[0].Addr, Prefix: "roomtide"}, self, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	s.check(err)
	s.Cleanup(conn.Close)
	return conn
}

// measure reports the seconds of CPU that each role uses during f, times a scale.
func (s *sizing) measure(what string, scale float64, f func()) {
	used := map[string]time.Duration{}
	add := func(sign time.Duration) {
		for role, pids := range s.pids {
			for _, pid := range pids {
				used[role] += sign * s.cpu(pid)
			}
		}
	}
	add(-1)
	began := time.Now()
	f()
	add(1)
	var parts []string
	for _, role := range slices.Sorted(maps.Keys(used)) {
		parts = append(parts, fmt.Sprintf("%s %.3f", role, used[role].Seconds()*scale))
	}
	s.report("  %s: %s (in %.1f s)", what, strings.Join(parts, ", "), time.Since(began).Seconds())
}

func (s *sizing) join(players int) {
	var mu sync.Mutex
	byID := map[string]*store.Write{}
	joins, ctx := errgroup.WithContext(s.ctx)
	joins.SetLimit(16)
	for range players {
		joins.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, bus.RequestTimeout)
			defer cancel()
			request := admission.Request{Profile: wire.Profile{Session: ident.New(), Name: "Player"}, Join: proto.Join{Game: "arena"}}
			place, refusal := bus.Admit.Request(ctx, s.bus, bus.Matchmakers, request)
			if refusal != nil {
				return refusal
			}
			mu.Lock()
			defer mu.Unlock()
			if byID[place.Room] == nil {
				byID[place.Room] = &store.Write{Room: place.Room, Roster: new(store.Roster), Stable: true}
				s.rooms[place.Owner.Worker] = append(s.rooms[place.Owner.Worker], byID[place.Room])
			}
			roster := byID[place.Room].Roster
			roster.Seats = append(roster.Seats, store.Seat{Profile: place.Profile, Generation: place.Generation})
			return nil
		})
	}
	s.check(joins.Wait())
}

func (s *sizing) startRooms() {
	var claims errgroup.Group
	claims.SetLimit(6)
	for worker, rooms := range s.rooms {
		for _, w := range rooms {
			claims.Go(func() (err error) {
				w.Claim, err = s.store.Directory.Claim(s.ctx, w.Room, store.Claimant{Worker: worker, Nonce: ident.NewNonce()})
				return err
			})
		}
	}
	s.check(claims.Wait())
	s.saveAll(func(int) (bool, bool) { return true, true })
}

func (s *sizing) renewAll() {
	for _, l := range s.workers {
		_, err := s.store.Directory.Renew(s.ctx, l)
		s.check(err)
	}
}

// saveAll writes 100 ms of journal for every room, and what else extras says of the ith.
func (s *sizing) saveAll(extras func(i int) (checkpoint, roster bool)) {
	journal, state := make([]byte, 3*journalBytes), make([]byte, checkpointBytes)
	for worker, rooms := range s.rooms {
		var writes []store.Write
		for i, room := range rooms {
			room.Seq++
			w := *room
			w.Journal = journal
			checkpoint, roster := extras(i)
			if checkpoint {
				w.Checkpoint = state
			}
			if !roster {
				w.Roster = nil
			}
			writes = append(writes, w)
		}
		for batch := range slices.Chunk(writes, 64) {
			outcomes, err := s.store.RoomState.Save(s.ctx, worker, lease, batch)
			if err != nil || slices.ContainsFunc(outcomes, func(o store.Outcome) bool { return o.Lost || o.Behind }) {
				s.Fatalf("a save failed: %v", err)
			}
		}
	}
}

// saveForASecond gives each room one checkpoint.
func (s *sizing) saveForASecond() {
	for round := range 10 {
		s.saveAll(func(i int) (bool, bool) { return i%10 == round, false })
	}
}

func (s *sizing) renewForTwoSeconds() {
	for round := range 20 {
		if round%4 == 0 {
			s.renewAll()
		}
		for _, l := range s.workers {
			if s.store.Sharded() {
				_, err := s.store.Directory.Beat(s.ctx, l.Worker, round)
				s.check(err)
			}
		}
	}
}

// witnessForASecond sends 30 ticks of journal for each room, in a message for each tick group.
func (s *sizing) witnessForASecond() {
	outbox := s.bus.NewOutbox(time.Hour)
	defer loop.Start(s.ctx, outbox.Run)()
	journal := make([]byte, journalBytes)
	for tick := range uint64(30) {
		for _, rooms := range s.rooms {
			for group := range slices.Chunk(rooms, roomsPerWorker/8+1) {
				for _, w := range group {
					address := bus.Room{ID: w.Room, Fence: w.Claim.Fence, Position: tick + 1}
					outbox.Send(bus.Witnesses, address, bus.Item{Kind: bus.Journal, Stream: 1, Number: tick - tick%3, Data: journal})
				}
				outbox.Flush()
				s.check(s.ping(s.bus))
			}
		}
	}
}

func (s *sizing) ping(conn *bus.Conn) error {
	ctx, cancel := context.WithTimeout(s.ctx, bus.RequestTimeout)
	defer cancel()
	return conn.Ping(ctx)
}

// relayForATenth sends the messages of every pair of a gateway and a worker, 240 a second each way, to one receiver.
func (s *sizing) relayForATenth(gateways int) {
	self := bus.Gateway(ident.New())
	receiver := s.connect(self)
	inbox, err := receiver.Listen()
	s.check(err)
	s.check(s.ping(receiver))
	var received atomic.Int64
	defer loop.Start(s.ctx, func(ctx context.Context) { inbox.Run(ctx, func(*bus.Batch) { received.Add(1) }) })()
	perPair := float64(playersPerGateway) / float64(len(s.workers))
	item := bus.Item{Kind: bus.Delta, Data: make([]byte, int(perPair/8*frameBytes))}
	var sent int64
	for range 48 * len(s.workers) {
		for range gateways { // a worker's tick group
			s.bus.SendNow(self, item)
			sent++
		}
		for s.check(s.ping(s.bus)); sent-received.Load() > 1000; { // or the receiver would drop some
			s.sleep(time.Millisecond)
		}
	}
	cluster.Eventually(s.T, "every message to arrive", func() bool { return received.Load() == sent })
}
