package sim_test

import (
	"bytes"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/proto"
)

func TestATransferKeepsTheSocketAndARefusedOneKeepsTheSeat(t *testing.T) {
	simulate(t, sim.Config{Workers: 2, Matchmakers: 2}, func(t *testing.T, f *fleet) {
		_, lobby := f.create(`{}`, false)
		unwelcome := f.visit(client.Config{Room: lobby.Room, Name: testgame.RefusedName})
		_, strict := f.create(`{"mode":"strict"}`, true)
		_, full := f.create(`{"seats":1,"teams":0}`, false)
		for room, reason := range map[string]string{strict.Room: testgame.RefusalReason, full.Room: "taken", lobby.Room: "already", "a b": "no such room"} {
			unwelcome.order(testgame.VerbRoom, room)
			unwelcome.until("a failure for "+reason, func(s visit) bool { return strings.Contains(s.failure, reason) })
		}
		if s := unwelcome.plays(1); s.joins != 2 || len(s.rooms) != 1 {
			t.Fatalf("the refused player sees %+v", s)
		}

		// Inputs that are numbered for the old room must not be taken for the new one's.
		for n := range int64(150) {
			unwelcome.Input(func(in client.Fields) { in.SetInt("n", 2+n) })
		}
		unwelcome.order(testgame.VerbKey, "cellar")
		unwelcome.until("the transfer by key", func(s visit) bool { return s.from == lobby.Room && s.payload == `"Unwelcome"` })
		cellar := unwelcome.plays(500).room
		unwelcome.order(testgame.VerbRoom, lobby.Room)
		unwelcome.until("the way back", func(s visit) bool { return s.from == cellar && s.sentOn == 1 && s.players == 2 })

		friend := f.visit(client.Config{Room: lobby.Room})
		friend.order(testgame.VerbStart, "")
		started := func(s visit) bool { return s.room != lobby.Room && s.players == 3 }
		a, b := unwelcome.until("the match", started), friend.until("the match", started)
		if a.room != b.room || a.room == cellar || a.disconnects+b.disconnects > 0 || f.Listed(a.room).ID != "" {
			t.Fatalf("the lobby's players see %+v and %+v", a, b)
		}
		f.Eventually("the lobby to end", func() bool { return f.Listed(lobby.Room).ID == "" })
	})
}

func TestNobodyBouncesBackFromATransferThatIsInterrupted(t *testing.T) {
	simulate(t, sim.Config{Workers: 3}, func(t *testing.T, f *fleet) {
		device := f.device()
		_, home := f.create(`{}`, false)
		traveller := f.visit(client.Config{HTTPClient: device.HTTPClient(), Room: home.Room})
		// The join is saved first. A crash that undid it would give the player's number out again on the
		// way home, and Redis then takes the last transfer for a repeat of the first, which costs the seat.
		f.Sleep(mostUndone * tick)

		// The room never hears how the transfer went, and then its worker dies.
		var answers atomic.Int32
		answerer := f.Running(matchmaker)[0].Host
		heal := f.Bus.Lose(func(m simnet.Message) bool {
			answer := bytes.Contains(m.Data, []byte(`"body":{}`)) && m.From == answerer && strings.HasPrefix(m.Subject, "reply.")
			if answer {
				answers.Add(1)
			}
			return answer
		})
		traveller.order(testgame.VerbKey, "one")
		f.Eventually("the transfer to settle", func() bool { return answers.Load() > 0 })
		f.Owner(home.Room).Kill()
		heal()
		first := traveller.until("the first transfer", func(s visit) bool { return s.from == home.Room })
		if first.disconnects > 0 {
			t.Error("the socket did not follow")
		}

		// The client never hears of it, and comes back to the room that it knows.
		heal = f.Net.Delay(f.Running(gateway)[0].Host, device, time.Hour)
		traveller.order(testgame.VerbRoom, home.Room)
		f.Eventually("the way home", func() bool { return f.Listed(home.Room).Players == 2 })
		heal()
		device.ResetConnections()
		traveller.until("home", func(s visit) bool { return s.from == first.room && s.players == 2 })

		// The transfer waits for a matchmaker, through a move of its room.
		owner := f.Owner(home.Room)
		f.Running(matchmaker)[0].Kill()
		traveller.order(testgame.VerbKey, "two")
		traveller.plays(1)
		owner.Stop()
		f.Start(matchmaker)
		last := traveller.until("the second transfer", func(s visit) bool { return s.from == home.Room })
		if traveller.plays(2); len(last.rooms) != 4 {
			t.Fatalf("the player went through %v", last.rooms)
		}
	})
}

func TestAPayloadDoesNotArriveAgainWhenOnlyAPartOfTheTailHasItsPlayersLeave(t *testing.T) {
	simulate(t, sim.Config{Workers: 3}, func(t *testing.T, f *fleet) {
		_, home := f.create(`{}`, false)
		_, away := f.create(`{}`, false)
		traveller, host := f.visit(client.Config{Room: home.Room}), f.visit(client.Config{Room: away.Room})
		traveller.order(testgame.VerbRoom, away.Room)
		traveller.until("the transfer", func(s visit) bool { return s.from == home.Room })
		f.settle()

		owner := f.Owner(away.Room)
		f.Net.Partition(owner.Host, f.Redis.Host)
		before := host.plays(1)
		go func() { _ = traveller.Leave(t.Context()) }() // its answer waits for Redis
		f.Sleep(3 * tick)
		f.Bus.Lose(func(m simnet.Message) bool {
			return m.From == owner.Host && m.Subject == "roomtide.matchmakers.witness"
		})
		host.plays(2)
		// A new owner that has heard of later ticks from a gateway takes no summary from the witness.
		f.Net.Delay(f.Running(matchmaker)[0].Host, f.Bus.Host, 5*time.Millisecond)
		owner.Kill()
		f.Sleep(afterKill + 2*recallTime)
		if n := f.Metric(worker, "roomtide_timeline_breaks_total", "reason=tail_lost"); n != 1 {
			t.Fatalf("%v tails were lost", n)
		}
		if s := host.plays(3); s.joins != before.joins || s.players != before.players-1 {
			t.Errorf("the host sees %+v", s)
		}
		f.Eventually("the seat to be free", func() bool { return f.Listed(away.Room).Players == int(before.players)-1 })
	})
}

func TestAPlayerWhoseReturnRedisHasLostGetsThatRoomsResult(t *testing.T) {
	for name, offline := range map[string]time.Duration{"at once": 0, "on a resume after the repair": 7 * time.Second} {
		t.Run(name, func(t *testing.T) {
			simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
				host, home := f.create(`{}`, false)
				_, away := f.create(`{}`, false)
				traveller := f.visit(client.Config{Room: home.Room})
				f.settle()
				traveller.order(testgame.VerbRoom, away.Room)
				traveller.until("the transfer", func(s visit) bool { return s.from == home.Room })
				traveller.order(testgame.VerbEnd, "away")
				<-traveller.Done()
				f.Sleep(time.Second)

				copied, device := f.Net.Elapsed(), f.device()
				f.Sleep(time.Second)
				traveller = f.visit(client.Config{Token: traveller.Token(), Room: home.Room, HTTPClient: device.HTTPClient()})
				traveller.plays(1)
				f.Sleep(time.Second)
				heal := func() {}
				if offline > 0 {
					heal = device.Isolate()
					f.Sleep(4 * time.Second) // until it has given its socket up
				}

				// The worker ends the room before it can write the seat back.
				reconnect := f.Net.Partition(f.Owner(home.Room).Host, f.Redis.Host)
				host.order(testgame.VerbEnd, "home")
				f.Sleep(3 * tick)
				f.Redis.Rewind(f.Net.Elapsed() - copied)
				reconnect()
				f.Sleep(offline)
				heal()
				<-traveller.Done()
				if reason, _ := errors.AsType[*proto.Error](traveller.Status().Err); reason == nil || string(reason.Result) != `"home"` {
					t.Errorf("the traveller is told %#v", reason)
				}
			})
		})
	}
}

func TestAPlayerWhoTookATravellersSeatKeepsItWhenALostTailUndoesBoth(t *testing.T) {
	simulate(t, sim.Config{Workers: 3, Sharded: true}, func(t *testing.T, f *fleet) {
		onShard := func(shard int) (*visitor, string) {
			for {
				host, made := f.create(`{"seats":2,"teams":0}`, false)
				f.Sleep(time.Second)
				if len(f.Shards[shard].Keys("*"+made.Room+"*:checkpoint")) > 0 {
					return host, made.Room
				}
			}
		}
		host, home := onShard(1)
		_, away := onShard(0)
		traveller, owner := f.visit(client.Config{Room: home}), f.Owner(home)
		f.settle()

		// The room's shard has the transfer's start, and neither it nor a witness has what follows.
		var started atomic.Bool
		f.Bus.Lose(func(m simnet.Message) bool {
			return m.From == owner.Host && strings.HasPrefix(m.Subject, "roomtide.matchmakers") && (!started.Load() || strings.HasSuffix(m.Subject, ".witness"))
		})
		traveller.order(testgame.VerbRoom, away)
		f.Sleep(300 * time.Millisecond)
		restart := f.Shards[1].Stop()
		started.Store(true)
		traveller.until("the transfer", func(s visit) bool { return s.from == home })
		newcomer := f.visit(client.Config{Room: home})
		newcomer.plays(1)
		f.Sleep(time.Second)
		owner.Kill()
		restart()

		f.Sleep(afterKill + 2*recallTime + time.Second)
		newcomer.plays(2)
		if s := host.plays(1); s.players != 2 || s.sentOn != 1 || f.Listed(home).Players != 2 {
			t.Errorf("the host sees %+v", s)
		}
		within(t, "new timelines", 1, 2, f.Metric(worker, "roomtide_timeline_breaks_total"))
	})
}
