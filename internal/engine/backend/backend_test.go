package backend

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/roomd/game"
)

type handler = func(ctx context.Context, key, request string) (string, error)

// ask is set anew by each test, which therefore cannot be parallel.
var ask *game.Call[string, string]

type world struct{ Heard []string }

func (w *world) Join(r *game.Room, p game.Player) { ask.Start(r, p, r.Name(p)) }

func (w *world) Step(r *game.Room) {
	for a := range ask.Answers(r) {
		w.Heard = append(w.Heard, fmt.Sprintf("tick %d: %s %v", r.Tick(), a.Value, a.Err))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func worker(t *testing.T, run handler) (*Caller, engine.Game, room.Layer) {
	ask = game.NewCall("ask", run)
	c := New(t.Context(), slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	g := c.Wrap(engine.GameOf(game.Define[world, struct{}](game.Config{Name: "g", TickRate: 10, Seats: 1000, Calls: []game.AnyCall{ask}})))
	return c, g, must(g.NewRoom(engine.Setup{ID: "r"})).(room.Layer)
}

func heard(r engine.Room) []string { return (*world)(r.(room.Layer).Bare().World()).Heard }

// stepAndCommit runs a tick, which Redis then has.
func stepAndCommit(r engine.Room) {
	r.Step(0)
	r.Commit(r.Position())
}

// stepAroundCalls runs a tick, waits for its calls to finish or block, and runs another.
func stepAroundCalls(r engine.Room) {
	stepAndCommit(r)
	synctest.Wait()
	r.Step(0)
}

func TestTicksGoOnWhileABackendThinksAndAReplayNeverCallsIt(t *testing.T) {
	var calls atomic.Int32
	release := make(chan struct{})
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		<-release
		fmt.Fprint(w, "hello ", r.URL.Path)
	}))
	defer mock.Close()
	c, g, r := worker(t, func(ctx context.Context, _, name string) (string, error) {
		resp, err := mock.Client().Do(must(http.NewRequestWithContext(ctx, http.MethodGet, mock.URL+"/"+name, nil)))
		if err != nil {
			return "", err
		}
		defer resp.Body.Close()
		text, err := io.ReadAll(resp.Body)
		return string(text), err
	})
	checkpoint := must(r.AppendCheckpoint(nil))
	must(r.Join(wire.Profile{Name: "ann"}))
	for range 100 {
		stepAndCommit(r)
	}
	close(release)
	r.(*callingRoom).running.Wait()
	r.Step(0)

	recovered := must(g.Restore(checkpoint))
	diverged := must(recovered.Replay(r.AppendJournal(nil)))
	recovered.Step(0)
	recovered.Close(engine.Ended)
	c.Wait()
	const want = "[tick 101: hello /ann <nil>]"
	if live, again := fmt.Sprint(heard(r)), fmt.Sprint(heard(recovered)); live != want || again != want || diverged != 0 || calls.Load() != 1 {
		t.Errorf("heard %s, and %s in the replay, after %d calls", live, again, calls.Load())
	}
}

func TestAMoveCancelsACallAndTheNextWorkerRepeatsItsKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		keys := make(chan string, 3)
		c, g, r := worker(t, func(ctx context.Context, key, _ string) (string, error) {
			if keys <- key; len(keys) == 1 {
				<-ctx.Done()
			}
			return "done", ctx.Err()
		})
		must(r.Join(wire.Profile{}))
		stepAroundCalls(r)
		checkpoint, start := must(r.AppendCheckpoint(nil)), time.Now()
		r.Close(engine.Moved)
		c.Wait()
		next := must(g.Restore(checkpoint))
		stepAroundCalls(next)
		must(next.Join(wire.Profile{}))
		stepAroundCalls(next)
		first, again, other := <-keys, <-keys, <-keys
		if first != again || first == other || time.Since(start) > 0 || fmt.Sprint(heard(next)) != "[tick 4: done <nil> tick 6: done <nil>]" {
			t.Errorf("the keys are %s, %s and %s, and the rules heard %q", first, again, other, heard(next))
		}
	})
}

func TestACallStartsOnlyOnceItsTickIsStored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int32
		c, _, r := worker(t, func(context.Context, string, string) (string, error) {
			started.Add(1)
			time.Sleep(time.Second)
			return "", nil
		})
		expect := func(want string) {
			t.Helper()
			synctest.Wait()
			if waiting, running := r.OpenCalls(); fmt.Sprint(waiting, running, started.Load()) != want {
				t.Errorf("%d wait, %d run and %d have started; want %s", waiting, running, started.Load(), want)
			}
		}
		must(r.Join(wire.Profile{}))
		r.Step(0)
		first := r.Position()
		must(r.Join(wire.Profile{}))
		r.Step(0)
		r.Commit(first - 1)
		expect("2 0 0")
		r.Commit(first)
		expect("1 1 1")
		r.Close(engine.Dropped)
		c.Wait()
		expect("1 1 1") // no Step has had the answer
		r.Step(0)
		expect("1 0 1")
	})
}

func TestEveryFailureIsAnAnswer(t *testing.T) {
	for want, run := range map[string]handler{
		"no answer within 10s":    func(context.Context, string, string) (string, error) { time.Sleep(time.Minute); return "", nil },
		"the call panicked: oops": func(context.Context, string, string) (string, error) { panic("oops") },
		"over the limit of 65536": func(context.Context, string, string) (string, error) { return strings.Repeat("x", 70_000), nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			_, _, r := worker(t, run)
			must(r.Join(wire.Profile{}))
			stepAndCommit(r)
			time.Sleep(timeout)
			stepAroundCalls(r)
			if got := heard(r); len(got) != 1 || !strings.HasSuffix(got[0], want) {
				t.Errorf("heard %.200q, not %q", got, want)
			}
			time.Sleep(time.Minute)
		})
	}
}

func TestAnEndedRoomsCallsFinishABoundedNumberAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started, finished atomic.Int32
		c, _, r := worker(t, func(ctx context.Context, _, _ string) (string, error) {
			started.Add(1)
			if time.Sleep(time.Second); ctx.Err() == nil {
				finished.Add(1)
			}
			return "", nil
		})
		for range 600 {
			must(r.Join(wire.Profile{}))
		}
		r.Close(engine.Ended)
		synctest.Wait()
		atFirst := started.Load()
		if c.Wait(); atFirst != atOnce || finished.Load() != 600 {
			t.Errorf("%d ran at first, and %d finished", atFirst, finished.Load())
		}
	})
}
