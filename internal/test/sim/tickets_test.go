package sim_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simredis"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/proto"
)

// queues is a fleet with two matchmakers, whose reservations outlast the test.
func queues(more ...string) sim.Config {
	return sim.Config{Gateways: 2, Matchmakers: 2, Flags: flags{matchmaker: append(more, "--reserve-for=10m")}}
}

func teamsTicket(options string) proto.TicketRequest {
	return proto.TicketRequest{Game: testgame.TeamsName, Options: []byte(options)}
}

// holder is a session with a ticket.
type holder struct {
	client.Gateway
	proto.Session
	ticket proto.Ticket
}

// each runs step for n holders, a few at a time, over all the gateways.
func (f *fleet) each(holders []holder, step func(i int, h *holder) error) {
	f.t.Helper()
	var all errgroup.Group
	all.SetLimit(16)
	urls, ctx := f.URLs(), f.Patient()
	for i := range holders {
		all.Go(func() (err error) {
			h := &holders[i]
			if h.Token == "" {
				h.Gateway = client.Gateway{URL: urls[i%len(urls)], HTTPClient: f.HTTP}
				if h.Session, err = h.NewSession(ctx, ""); err != nil {
					return err
				}
			}
			return step(i, h)
		})
	}
	must(f.t, all.Wait())
}

// matched waits for every ticket, and returns the players by room and team.
func (f *fleet) matched(holders []holder) map[string]map[int]int {
	f.t.Helper()
	ctx, rooms := f.Patient(), map[string]map[int]int{}
	f.each(holders, func(_ int, h *holder) (err error) {
		h.ticket, err = h.AwaitTicket(ctx, h.Token, h.ticket.ID, nil)
		return err
	})
	for _, h := range holders {
		if h.ticket.State != proto.TicketMatched {
			f.t.Fatalf("a ticket ended as %+v", h.ticket)
		}
		if rooms[h.ticket.Room] == nil {
			rooms[h.ticket.Room] = map[int]int{}
		}
		rooms[h.ticket.Room][h.ticket.Team] += h.ticket.Players
	}
	return rooms
}

func (f *fleet) seatOf(session string) string {
	return f.field("roomtide:session:"+session, "room")
}

// field reads a field of a hash in Redis, and returns "" if there is none.
func (f *fleet) field(key, name string) string {
	reply, err := f.Redis.Do("HGET", key, name)
	must(f.t, err)
	text, _ := reply.(string)
	return text
}

func (f *fleet) seatsHeld() (n int) {
	for _, room := range f.Admin().Rooms() {
		n += room.Players
	}
	return n
}

func TestEachOfAThousandRetriedTicketsIsAssignedOnce(t *testing.T) {
	simulate(t, queues(), func(t *testing.T, f *fleet) {
		holders, request, ctx := make([]holder, 1000), teamsTicket(`{"seats":50,"min_players":50}`), f.Patient()
		f.each(holders, func(_ int, h *holder) (err error) {
			if h.ticket, err = h.Enqueue(ctx, h.Token, request); err != nil {
				return err
			}
			if again, err := h.Enqueue(ctx, h.Token, request); err != nil || again.ID != h.ticket.ID {
				return fmt.Errorf("a retry of ticket %s gave %s: %w", h.ticket.ID, again.ID, err)
			}
			return nil
		})
		rooms := f.matched(holders)
		for room, teams := range rooms {
			if teams[1] != 25 || teams[2] != 25 {
				t.Errorf("room %s has the teams %v", room, teams)
			}
		}
		for _, h := range holders {
			if f.seatOf(h.ID) != h.ticket.Room {
				t.Fatalf("ticket %+v has its seat in %q", h.ticket, f.seatOf(h.ID))
			}
		}
		if held := f.seatsHeld(); held != 1000 || len(rooms) != 20 {
			t.Fatalf("%d seats are held in %d rooms", held, len(rooms))
		}
	})
}

func TestCancelRacesMatchAndExactlyOneWins(t *testing.T) {
	simulate(t, queues(), func(t *testing.T, f *fleet) {
		ctx, wins := f.Patient(), map[proto.TicketState]int{}
		for pause := 20 * time.Millisecond; wins[proto.TicketMatched] < 20 || wins[proto.TicketCancelled] < 20; pause += 10 * time.Millisecond {
			holders := make([]holder, 64)
			f.each(holders, func(i int, h *holder) (err error) {
				if h.ticket, err = h.Enqueue(ctx, h.Token, teamsTicket(`{"seats":2}`)); err == nil {
					time.Sleep(pause * time.Duration(i%4))
					h.ticket, err = h.CancelTicket(ctx, h.Token, h.ticket.ID)
				}
				return err
			})
			for _, h := range holders {
				wins[h.ticket.State]++
				final, err := h.AwaitTicket(ctx, h.Token, h.ticket.ID, nil)
				if must(t, err); final != h.ticket || f.seatOf(h.ID) != final.Room || (final.Room == "") != (final.State == proto.TicketCancelled) {
					t.Fatalf("a cancel gave %+v, the ticket is %+v, and its seat is in %q", h.ticket, final, f.seatOf(h.ID))
				}
			}
		}
		if held := f.seatsHeld(); held != wins[proto.TicketMatched] {
			t.Fatalf("%d seats are held after %v", held, wins)
		}
	})
}

func TestTicketsKeepTheirWaitWhenTheMatchmakerThatClaimedThemDies(t *testing.T) {
	simulate(t, queues(), func(t *testing.T, f *fleet) {
		holders, ctx := make([]holder, 4), f.Patient()
		enqueue := func(_ int, h *holder) (err error) {
			h.ticket, err = h.Enqueue(ctx, h.Token, teamsTicket(`{}`))
			return err
		}
		f.each(holders[:3], enqueue)
		queued := time.Now()

		// A matchmaker's claim is over too soon to aim a kill at, so this one is the test's.
		s, err := store.Open(ctx, store.Config{URL: simredis.URL, Prefix: "roomtide", Dial: f.device().Dial}, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
		must(t, err)
		var claimed time.Time
		for queue := (*store.Queue)(nil); queue == nil; time.Sleep(time.Millisecond) {
			claimed = time.Now()
			queue, _, err = s.Matchmaking.ClaimQueue(ctx, 2*time.Second)
			must(t, err)
		}
		s.Close()
		f.Running(matchmaker)[0].Kill()
		f.Eventually("the last ticket", func() bool {
			holders[3].Gateway, holders[3].Token = f.API(), f.Session()
			return enqueue(3, &holders[3]) == nil
		})
		if rooms := f.matched(holders); len(rooms) != 1 {
			t.Fatalf("the tickets went to %v", rooms)
		}
		for _, h := range holders[:3] {
			lapsed := claimed.Sub(queued) + 2*time.Second
			within(t, "the wait beyond the claim's lapse", -time.Millisecond, 200*time.Millisecond, time.Duration(h.ticket.WaitedMs)*time.Millisecond-lapsed)
		}
	})
}

func TestTicketsWaitOnlyBrieflyAfterEveryMatchmakerWasDown(t *testing.T) {
	for _, length := range []string{"--lease=2s", "--lease=5m"} {
		simulate(t, sim.Config{Flags: flags{worker: {length}, matchmaker: {length}}}, func(t *testing.T, f *fleet) {
			holders, ctx := make([]holder, 4), f.Patient()
			f.settle()
			f.Running(matchmaker)[0].Kill()
			f.Sleep(3 * time.Second)
			f.Start(matchmaker)
			f.each(holders, func(_ int, h *holder) (err error) {
				h.ticket, err = h.Enqueue(ctx, h.Token, teamsTicket(`{}`))
				return err
			})
			f.matched(holders)
			within(t, "the wait with "+length, 2400, 3500, holders[0].ticket.WaitedMs)
		})
	}
}

func TestPartiesAreNeverSplitAndNeverOverfill(t *testing.T) {
	simulate(t, queues(), func(t *testing.T, f *fleet) {
		leaders, members, ctx := make([]holder, 60), make([][]proto.Session, 60), f.Patient()
		// Any two parties make a match, so at most one is left over, and singles are its opponents.
		request := teamsTicket(`{"seats":9,"min_players":2}`)
		f.each(leaders, func(i int, h *holder) error {
			party, err := h.CreateParty(ctx, h.Token)
			for n := rand.New(rand.NewPCG(uint64(i), 0)).IntN(4); n > 0 && err == nil; n-- {
				var member proto.Session
				if member, err = h.NewSession(ctx, ""); err == nil {
					members[i] = append(members[i], member)
					_, err = h.JoinParty(ctx, member.Token, strings.ToLower(party.Code))
				}
			}
			if err == nil {
				h.ticket, err = h.Enqueue(ctx, h.Token, request)
			}
			return err
		})
		request.Fresh = true
		f.Eventually("the queue to empty", func() bool {
			for _, h := range leaders {
				if f.seatOf(h.ID) == "" {
					_, err := h.Enqueue(ctx, f.Session(), request)
					must(t, err)
					time.Sleep(200 * time.Millisecond)
					return false
				}
			}
			return true
		})
		for room, teams := range f.matched(leaders) {
			if teams[1] > 5 || teams[2] > 5 || f.Listed(room).Players > 9 {
				t.Errorf("room %s has the teams %v", room, teams)
			}
		}
		for i, h := range leaders {
			for _, member := range members[i] {
				seat := f.field("roomtide:room:"+h.ticket.Room+":seats", member.ID)
				if parts := strings.Split(seat, ":"); len(parts) < 4 || parts[3] != fmt.Sprint(h.ticket.Team) {
					t.Fatalf("a member of %+v has the seat %q", h.ticket, seat)
				}
			}
		}
	})
}

func TestALongWaitMatchesANewcomerAndAFreedSeatIsBackfilled(t *testing.T) {
	simulate(t, queues("--rating-growth=1000"), func(t *testing.T, f *fleet) {
		holders, ctx := make([]holder, 3), f.Patient()
		enqueue := func(h *holder, rating int) {
			f.each(holders, func(int, *holder) error { return nil })
			url := fmt.Sprintf("%s/admin/v1/sessions/%s/ratings/%s", f.Admin().OpsURL, h.ID, testgame.TeamsName)
			request, _ := http.NewRequestWithContext(ctx, http.MethodPut, url, strings.NewReader(fmt.Sprintf(`{"rating":%d}`, rating)))
			request.Header.Set("Authorization", "Bearer "+cluster.AdminToken)
			response, err := f.HTTP.Do(request)
			must(t, err)
			must(t, response.Body.Close())
			h.ticket, err = h.Enqueue(ctx, h.Token, teamsTicket(`{"seats":2}`))
			must(t, err)
		}
		enqueue(&holders[0], 2600)
		enqueue(&holders[1], 1000)
		f.matched(holders[:2])
		// The window starts at 100 and grows by 1,000 a second. A queue is looked at every 100 to 150 ms.
		within(t, "the ms until ratings 1,600 apart meet", 1500, 1660, holders[0].ticket.WaitedMs)
		room := holders[0].ticket.Room
		stays, goes := f.visit(client.Config{Token: holders[0].Token, Room: room}), f.visit(client.Config{Token: holders[1].Token, Room: room})
		must(t, goes.Leave(ctx))
		enqueue(&holders[2], 1800)
		f.matched(holders[2:])
		late := f.visit(client.Config{Token: holders[2].Token, Room: holders[2].ticket.Room}).plays(1)
		if late.room != room || late.team == stays.plays(1).team {
			t.Fatalf("the third player sees %+v", late)
		}
	})
}
