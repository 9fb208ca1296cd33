package scenarios

import (
	"net/http"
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

// refusesJoins checks what the fleet says while it lacks NATS or Redis.
func (f *fleet) refusesJoins(token string) {
	f.t.Helper()
	if reason := f.refusal(client.Config{Token: token}); !reason.Retry {
		f.t.Fatalf("a join during the outage got %v, which is final", reason)
	}
	f.eventually("a matchmaker to say that it is not ready", func() bool { return !f.admin().Ready() })
	for _, s := range f.services() {
		if status, body := s.Get("/healthz"); status != http.StatusOK {
			f.t.Fatalf("%s asks to be restarted: %d %s", s.Name, status, body)
		}
	}
}

// whole checks that after an outage every service is ready, every room is listed
// with its viewers, and new players get in.
func (f *fleet) whole(services []*cluster.Service, viewers []*probe.Probe) {
	f.t.Helper()
	for _, s := range services {
		s.WaitReady()
	}
	f.playing(f.join(client.Config{Options: probe.Options(1, 1)}))
	f.undisturbed(viewers...)
	f.seated(viewers...)
	for room := range byRoom(viewers) {
		f.eventually("room "+room+" to be listed", func() bool { info := f.listed(room); return info.Players == tableSize() && info.Spectators == 1 })
	}
}

func TestPlayResumesAfterNATSWasDownWithNoStaleInput(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Workers: 2, Flags: flags{worker: {"--grace=3s"}}})
	services, viewers, token := f.services(), f.audience(), f.session()
	p := viewers[0]

	f.NATS[0].Kill()
	over, first := time.After(outage()), p.Sent()
	must(t, p.Do(testgame.OpEcho, 1))
	f.refusesJoins(token)
	<-over
	stale := p.Sent() - first - testgame.TickRate/2
	f.NATS[0].Start()

	f.whole(services, viewers)
	f.await("the command of the outage", func(s probe.Seen) bool { return len(s.Echoes) == 1 }, p)
	if lost := p.Seen().InputsLost(); lost < stale {
		t.Errorf("%d inputs were stale, and only %d were dropped", stale, lost)
	}
}

func TestPlaySurvivesTheDeathOfEitherNATSNode(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Workers: 2, Matchmakers: 2, NATSNodes: 2})
	services, viewers := f.services(), f.audience()
	for _, node := range f.NATS {
		node.Kill()
		f.whole(services, viewers)
		node.Start()
	}
}

func TestRoomsTickWhileRedisIsDown(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Workers: 2, Flags: flags{worker: {"--grace=3s"}}})
	services, viewers, token := f.services(), f.audience(), f.session()
	link, urls := f.proxied()
	dropped := f.join(client.Config{URLs: urls, Options: probe.Options(2, 2)})
	ending := f.join(client.Config{Options: probe.Options(2, 3)})

	f.Redis.Stop()
	f.refusesJoins(token)
	link.Cut() // this player cannot resume without Redis, for longer than the grace period
	link.Heal()
	must(t, ending.Do(testgame.OpEnd, 1))
	for over := time.Now().Add(outage()); time.Now().Before(over); {
		f.playing(viewers...)
	}
	if status := ending.Status(); status.State == client.Closed {
		t.Errorf("a result was announced before it was stored: %v", status.Err)
	}
	f.Redis.Start()

	f.whole(services, viewers)
	f.playing(dropped)
	f.reported([]*probe.Probe{ending})
}

func TestRedisThatComesBackEmptyIsFilledAgain(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2})
	services, viewers := f.services(), f.audience()
	f.Redis.Kill()
	f.refusesJoins(f.session())
	f.Redis.Start()
	f.whole(services, viewers)

	// What was written back is enough to resume a seat and to survive a crash.
	f.Running(gateway)[0].Kill()
	f.playing(viewers...)
	f.Running(worker)[0].Kill()
	f.Start(worker)
	f.recovered(2, viewers...)
	f.seated(viewers...)
}

// This one runs alone: a Redis that is starved of CPU falls behind the TLS handshakes
// of clients that time out and dial again, and Sentinel then takes it for dead.
func TestPlaySurvivesASentinelFailoverOverTLS(t *testing.T) {
	f := start(t, cluster.Config{Gateways: 2, Workers: 2, Sentinel: true, Secure: true})
	services, viewers := f.services(), f.audience()
	f.Redis.Kill()
	f.playing(viewers...)
	f.eventually("the promotion", func() bool { return f.Replica.Client.Set(t.Context(), "writable", 1, 0).Err() == nil })
	f.whole(services, viewers)
	f.Owner(roomOf(viewers[0])).Stop()
	f.undisturbed(viewers...)
	f.endAll(viewers)
}
