package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/fleet/ident"
)

var (
	queuesScript = newScript("matchmaking/claim_queue")
	matchScript  = newScript("matchmaking/match", "index", "seat", "hosts", "placement", "ticket")
)

// Queue is the tickets that wait for one kind of room, and the running rooms that they could fill.
type Queue struct {
	Spec      Spec
	Tickets   []Waiting
	Vacancies []Vacancy

	claimed time.Time // by Redis's clock
}

// Waiting is a ticket in its queue.
type Waiting struct {
	ID              string
	Waited          time.Duration
	Players, Rating int
	Fresh           bool
	// SeatedIn lists, with commas, the rooms that its players were in when they queued.
	SeatedIn string
}

// Vacancy is a running match with free seats.
type Vacancy struct {
	Room   string
	Rating int
	// Taken counts the players of each team, or of the whole room.
	Taken []int
}

// ClaimQueue reads the queue that has been due the longest, or returns nil if none
// is. Other callers leave it alone until ReleaseQueue or for a lease. It also counts
// the tickets that it found expired.
func (s Matchmaking) ClaimQueue(ctx context.Context, lease time.Duration) (q *Queue, expired int, err error) {
	// The embedded Redis would compile the script many times a second for nothing.
	if n, err := s.redis.Exists(ctx, s.prefix+"queues").Result(); n == 0 {
		return nil, 0, s.failed("look for queues", err)
	}
	reply, err := s.run(ctx, queuesScript, lease.Milliseconds())
	r := rowOf(reply)
	expired, pool := r.int(0), r.text(2)
	if pool == "" {
		return nil, expired, err
	}
	q = &Queue{claimed: r.time(1)}
	if err := json.Unmarshal([]byte(r.text(3)), &q.Spec); err != nil {
		return nil, expired, s.failed("read a queue's spec", err)
	}
	pipe := s.redis.Pipeline()
	entries, rooms := pipe.ZRange(ctx, s.prefix+"queue:"+pool, 0, -1), pipe.HGetAll(ctx, s.prefix+"backfill:"+pool)
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, expired, s.failed("read a queue", err)
	}
	q.Tickets = make([]Waiting, len(entries.Val()))
	for i, entry := range entries.Val() {
		r = split(r[:0], entry)
		q.Tickets[i] = Waiting{
			ID: r.text(0), Waited: max(q.claimed.Sub(r.time(1)), 0), Players: r.int(2), Rating: r.signed(3), Fresh: r.flag(4), SeatedIn: r.text(5),
		}
	}
	for room, text := range rooms.Val() {
		r = split(r[:0], text)
		v := Vacancy{Room: room, Rating: r.signed(0)}
		for i := 1; i < len(r); i++ {
			v.Taken = append(v.Taken, r.int(i))
		}
		q.Vacancies = append(q.Vacancies, v)
	}
	return q, expired, nil
}

func split(dst row, text string) row {
	for part := range strings.SplitSeq(text, ":") {
		dst = append(dst, part)
	}
	return dst
}

// ReleaseQueue makes a queue due again, that long after it was claimed.
func (s Matchmaking) ReleaseQueue(ctx context.Context, q *Queue, after time.Duration) error {
	due := redis.Z{Score: float64(q.claimed.Add(after).UnixMilli()), Member: q.Spec.pool()}
	return s.failed("release a queue", s.redis.ZAddXX(ctx, s.prefix+"queues", due).Err())
}

// Queued counts the waiting tickets of each game.
func (s Matchmaking) Queued(ctx context.Context) (map[string]int, error) {
	pools, err := s.redis.ZRange(ctx, s.prefix+"queues", 0, -1).Result()
	if err != nil {
		return nil, s.failed("list queues", err)
	}
	pipe, sizes := s.redis.Pipeline(), make([]*redis.IntCmd, len(pools))
	for i, pool := range pools {
		sizes[i] = pipe.ZCard(ctx, s.prefix+"queue:"+pool)
	}
	_, err = pipe.Exec(ctx)
	queued := map[string]int{}
	for i, pool := range pools {
		game, _, _ := strings.Cut(pool, ":")
		queued[game] += int(sizes[i].Val())
	}
	return queued, s.failed("measure queues", err)
}

// Group is tickets that go into one room together.
type Group struct {
	// Room is a running match. If it is empty, a new one is made with this Rating.
	Room    string
	Rating  int
	Tickets []Assignment
}

// Assignment puts a ticket on a team, which is zero in a room without teams.
type Assignment struct {
	Waiting
	Team int
}

// Seating is what came of a Group. Room is empty if nothing did, because a ticket
// or the room had changed, or because of FleetFull.
type Seating struct {
	Room      string
	Owner     ident.Owner
	FleetFull bool
	// Left are the seats that its players gave up for it.
	Left []LeftSeat
}

// LeftSeat is a seat that Redis has freed, and whose worker has yet to hear of it.
type LeftSeat struct {
	Session, Room, Worker string
	Generation            uint64
}

// Match reserves seats for each group whose tickets are all still waiting, and
// returns a Seating for each.
func (s Matchmaking) Match(ctx context.Context, spec Spec, groups []Group, p Placement) ([]Seating, Changed, error) {
	args := append(spec.appendArgs(nil), p.ReserveFor.Milliseconds(), p.SpareShare)
	rooms := make([]string, len(groups))
	for i, g := range groups {
		if rooms[i] = g.Room; g.Room == "" {
			rooms[i] = ident.New()
		}
		args = append(args, rooms[i], g.Room == "", g.Rating, len(g.Tickets))
		for _, t := range g.Tickets {
			args = append(args, t.ID, t.Team)
		}
	}
	reply, err := s.run(ctx, matchScript, args...)
	if err != nil {
		return nil, nil, err
	}
	rows := rowOf(reply).row(0)
	if len(rows) != len(groups) {
		return nil, nil, fmt.Errorf("redis match: %d answers for %d groups", len(rows), len(groups))
	}
	seatings := make([]Seating, len(groups))
	for i := range seatings {
		r := rows.row(i)
		if seatings[i].FleetFull = r.text(0) == "fleet_full"; r.text(0) != "ok" {
			continue
		}
		seatings[i].Room, seatings[i].Owner = rooms[i], ownerOf(r, 1)
		for j := 4; j < len(r); j++ {
			left := r.row(j)
			seatings[i].Left = append(seatings[i].Left, LeftSeat{left.text(0), left.text(1), left.text(2), left.uint(3)})
		}
	}
	return seatings, rowOf(reply).row(1).texts(0), nil
}
