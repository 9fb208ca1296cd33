package scenarios

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

func hasCode(err error, code proto.Code) bool {
	var reason *proto.Error
	return errors.As(err, &reason) && reason.Code == code
}

func TestSimultaneousQuickJoinsFillWholeRooms(t *testing.T) {
	f := start(t, cluster.Config{Gateways: 3, Workers: 2, Matchmakers: 2, NATSNodes: 2})
	players := f.joinAll(100, nil)
	if rooms, listed := len(byRoom(players)), len(f.admin().Rooms()); rooms != 10 || listed != 10 {
		t.Fatalf("100 players sit in %d rooms, and %d are listed", rooms, listed)
	}
	f.await("nine neighbours", func(s probe.Seen) bool { return len(s.Seats) == 10 }, players...)
	for _, w := range f.Running(worker) {
		if rooms := w.Metric("roomtide_rooms"); rooms != 5 {
			t.Errorf("%s runs %v of the ten rooms", w.Name, rooms)
		}
	}
}

func TestARoomIsNeverOverfullAndEveryFreeSeatCanBeTaken(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Matchmakers: 2})
	host := f.join(client.Config{Options: probe.Options(5, 0)})
	ctx, urls, room := f.patient(), f.URLs(), roomOf(host)

	// Twelve visitors fight over four seats. The probes check every snapshot's head count.
	const visitors, visits = 12, 4
	var churn errgroup.Group
	for i := range visitors {
		config := probe.Config{Config: client.Config{URLs: urls[i%2:], Room: room, Token: f.session()}}
		churn.Go(func() error {
			for done := 0; done < visits; {
				p, err := f.try(ctx, config)
				if hasCode(err, proto.CodeRoomFull) {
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
	f.await("one leave for each visit", func(s probe.Seen) bool { return s.Joins == 1+visitors*visits && s.Leaves == visitors*visits }, host)
	f.eventually("four free seats", func() bool { return f.listed(room).Players == 1 })

	f.joinAll(4, func(_ int, c *probe.Config) { c.Room = room })
	if reason := f.refusal(client.Config{Room: room}); reason.Code != proto.CodeRoomFull {
		t.Fatalf("a sixth player got %v", reason)
	}
}

func TestASessionHoldsOneSeat(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Workers: 2})
	host := f.join(client.Config{})
	first := f.join(client.Config{})
	second := f.join(client.Config{Token: first.Token(), Options: probe.Options(10, 1)})
	f.closed(first, proto.CodeSeatLost)
	f.await("the first seat to be given up", func(s probe.Seen) bool { return s.Leaves == 1 }, host)
	f.undisturbed(host, second)
}

func TestARoomPlacedOnAPausedWorkerPlaysAndReportsOnce(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Workers: 2})
	paused := f.Running(worker)[0]
	paused.Freeze()
	// Two new rooms go to different workers.
	players := f.joinAll(4, func(i int, c *probe.Config) { c.Options = probe.Options(2, i%2) })
	f.playing(players...)
	paused.Thaw()
	paused.WaitReady()
	time.Sleep(time.Second)
	f.eventually("one copy of each room", func() bool { return f.Metric(worker, "roomtide_rooms") == 2 })
	f.undisturbed(players...)
	f.endAll(players)
}

func TestAJoinThatRacesTheEndOfItsRoomLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Matchmakers: 2})
	for round := range 8 {
		options := probe.Options(100, round)
		host := f.join(client.Config{Options: options})
		ctx, urls, room := f.patient(), f.URLs(), roomOf(host)
		var racers errgroup.Group
		for i := range 10 {
			config := client.Config{URLs: urls[i%2:], Room: room}
			if i%3 == 0 {
				config.Room, config.Options = "", options
			}
			racers.Go(func() error {
				time.Sleep(time.Duration(i) * 8 * time.Millisecond)
				p, err := f.try(ctx, probe.Config{Config: config})
				if err == nil && roomOf(p) != room {
					return p.Leave(ctx)
				} else if err == nil {
					select {
					case <-p.Done():
					case <-ctx.Done():
					}
					err = p.Status().Err
				}
				if !hasCode(err, proto.CodeRoomEnded) {
					return fmt.Errorf("a racer for room %s ended with: %w", room, err)
				}
				return nil
			})
		}
		must(t, host.Do(testgame.OpEnd, round))
		must(t, racers.Wait())
		f.closed(host, proto.CodeRoomEnded)
		if keys := f.Redis.Keys("*:room:" + room + "*"); len(keys) > 0 || f.listed(room).ID != "" {
			t.Fatalf("the ended room is listed as %+v, with keys %q", f.listed(room), keys)
		}
	}
	f.eventually("no session to hold a seat", func() bool { return len(f.Redis.Keys("*:session:*")) == 0 })
}

func TestAReservedSeatWaitsAtAnyGatewayButNotForEver(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Flags: flags{matchmaker: {"--reserve-for=3s"}}})
	host := f.join(client.Config{Options: probe.Options(3, 0)})
	room, guest, absent, stranger := roomOf(host), f.session(), f.session(), f.session()
	for _, token := range []string{guest, absent} {
		got, err := client.Gateway{URL: f.URLs()[0]}.Reserve(f.patient(), proto.Join{Token: token, Game: testgame.Name, Options: probe.Options(3, 0)})
		if err != nil || got != room {
			t.Fatalf("reserved in room %q, want %s: %v", got, room, err)
		}
	}
	if reason := f.refusal(client.Config{Room: room, Token: stranger}); reason.Code != proto.CodeRoomFull {
		t.Fatalf("a stranger got %v", reason)
	}
	f.join(client.Config{URLs: f.URLs()[1:], Room: room, Token: guest})
	f.eventually("the unused reservation to lapse", func() bool { return f.listed(room).Players == 2 })
	f.join(client.Config{Room: room, Token: stranger})
	f.await("three joins and no leave", func(s probe.Seen) bool { return s.Joins == 3 && s.Leaves == 0 }, host)
}

func TestEachRefusalHasItsOwnErrorInDevAndInACluster(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Flags: flags{worker: {"--rooms=1"}}})
	var answers [2]string
	for i, url := range []string{f.URLs()[0], f.Start(cluster.Dev, "--rooms=1").URL} {
		f.join(client.Config{URLs: []string{url}, Options: probe.Options(1, 0)})
		for _, c := range []struct {
			config client.Config
			want   proto.Code
		}{
			{client.Config{Options: probe.Options(1, 0)}, proto.CodeFleetFull},
			{client.Config{Game: "chess"}, proto.CodeUnknownGame},
			{client.Config{Room: "k3v9x2m7q4ab"}, proto.CodeUnknownRoom},
			{client.Config{Room: "k3v9x2m7q4ab", Spectate: true}, proto.CodeUnknownRoom},
			{client.Config{Options: probe.Options(101, 0)}, proto.CodeBadRequest},
		} {
			c.config.URLs = []string{url}
			reason := f.refusal(c.config)
			if reason.Code != c.want || reason.Retry != (c.want == proto.CodeFleetFull) {
				t.Errorf("%s answered %+v, want %s", url, *reason, c.want)
			}
			answers[i] += reason.Error() + "\n"
		}
	}
	if answers[0] != answers[1] {
		t.Errorf("a cluster says\n%sand dev says\n%s", answers[0], answers[1])
	}
}
