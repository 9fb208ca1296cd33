package roomd

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"log/slog"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/roomtide/roomtide/games/dots"
	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/config"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/process"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/tool/embedded"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/roomd/game"
)

var update = flag.Bool("update", false, "write golden files that are missing")

type still struct {
	Ticks int `net:"min=0,max=1000000"`
}

// work is what a tick of stillGame takes, on the test's clock.
var work func(tick int) time.Duration

func (s *still) Step(*game.Room) {
	if s.Ticks++; work != nil {
		time.Sleep(work(s.Ticks))
	}
}

var stillGame = game.Define[still, struct{}](game.Config{Name: "still", TickRate: 30, Seats: 2})

// testEnv connects to embedded servers. Nothing below waits for them.
func testEnv(t testing.TB) *process.Env {
	env := &process.Env{ID: "w", Clock: clock.System(), Log: slog.New(slog.DiscardHandler), Registry: prometheus.NewRegistry()}
	natsURL, stopNATS, err := embedded.StartNATS()
	must(t, err)
	t.Cleanup(stopNATS)
	redisURL, stopRedis, err := embedded.StartRedis()
	must(t, err)
	t.Cleanup(stopRedis)
	env.Bus, err = bus.Connect(t.Context(), bus.Config{URL: natsURL, Prefix: "t"}, bus.Worker("w"), env.Log, env.Registry)
	must(t, err)
	t.Cleanup(env.Bus.Close)
	env.Store, err = store.Open(t.Context(), store.Config{URL: redisURL, Prefix: "t"}, env.Log, env.Registry)
	must(t, err)
	t.Cleanup(env.Store.Close)
	return env
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// testRoom is a new room that has not begun to play.
func testRoom(ctx context.Context, env *process.Env, definition game.Definition) *room {
	g := engine.GameOf(definition)
	w := newWorker(env, config.Worker{Rooms: 1, Grace: time.Minute, CheckpointEvery: time.Hour}, time.Second, []engine.Game{g}, nil)
	w.life, w.outbox = ctx, env.Bus.NewOutbox(time.Hour)
	r := newRoom(w, "room")
	r.claim = store.Claim{Spec: store.Spec{Game: g.Info().Name, Seats: g.Info().Seats, Options: []byte("{}")}}
	r.game, r.slot = w.games[g.Info().Name], w.schedule.slotOf(r.id, g.Info().TickRate)
	how, saved := r.build(store.Saved{})
	r.begin(how, saved, nil)
	return r
}

func (r *room) post(from *gateway, kind bus.Kind, stream uint64, body any) {
	data, _ := json.Marshal(body)
	r.mail.put(letter{from, r.worker.Clock.Now(), bus.Item{Kind: kind, Stream: stream, Data: data}})
}

// playFor runs a room of stillGame on a stepped clock, and returns it stopped.
func playFor(t *testing.T, d time.Duration, cost func(tick int) time.Duration) (r *room) {
	env := testEnv(t)
	work = cost
	defer func() { work = nil }()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), d)
		defer cancel()
		env.Clock = clock.System()
		r = testRoom(ctx, env, stillGame)
		go r.slot.run(ctx, func(at time.Duration) { r.worker.Clock.Sleep(ctx, at-r.worker.Clock.Now()) })
		r.play()
	})
	return r
}

func TestWorkInATickDoesNotStretchThePeriod(t *testing.T) {
	r := playFor(t, 10*time.Minute+time.Millisecond, func(tick int) time.Duration { return time.Duration(tick%31) * time.Millisecond })
	if ticks, overruns := r.core.Tick(), testutil.ToFloat64(r.game.metrics.overruns); ticks != 18000 || overruns != 0 {
		t.Fatalf("ten minutes at 30 Hz were %d ticks with %v overruns", ticks, overruns)
	}
}

func TestAfterAStallCatchUpIsBoundedAndTheOverrunIsCounted(t *testing.T) {
	r := playFor(t, 10*time.Second+time.Millisecond, func(tick int) time.Duration {
		if tick == 30 {
			return 2 * time.Second
		}
		return 0
	})
	m := r.game.metrics
	ticks, overruns, skipped := r.core.Tick(), testutil.ToFloat64(m.overruns), testutil.ToFloat64(m.skipped)
	if ticks != 300-54 || overruns != 1 || skipped != 54 {
		t.Fatalf("%d ticks, %v overruns and %v skipped; of 60 missed ticks, 6 should be made up", ticks, overruns, skipped)
	}
}

// busyRoom returns a room of ten moving players, and a function that runs one tick
// as the worker does: messages, rules, encoding, metrics, the outbox and the journal.
func busyRoom(t testing.TB) (*room, func()) {
	r := testRoom(t.Context(), testEnv(t), dots.Game)
	t.Cleanup(loop.Start(t.Context(), r.worker.outbox.Run))
	from := &gateway{peer: bus.Gateway("g")}
	for i := range 10 {
		r.post(from, bus.Attach, uint64(i+1), bus.Attachment{Player: &wire.Profile{Session: string(rune('a' + i))}, Generation: 1, Fresh: true})
	}
	schema, err := codec.ParseSchema(r.game.Schema())
	must(t, err)
	input := codec.Input{Record: schema.Input.NewRecord()}
	var message, journal []byte
	return r, func() {
		now := r.worker.Clock.Now()
		from.heard.Store(int64(now))
		input.Number++
		schema.Input.Fields[0].SetFloat(input.Record, float64(input.Number/20%2*2)-1)
		message = schema.AppendInput(message[:0], input)
		for i := range 10 {
			r.mail.put(letter{from, now, bus.Item{Kind: bus.Client, Stream: uint64(i + 1), Data: message}})
		}
		r.round, r.checkpoints.journal = r.slot.Round(now)-1, 0
		r.tick()
		journal = journal[:0]
		r.takeSave(&journal, now)
		r.worker.outbox.Flush()
	}
}

func TestAWarmTickAllocatesNothing(t *testing.T) {
	r, tick := busyRoom(t)
	for range 200 {
		tick()
	}
	before := r.usage.filling.bytes + r.usage.last.bytes
	if n := testing.AllocsPerRun(500, tick); n != 0 {
		t.Errorf("%v allocations a tick", n)
	}
	if sent := r.usage.filling.bytes + r.usage.last.bytes - before; len(r.viewers) != 10 || sent < 500*10 {
		t.Errorf("the room was not busy: %d viewers got %d bytes", len(r.viewers), sent)
	}
}

func BenchmarkTickOfTenPlayers(b *testing.B) {
	_, tick := busyRoom(b)
	b.ReportAllocs()
	for b.Loop() {
		tick()
	}
}

// Stored checkpoints must open in every later release, so this sample is never rewritten.
func TestAVersion1CheckpointAndJournalStillOpen(t *testing.T) {
	r := testRoom(t.Context(), testEnv(t), stillGame)
	if _, err := os.Stat("testdata/v1.checkpoint"); *update && err != nil {
		r.timeline = "timeline"
		s, _ := r.seat(store.Seat{Profile: wire.Profile{Session: "s", Name: "Zoë"}})
		s.away = time.Second
		r.core.Step(0)
		r.core.AppendJournal(nil)
		checkpoint, err := r.checkpoint()
		must(t, err)
		r.core.Step(0)
		must(t, os.WriteFile("testdata/v1.checkpoint", checkpoint, 0o644))
		must(t, os.WriteFile("testdata/v1.journal", seal(nil, r.core.AppendJournal(nil)), 0o644))
	}
	checkpoint, err := os.ReadFile("testdata/v1.checkpoint")
	must(t, err)
	journal, err := os.ReadFile("testdata/v1.journal")
	must(t, err)
	saved, err := r.restore(checkpoint, [][]byte{journal})
	must(t, err)
	if saved.Timeline != "timeline" || saved.Away["s"] != time.Second || r.core.Tick() != 2 || r.core.Players()[0].Name != "Zoë" {
		t.Fatalf("opened as %+v at tick %d with %v", saved, r.core.Tick(), r.core.Players())
	}

	for i := range checkpoint {
		damaged := bytes.Clone(checkpoint)
		damaged[i] ^= 0x10
		for _, sample := range [][]byte{damaged, checkpoint[:i]} {
			if _, err := r.restore(sample, nil); err == nil || !strings.Contains(err.Error(), "damaged") || r.core.Tick() != 2 {
				t.Fatalf("damage at byte %d gave %v, and tick %d", i, err, r.core.Tick())
			}
		}
	}
}

func FuzzSealedCheckpoint(f *testing.F) {
	f.Add([]byte("\x02{}state"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, state, err := unsealCheckpoint(seal(nil, content)); err == nil && !bytes.HasSuffix(content, state) {
			t.Fatal("the state is not the end of the content")
		}
	})
}

func TestARoomThatShowsNothingCutsItsJournalLessOften(t *testing.T) {
	env := testEnv(t)
	synctest.Test(t, func(t *testing.T) {
		r := testRoom(t.Context(), env, stillGame)
		cutsIn := func(ticks int) (cuts int) {
			for range ticks {
				time.Sleep(r.game.period)
				r.unsaved.checkpoint, r.unsaved.journal = nil, nil // as the saver would
				if r.tick(); len(r.unsaved.journal) > 0 {
					cuts++
				}
			}
			return cuts
		}
		cutsIn(30)
		quiet := cutsIn(300)
		r.post(&gateway{peer: bus.Gateway("g")}, bus.Attach, 1, bus.Attachment{Player: &wire.Profile{Session: "a"}, Generation: 1, Fresh: true})
		if shown := cutsIn(30); quiet < 4 || quiet > 5 || shown < 12 {
			t.Errorf("%d cuts in ten quiet seconds, and %d in one with a viewer", quiet, shown)
		}
	})
}
