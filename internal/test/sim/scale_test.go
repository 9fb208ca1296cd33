package sim_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/testgame"
)

func TestWitnessGroupsShareTheJournalsAndACrashAcrossThemLosesNothing(t *testing.T) {
	inA := []string{"--witness-group=a"}
	simulate(t, sim.Config{Flags: flags{worker: inA, matchmaker: inA}}, func(t *testing.T, f *fleet) {
		other := f.Start(matchmaker, "--witness-group=b")
		players := f.soloRooms(4)
		f.settle()
		within(t, "journal in the other group", 0, 0, other.Metric("roomtide_witness_bytes"))
		must(t, f.Join(client.Config{}).Do(testgame.OpEnd, 1)) // which every witness hears of
		f.Sleep(time.Second)
		stopLooking := f.Bus.Lose(func(m simnet.Message) bool {
			if m.From == other.Host && strings.HasSuffix(m.Subject, ".probe") {
				t.Error("a witness probes a worker of another group")
			}
			return false
		})
		f.Sleep(time.Second)
		stopLooking()
		for _, group := range []string{"b", "a", "b"} {
			old := f.Running(worker)[0]
			f.Start(worker, "--witness-group="+group)
			f.Sleep(2*time.Second + saveEvery/2)
			pauses(players...)
			f.Rewelcomed(old.Kill, players...)
			f.Undisturbed(players...)
			within(t, "the pause", 0, afterKill, pauses(players...)...)
		}
	})
}

type watchedTransport struct {
	bus.Transport
	published func(subject string)
}

func (w watchedTransport) Publish(subject string, data []byte) error {
	w.published(subject)
	return w.Transport.Publish(subject, data)
}

// sendToMany sends an item to each of some gateways 240 times in a second, and then news to all of them.
// It returns the messages to single gateways, and the longest that an item waited.
func (f *fleet) sendToMany(gateways, size int) (messages int, longest time.Duration) {
	var waitingSince time.Duration // of the first gateway's oldest item
	var announced bool
	transport := watchedTransport{f.Bus.Connect(f.device()), func(subject string) {
		if subject == "many.gateways" {
			announced = true
		} else if messages++; announced {
			f.t.Errorf("news for all overtook a message to %s", subject)
		}
		if subject == "many.gateway.0" && waitingSince > 0 {
			longest, waitingSince = max(longest, f.Net.Elapsed()-waitingSince), 0
		}
	}}
	conn, err := bus.Connect(f.t.Context(), bus.Config{URL: "nats://nats", Prefix: "many", Transport: transport}, bus.Worker("w"), slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	must(f.t, err)
	defer conn.Close()
	outbox := conn.NewOutbox(2 * time.Millisecond)
	defer loop.Start(f.t.Context(), outbox.Run)()
	for range 240 {
		f.Sleep(time.Second / 240)
		if waitingSince == 0 {
			waitingSince = f.Net.Elapsed()
		}
		for i := range gateways {
			outbox.Send(bus.Gateway(fmt.Sprint(i)), bus.Room{}, bus.Item{Kind: bus.Delta, Data: make([]byte, size)})
		}
		outbox.Flush()
	}
	outbox.Send(bus.Gateways, bus.Room{}, bus.Item{Kind: bus.Ended})
	f.Sleep(time.Second)
	return messages, longest
}

func TestOnlyAProcessWithManyPeersSpacesItsSmallBatches(t *testing.T) {
	for _, c := range []struct {
		gateways, size, least, most int
		wait                        time.Duration
	}{
		{80, 30, 80 * 240, 80 * 240, time.Millisecond},
		{200, 30, 16_000, 20_200, 13 * time.Millisecond},
		{500, 30, 500 * 60, 500 * 72, 17 * time.Millisecond},
		{100, 2000, 100 * 240, 100 * 240, time.Millisecond},
	} {
		simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
			messages, waited := f.sendToMany(c.gateways, c.size)
			within(t, fmt.Sprint("messages to ", c.gateways), c.least, c.most, messages)
			within(t, "the longest wait", 0, c.wait, waited)
		})
	}
}
