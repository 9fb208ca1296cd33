package scenarios

import (
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

// outage is longer than a lease even when scaled down.
func outage() time.Duration { return sized(5*time.Second, 30*time.Second) }

func (f *fleet) services() []*cluster.Service {
	return slices.Concat(f.Running(gateway), f.Running(worker), f.Running(matchmaker))
}

func TestPlayResumesAfterNATSWasDownWithNoStaleInput(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Workers: 2, Flags: flags{worker: {"--grace=3s"}}})
	services, viewers, token := f.Services(), f.FillTwoRooms(playersPerRoom()), f.Session()
	p := viewers[0]

	f.NATS[0].Kill()
	over, first := time.After(outage()), p.Sent()
	must(t, p.Do(testgame.OpEcho, 1))
	f.RefusesJoins(token)
	<-over
	stale := p.Sent() - first - testgame.TickRate/2
	f.NATS[0].Start()

	f.ServesAgain(services, viewers)
	f.Await("the command of the outage", func(s probe.Seen) bool { return len(s.Echoes) == 1 }, p)
	if lost := p.Seen().InputsLost(); lost < stale {
		t.Errorf("%d inputs were stale, and only %d were dropped", stale, lost)
	}
}

func TestPlaySurvivesTheDeathOfEitherNATSNode(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Workers: 2, Matchmakers: 2, NATSNodes: 2})
	services, viewers := f.Services(), f.FillTwoRooms(playersPerRoom())
	for _, node := range f.NATS {
		node.Kill()
		f.ServesAgain(services, viewers)
		node.Start()
	}
}

// Whichever node a service starts on, it is on a frozen one in one of the two rounds.
func TestPlaySurvivesAFreezeOfEitherNATSNode(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Workers: 2, Matchmakers: 2, NATSNodes: 2})
	services, viewers := f.Services(), f.FillTwoRooms(playersPerRoom())
	for round, node := range f.NATS {
		node.Freeze()
		f.Playing(viewers...)
		f.Echo(viewers[0], round)
		f.Playing(f.Join(client.Config{Options: probe.Options(1, 1)}))
		for _, s := range services {
			f.Eventually(s.OpsURL+" to be ready", s.Ready)
		}
		node.Thaw()
	}
	f.Playing(viewers...)
	f.Seated(viewers...)
	for _, p := range viewers {
		if s := p.Seen(); s.Disconnects > 0 {
			t.Errorf("a viewer of room %s lost its socket: %+v", p.RoomID(), s)
		}
	}
}

func TestRedisThatComesBackEmptyIsFilledAgain(t *testing.T) {
	t.Parallel()
	f := startExactly(t, cluster.Config{Gateways: 2})
	services, viewers := f.Services(), f.FillTwoRooms(playersPerRoom())
	f.Redis.Kill()
	f.RefusesJoins(f.Session())
	f.Redis.Start()
	f.ServesAgain(services, viewers)
	f.EndAll(viewers)
}

// This one runs alone: a Redis that is starved of CPU falls behind the TLS handshakes
// of clients that time out and dial again, and Sentinel then takes it for dead.
func TestPlaySurvivesASentinelFailoverOverTLS(t *testing.T) {
	f := startExactly(t, cluster.Config{Gateways: 2, Workers: 2, Sentinel: true, Secure: true})
	services, viewers := f.Services(), f.FillTwoRooms(playersPerRoom())
	f.Redis.Kill()
	f.Playing(viewers...)
	f.Eventually("the promotion", func() bool { return f.Replica.Client.Set(t.Context(), "writable", 1, 0).Err() == nil })
	f.ServesAgain(services, viewers)
	f.Owner(viewers[0].RoomID()).Stop()
	f.Undisturbed(viewers...)
	f.EndAll(viewers)
}
