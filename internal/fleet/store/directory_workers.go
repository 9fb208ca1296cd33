package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/roomtide/roomtide/proto"
)

var (
	renewScript   = newScript("directory/renew_lease")
	retireScript  = newScript("directory/retire_worker", "index", "removal")
	vacancyScript = newScript("directory/count_free_slots", "hosts")
	workersScript = newScript("directory/list_workers")
)

// Lease is what a worker tells Redis about itself.
type Lease struct {
	Worker, Host string
	Region       string
	Length       time.Duration
	Slots        int
	Started      time.Time
	Draining     bool
	Games        []HostedGame
}

// HostedGame is a game that a worker can run.
type HostedGame struct {
	Info  proto.GameInfo
	Build string
}

// Renew registers the worker or extends its lease, and returns the rooms that are assigned to it.
func (s Directory) Renew(ctx context.Context, l Lease) ([]string, error) {
	args := []any{l.Worker, l.Length.Milliseconds(), l.Slots, l.Started.UnixMilli(), l.Draining, l.Host, l.Region}
	for _, g := range l.Games {
		info, err := json.Marshal(g.Info)
		if err != nil {
			return nil, fmt.Errorf("describe %s: %w", g.Info.Name, err)
		}
		args = append(args, g.Info.Name, g.Build, info)
	}
	reply, err := s.run(ctx, renewScript, args...)
	return rowOf(reply).texts(0), err
}

func (r row) texts(first int) []string {
	var texts []string
	for i := first; i < len(r); i++ {
		texts = append(texts, r.text(i))
	}
	return texts
}

// Retire removes a worker. Rooms that it still has wait for another.
func (s Directory) Retire(ctx context.Context, worker string) error {
	_, err := s.run(ctx, retireScript, worker)
	return err
}

// Vacancies counts the free slots for a game on the other workers.
func (s Directory) Vacancies(ctx context.Context, game, except string) (int, error) {
	reply, err := s.run(ctx, vacancyScript, game, except)
	n, _ := reply.(int64)
	return int(n), err
}

// Worker is a registered worker.
type Worker struct {
	ID       string    `json:"id"`
	Host     string    `json:"host"`
	Region   string    `json:"region,omitempty"`
	Slots    int       `json:"slots"`
	Rooms    int       `json:"rooms"`
	Started  time.Time `json:"started_at"`
	Alive    bool      `json:"alive"`
	Draining bool      `json:"draining"`
	// Games gives the build of each game that it hosts.
	Games map[string]string `json:"games"`
}

// Workers lists the fleet, oldest first.
func (s Directory) Workers(ctx context.Context) ([]Worker, error) {
	reply, err := s.run(ctx, workersScript)
	workers := []Worker{}
	for _, item := range rowOf(reply) {
		r := rowOf(item)
		w := Worker{
			ID: r.text(0), Host: r.text(1), Slots: r.int(2), Started: r.time(3), Draining: r.flag(4),
			Rooms: r.int(7), Alive: r.flag(8), Region: r.text(9), Games: map[string]string{},
		}
		builds := strings.Split(r.text(6), ",")
		for i, game := range strings.Split(r.text(5), ",") {
			w.Games[game] = builds[min(i, len(builds)-1)]
		}
		workers = append(workers, w)
	}
	slices.SortFunc(workers, func(a, b Worker) int { return a.Started.Compare(b.Started) })
	return workers, err
}

// Games lists, by name, the games that a worker has hosted lately.
func (s Directory) Games(ctx context.Context) ([]proto.GameInfo, error) {
	stored, err := s.redis.HVals(ctx, s.prefix+"games").Result()
	if err != nil {
		return nil, s.failed("list games", err)
	}
	games := make([]proto.GameInfo, len(stored))
	for i, text := range stored {
		if err := json.Unmarshal([]byte(text), &games[i]); err != nil {
			return nil, s.failed("read a game's description", err)
		}
	}
	slices.SortFunc(games, func(a, b proto.GameInfo) int { return cmp.Compare(a.Name, b.Name) })
	return games, nil
}
