package sim_test

import (
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

// longestGrace allows for a worker that looks at grace periods only now and then, and never errs on the short side.
const longestGrace = grace + 2*tidyEvery

// witness joins a room without playing, to see what becomes of others' seats.
func (f *fleet) witness(config client.Config) *probe.Probe {
	f.t.Helper()
	return f.JoinAs(probe.Config{Config: config, Idle: true})
}

func sawLeaves(p *probe.Probe, n int) func() bool {
	return func() bool { return p.Seen().Leaves >= n }
}

func TestASeatIsHeldForTheGracePeriodWhichPausesInAnOutage(t *testing.T) {
	// A worker learns of an outage, and of its end, when it next renews its lease.
	const noticing = renewEvery + tidyEvery
	for _, c := range []struct {
		name      string
		fault     func(f *fleet)
		low, high time.Duration
	}{
		{"nothing fails", func(*fleet) {}, grace, longestGrace},
		{"the room moves", func(f *fleet) {
			old := f.Running(worker)[0]
			f.Start(worker)
			old.Stop()
		}, grace, longestGrace + 2*time.Second + tidyEvery}, // the new owner first waits 2 s for gateways to attach
		{"the worker is killed", func(f *fleet) {
			old := f.Running(worker)[0]
			f.Start(worker)
			old.Kill()
		}, grace + 10*time.Second, longestGrace + 12*time.Second + afterKill + tidyEvery}, // it starts again
		{"the matchmakers are down", func(f *fleet) {
			f.Running(matchmaker)[0].Kill()
			f.Sleep(outage)
			f.Start(matchmaker)
		}, grace, longestGrace},
		{"NATS is down", func(f *fleet) {
			defer f.Bus.Stop()()
			f.Sleep(outage)
		}, grace + outage - noticing - lease/2, longestGrace + outage + noticing}, // a ping fails only by timing out
		{"Redis is down", func(f *fleet) {
			defer f.Redis.Stop()()
			f.Sleep(outage)
		}, grace + outage - noticing, longestGrace + outage + noticing},
	} {
		t.Run(c.name, func(t *testing.T) {
			simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
				witness, absent := f.witness(client.Config{}), f.Join(client.Config{})
				dropped := f.Net.Elapsed()
				absent.Close()
				f.Sleep(10 * time.Second)
				c.fault(f)
				within(t, "the seat was held", c.low, c.high, f.until("the leave", sawLeaves(witness, 1))-dropped)
				f.Sleep(saveEvery + hops)
				f.Refused(f.Refusal(client.Config{Room: absent.RoomID(), Token: absent.Token(), Resume: true}), proto.CodeSeatLost)
			})
		})
	}
}

func TestAPlayerResumesAtTheVeryEndOfTheGracePeriod(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		absent := f.Join(client.Config{})
		absent.Close()
		f.Sleep(grace - tick - hops)
		back := f.JoinAs(probe.Config{Config: client.Config{Room: absent.RoomID(), Token: absent.Token(), Resume: true}, After: absent.Sent()})
		f.Sleep(time.Second)
		f.Undisturbed(back)
		if s := back.Seen(); s.Joins != 1 || back.Welcome().Player != absent.Welcome().Player {
			t.Errorf("the player came back to %+v", s)
		}
	})
}

func TestACrashChargesNoGraceFromBeforeAPlayersReturn(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		f.witness(client.Config{})
		p, old := f.Join(client.Config{}), f.Running(worker)[0]
		f.Start(worker)
		resume := func() {
			p = f.JoinAs(probe.Config{Config: client.Config{Room: p.RoomID(), Token: p.Token(), Resume: true}, After: p.Sent()})
			f.Playing(p)
		}
		p.Close()
		f.Sleep(grace - time.Second)
		resume()
		p.Close()
		old.Kill()
		f.Sleep(grace / 2)
		resume()
		f.Seated(p)
	})
}

func TestResumesWithWrongTokensChangeNothingForTheSeatsOwner(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		witness, owner := f.witness(client.Config{}), f.Join(client.Config{})
		room, stranger := owner.RoomID(), f.Session()
		// The owner's own claims, under the signature of another token.
		forged := owner.Token()[:strings.LastIndex(owner.Token(), ".")] + stranger[strings.LastIndex(stranger, "."):]
		tryWrongTokens := func() {
			f.Refused(f.Refusal(client.Config{Room: room, Token: stranger, Resume: true}), proto.CodeSeatLost)
			f.Refused(f.Refusal(client.Config{Room: room, Token: forged, Resume: true}), proto.CodeUnauthorized)
		}
		f.unaware([]*probe.Probe{owner}, tryWrongTokens)

		// They neither cut the grace period short nor, however often they come, extend it.
		dropped := f.Net.Elapsed()
		owner.Close()
		for f.Net.Elapsed()-dropped < grace-2*time.Second {
			f.Sleep(time.Second)
			tryWrongTokens()
		}
		within(t, "the seat was held", grace, longestGrace, f.until("the leave", sawLeaves(witness, 1))-dropped)
	})
}

func TestAHostWhoIsAloneInAPrivateRoomMayBeAwayForLonger(t *testing.T) {
	const hostGrace = 2 * time.Minute
	simulate(t, sim.Config{Flags: map[cluster.Kind][]string{worker: {"--host-grace=" + hostGrace.String()}}}, func(t *testing.T, f *fleet) {
		token := f.Session()
		room, err := f.API().CreateRoom(f.Patient(), token, proto.RoomRequest{Game: testgame.Name, Private: true})
		if err != nil {
			t.Fatal(err)
		}
		f.Join(client.Config{Code: room.Code, Token: token}).Close()
		f.Sleep(hostGrace + grace - time.Second)
		f.Join(client.Config{Room: room.Room, Token: token, Resume: true}).Close()

		f.Sleep(hostGrace / 2)
		friend, came := f.witness(client.Config{Code: room.Code}), f.Net.Elapsed()
		within(t, "the host's seat was held", grace-tidyEvery, longestGrace, f.until("the leave", sawLeaves(friend, 1))-came)

		friend.Close()
		f.Sleep(hostGrace + grace + 15*time.Second)
		f.Refused(f.Refusal(client.Config{Code: room.Code}), proto.CodeUnknownCode)
	})
}

func TestAnAbsentHostsRoomGivesWayWhenSlotsRunOut(t *testing.T) {
	simulate(t, sim.Config{Flags: map[cluster.Kind][]string{worker: {"--rooms=1"}}}, func(t *testing.T, f *fleet) {
		token := f.Session()
		room, err := f.API().CreateRoom(f.Patient(), token, proto.RoomRequest{Game: testgame.Name, Private: true})
		if err != nil {
			t.Fatal(err)
		}
		f.Join(client.Config{Code: room.Code, Token: token}).Close()
		other, began := f.Session(), f.Net.Elapsed()
		for ; ; f.Sleep(time.Second) {
			if _, err := f.API().CreateRoom(f.Patient(), other, proto.RoomRequest{Game: testgame.Name}); err == nil {
				break
			}
		}
		within(t, "the slot was held", grace, grace+15*time.Second, f.Net.Elapsed()-began)
	})
}
