package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/fleet/ident"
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
func (m Matchmaking) ClaimQueue(ctx context.Context, lease time.Duration) (q *Queue, expired int, err error) {
	// This is asked many times a second, and a script is costly on the embedded Redis.
	if n, err := m.redis.Exists(ctx, m.prefix+"queues").Result(); n == 0 {
		return nil, 0, m.failed("look for queues", err)
	}
	reply, err := run[struct {
		Expired int
		Queue   *struct {
			Spec    Spec
			Claimed time.Time
		}
	}](ctx, m.client, claimQueue, args{"lease_ms": lease.Milliseconds()})
	if reply.Queue == nil {
		return nil, reply.Expired, err
	}
	q, err = m.readQueue(ctx, reply.Queue.Spec, reply.Queue.Claimed)
	return q, reply.Expired, m.failed("read a queue", err)
}

func (m Matchmaking) readQueue(ctx context.Context, spec Spec, now time.Time) (*Queue, error) {
	pipe := m.redis.Pipeline()
	tickets := pipe.ZRange(ctx, m.prefix+"queue:"+spec.pool(), 0, -1)
	vacancies := pipe.HGetAll(ctx, m.prefix+"backfill:"+spec.pool())
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	q := &Queue{Spec: spec, claimed: now}
	for _, text := range tickets.Val() {
		ticket, err := parseWaiting(text, now)
		if err != nil {
			return nil, err
		}
		q.Tickets = append(q.Tickets, ticket)
	}
	for _, room := range slices.Sorted(maps.Keys(vacancies.Val())) {
		var numbers []int // the room's rating, and then each team's players
		for part := range strings.SplitSeq(vacancies.Val()[room], ":") {
			n, err := strconv.Atoi(part)
			if err != nil {
				return nil, err
			}
			numbers = append(numbers, n)
		}
		q.Vacancies = append(q.Vacancies, Vacancy{Room: room, Rating: numbers[0], Taken: numbers[1:]})
	}
	return q, nil
}

// parseWaiting reads what enqueue.lua puts in a queue.
func parseWaiting(text string, now time.Time) (Waiting, error) {
	const id, created, players, rating, fresh, seatedIn = 0, 1, 2, 3, 4, 5
	parts := strings.Split(text, ":")
	if len(parts) <= seatedIn {
		return Waiting{}, fmt.Errorf("malformed ticket %q", text)
	}
	ms, err1 := strconv.ParseInt(parts[created], 10, 64)
	size, err2 := strconv.Atoi(parts[players])
	mean, err3 := strconv.Atoi(parts[rating])
	return Waiting{
		ID: parts[id], Waited: max(now.Sub(time.UnixMilli(ms)), 0), Players: size, Rating: mean, Fresh: parts[fresh] == "1", SeatedIn: parts[seatedIn],
	}, errors.Join(err1, err2, err3)
}

// ReleaseQueue makes a queue due again, that long after it was claimed.
func (m Matchmaking) ReleaseQueue(ctx context.Context, q *Queue, after time.Duration) error {
	due := redis.Z{Score: float64(q.claimed.Add(after).UnixMilli()), Member: q.Spec.pool()}
	return m.failed("release a queue", m.redis.ZAddXX(ctx, m.prefix+"queues", due).Err())
}

// Queued counts the waiting tickets of each game.
func (m Matchmaking) Queued(ctx context.Context) (map[string]int, error) {
	pools, err := m.redis.ZRange(ctx, m.prefix+"queues", 0, -1).Result()
	if err != nil {
		return nil, m.failed("list queues", err)
	}
	pipe, sizes := m.redis.Pipeline(), make([]*redis.IntCmd, len(pools))
	for i, pool := range pools {
		sizes[i] = pipe.ZCard(ctx, m.prefix+"queue:"+pool)
	}
	_, err = pipe.Exec(ctx)
	queued := map[string]int{}
	for i, pool := range pools {
		game, _, _ := strings.Cut(pool, ":")
		queued[game] += int(sizes[i].Val())
	}
	return queued, m.failed("measure queues", err)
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

// GroupOutcome is what came of a Group. Match is nil if nothing did, because the fleet
// is full or because a ticket or the room had changed.
type GroupOutcome struct {
	Match     *Match
	FleetFull bool
}

// Match is the room in which a group has seats, and the seats that its players gave up for them.
type Match struct {
	Room  string
	Owner ident.Owner
	Left  []LeftSeat
}

// Match reserves seats for each group whose tickets are all still waiting, and returns an outcome for each.
func (m Matchmaking) Match(ctx context.Context, spec Spec, groups []Group, rules Placement) ([]GroupOutcome, Changed, error) {
	list := make([]args, len(groups))
	for i, g := range groups {
		tickets := make([]args, len(g.Tickets))
		for j, t := range g.Tickets {
			tickets[j] = args{"id": t.ID, "team": t.Team}
		}
		list[i] = args{"room": g.Room, "new_room": ident.New(), "rating": g.Rating, "tickets": tickets}
	}
	reply, err := run[struct {
		Outcomes []GroupOutcome
		Changed  Changed
	}](ctx, m.client, match, args{
		"spec": spec.args(), "groups": list, "reserve_ms": rules.ReserveFor.Milliseconds(), "spare_share": rules.SpareShare,
		"sweeper": rules.Sweeper, "stamp": rules.Stamp,
	})
	return reply.Outcomes, reply.Changed, err
}
