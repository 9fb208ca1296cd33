package sim_test

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

func TestSimultaneousQuickJoinsFillWholeRooms(t *testing.T) {
	simulate(t, sim.Config{Gateways: 3, Workers: 2, Matchmakers: 2}, func(t *testing.T, f *fleet) {
		players := f.JoinAll(100, nil)
		if rooms, listed := len(probe.ByRoom(players)), len(f.Admin().Rooms()); rooms != 10 || listed != 10 {
			t.Fatalf("100 players sit in %d rooms, and %d are listed", rooms, listed)
		}
		f.Await("nine neighbours", func(s probe.Seen) bool { return len(s.Seats) == 10 }, players...)
		for _, w := range f.Running(worker) {
			if rooms := w.Metric("roomtide_rooms"); rooms != 5 {
				t.Errorf("%s runs %v of the ten rooms", w.Name, rooms)
			}
		}
	})
}

func TestARoomIsNeverOverfullAndEveryFreeSeatCanBeTaken(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2, Matchmakers: 2}, func(t *testing.T, f *fleet) {
		host := f.Join(client.Config{Options: probe.Options(5, 0)})
		ctx, urls, room := f.Patient(), f.URLs(), host.RoomID()

		// Twelve visitors fight over four seats. The probes check every snapshot's head count.
		const visitors, visits = 12, 4
		var churn errgroup.Group
		for i := range visitors {
			config := probe.Config{Config: client.Config{URLs: urls[i%2:], Room: room, Token: f.Session()}}
			churn.Go(func() error {
				for done := 0; done < visits; {
					p, err := f.Try(ctx, config)
					if probe.HasCode(err, proto.CodeRoomFull) {
						time.Sleep(20 * time.Millisecond)
						continue
					} else if err != nil {
						return err
					}
					if err := p.Leave(ctx); err != nil {
						return err
					}
					done++
				}
				return nil
			})
		}
		must(t, churn.Wait())
		f.Await("one leave for each visit", func(s probe.Seen) bool { return s.Joins == 1+visitors*visits && s.Leaves == visitors*visits }, host)
		f.Eventually("four free seats", func() bool { return f.Listed(room).Players == 1 })

		f.JoinAll(4, func(_ int, c *probe.Config) { c.Room = room })
		if reason := f.Refusal(client.Config{Room: room}); reason.Code != proto.CodeRoomFull {
			t.Fatalf("a sixth player got %v", reason)
		}
	})
}

func TestASessionHoldsOneSeat(t *testing.T) {
	simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
		host := f.Join(client.Config{})
		first := f.Join(client.Config{})
		second := f.Join(client.Config{Token: first.Token(), Options: probe.Options(10, 1)})
		f.Closed(first, proto.CodeSeatLost)
		f.Await("the first seat to be given up", func(s probe.Seen) bool { return s.Leaves == 1 }, host)
		f.Undisturbed(host, second)
	})
}

func TestAJoinThatRacesTheEndOfItsRoomLeavesNothingBehind(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2, Matchmakers: 2}, func(t *testing.T, f *fleet) {
		for round := range 8 {
			options := probe.Options(100, round)
			host := f.Join(client.Config{Options: options})
			ctx, urls, room := f.Patient(), f.URLs(), host.RoomID()
			var racers errgroup.Group
			for i := range 10 {
				config := client.Config{URLs: urls[i%2:], Room: room}
				if i%3 == 0 {
					config.Room, config.Options = "", options
				}
				racers.Go(func() error {
					time.Sleep(time.Duration(i) * 8 * time.Millisecond)
					p, err := f.Try(ctx, probe.Config{Config: config})
					if err == nil && p.RoomID() != room {
						return p.Leave(ctx)
					} else if err == nil {
						select {
						case <-p.Done():
						case <-ctx.Done():
						}
						err = p.Status().Err
					}
					if !probe.HasCode(err, proto.CodeRoomEnded) {
						return fmt.Errorf("a racer for room %s ended with: %w", room, err)
					}
					return nil
				})
			}
			must(t, host.Do(testgame.OpEnd, round))
			must(t, racers.Wait())
			f.Closed(host, proto.CodeRoomEnded)
			if keys := f.Redis.Keys("*:room:" + room + "*"); len(keys) > 0 || f.Listed(room).ID != "" {
				t.Fatalf("the ended room is listed as %+v, with keys %q", f.Listed(room), keys)
			}
		}
		f.Eventually("no session to hold a seat", func() bool { return len(f.Redis.Keys("*:session:*")) == 0 })
	})
}

func TestAReservedSeatWaitsAtAnyGatewayButNotForEver(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2}, func(t *testing.T, f *fleet) {
		host := f.Join(client.Config{Options: probe.Options(3, 0)})
		room, guest, absent, stranger := host.RoomID(), f.Session(), f.Session(), f.Session()
		reserved := f.Net.Elapsed()
		for _, token := range []string{guest, absent} {
			got, err := f.API().Reserve(f.Patient(), proto.Join{Token: token, Game: testgame.Name, Options: probe.Options(3, 0)})
			if err != nil || got != room {
				t.Fatalf("reserved in room %q, want %s: %v", got, room, err)
			}
		}
		f.Join(client.Config{URLs: f.URLs()[1:], Room: room, Token: guest})
		f.Sleep(reserved + reserveFor - hops - f.Net.Elapsed())
		f.Refused(f.Refusal(client.Config{Room: room, Token: stranger}), proto.CodeRoomFull)
		lapsed := f.until("the unused reservation to lapse", func() bool { return len(f.Redis.Keys("*:session:*")) == 2 })
		within(t, "the seat was reserved", reserveFor, reserveFor+checkpointEvery+saveEvery+tick, lapsed-reserved)
		f.Join(client.Config{Room: room, Token: stranger})
		f.Await("three joins and no leave", func(s probe.Seen) bool { return s.Joins == 3 && s.Leaves == 0 }, host)
	})
}
