package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

type ticketsCommand struct {
	Waiting []int `default:"1000,10000" help:"Tickets in the queue, for each row."`
	Pairs   int   `default:"10" help:"Compatible pairs that are timed in each row."`
	JSON    bool  `help:"Print one JSON object."`
}

// ticketsResult is one length of queue, on a matchmaker process and a real Redis.
// Rooms are reserved and never run, so that their ticks do not compete.
type ticketsResult struct {
	Waiting int `json:"waiting"`
	// With normally spread ratings, for five against five: the time of queueing, and
	// of all passes until nine in ten were matched, for each ticket.
	EnqueueUS float64 `json:"enqueue_us_per_ticket"`
	MatchUS   float64 `json:"match_us_per_ticket"`
	// With ratings too far apart to match: one pass for each ticket, and the wait of
	// a compatible pair that joins them, from its first ticket and with --fill-wait.
	PassUS       float64 `json:"pass_us_per_ticket"`
	PairMedianMS int64   `json:"pair_median_ms"`
	PairMaxMS    int64   `json:"pair_max_ms"`
}

func (c *ticketsCommand) Run(ctx context.Context, out io.Writer) error {
	if len(c.Waiting) == 0 || slices.Min(c.Waiting) < 100 || slices.Max(c.Waiting) > 50_000 || c.Pairs < 1 || c.Pairs > 20 {
		return errors.New("--waiting must be from 100 to 50000, and --pairs from 1 to 20")
	}
	rows := make([]ticketsResult, len(c.Waiting))
	for i, n := range c.Waiting {
		rows[i].Waiting = n
		for _, measure := range []func(*queueRig, *ticketsResult){c.measureMatching, c.measureWaiting} {
			if err := cluster.Run(os.Stderr, func(t cluster.T) { measure(startQueueRig(ctx, t), &rows[i]) }); err != nil {
				return err
			}
		}
	}
	if c.JSON {
		return json.NewEncoder(out).Encode(map[string]any{"rows": rows})
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "waiting\tenqueue µs/ticket\tmatch µs/ticket\tidle pass µs/ticket\tpair median ms\tpair max ms\t")
	for _, r := range rows {
		fmt.Fprintf(table, "%d\t%.0f\t%.0f\t%.2f\t%d\t%d\t\n", r.Waiting, r.EnqueueUS, r.MatchUS, r.PassUS, r.PairMedianMS, r.PairMaxMS)
	}
	return table.Flush()
}

const passSeconds = "roomtide_queue_pass_duration_seconds"

func (*ticketsCommand) measureMatching(q *queueRig, r *ticketsResult) {
	began := time.Now()
	q.fill(r.Waiting, func(i int) int { return 1500 + int(300*rand.New(rand.NewPCG(uint64(i), 0)).NormFloat64()) })
	r.EnqueueUS = time.Since(began).Seconds() * 1e6 / float64(r.Waiting)
	m := q.startMatchmaker()
	cluster.Eventually(q.t, "nine in ten tickets to be matched", func() bool {
		time.Sleep(100 * time.Millisecond) // so that asking does not slow the passes
		return m.Metric(passSeconds+"_count") > 0 && m.Metric("roomtide_ticket_wait_seconds_count") >= 0.9*float64(r.Waiting)
	})
	r.MatchUS = m.Metric(passSeconds+"_sum") * 1e6 / m.Metric("roomtide_ticket_wait_seconds_count")
}

func (c *ticketsCommand) measureWaiting(q *queueRig, r *ticketsResult) {
	const apart = 10_000
	q.fill(r.Waiting, func(i int) int { return i * apart })
	m := q.startMatchmaker()
	waits := make([]int64, c.Pairs)
	for i := range waits {
		session, rating := ident.New(), (i+1)*r.Waiting/(c.Pairs+1)*apart+apart/2
		ticket, err := q.enqueue(session, rating)
		q.must(err)
		_, err = q.enqueue(ident.New(), rating)
		q.must(err)
		cluster.Eventually(q.t, "a pair to be matched", func() bool {
			ticket, err = q.store.Matchmaking.Ticket(q.ctx, session, ticket.ID)
			q.must(err)
			return ticket.State == proto.TicketMatched
		})
		waits[i] = ticket.WaitedMs
	}
	slices.Sort(waits)
	r.PairMedianMS, r.PairMaxMS = waits[len(waits)/2], waits[len(waits)-1]
	r.PassUS = m.Metric(passSeconds+"_sum") * 1e6 / m.Metric(passSeconds+"_count") / float64(r.Waiting)
}

// queueRig is Redis and NATS, with a worker that exists only as a lease.
type queueRig struct {
	*cluster.Cluster
	ctx   context.Context
	t     cluster.T
	store *store.Store
}

var fiveASide = store.Spec{Game: "bench", Seats: 10, Teams: 2, MinPlayers: 2, Options: []byte(`{}`)}

func startQueueRig(ctx context.Context, t cluster.T) *queueRig {
	q := &queueRig{Cluster: cluster.New(t, cluster.Config{}), ctx: ctx, t: t}
	var err error
	q.store, err = store.Open(ctx, store.Config{URL: q.Redis.URL(), Prefix: "roomtide"}, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	q.must(err)
	t.Cleanup(q.store.Close)
	_, err = q.store.Directory.Renew(ctx, store.Lease{
		Worker: "absent", Length: time.Hour, Slots: 100_000, Games: []store.HostedGame{{Info: proto.GameInfo{Name: fiveASide.Game}}},
	})
	q.must(err)
	return q
}

// startMatchmaker starts one as in a deploy. The sweep stands for its predecessor's, without which it would hold all tickets for a time.
func (q *queueRig) startMatchmaker() *cluster.Service {
	_, err := q.store.Directory.Sweep(q.ctx, store.SweepRules{})
	q.must(err)
	return q.Start(cluster.Matchmaker)
}

func (q *queueRig) must(err error) {
	if err != nil {
		q.t.Fatalf("%v", err)
	}
}

func (q *queueRig) enqueue(session string, rating int) (proto.Ticket, error) {
	who := store.Applicant{Profile: wire.Profile{Session: session, Name: session}, Rating: []byte(strconv.Itoa(rating))}
	ticket, _, err := q.store.Matchmaking.Enqueue(q.ctx, store.TicketRequest{Applicant: who, Spec: fiveASide, MaxQueue: 100_000})
	return ticket, err
}

func (q *queueRig) fill(n int, rating func(i int) int) {
	var all errgroup.Group
	all.SetLimit(16)
	for i := range n {
		all.Go(func() error {
			_, err := q.enqueue(ident.New(), rating(i))
			return err
		})
	}
	q.must(all.Wait())
}
