package witness

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

func equal(t *testing.T, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

type tails struct{ Tails }

func (ts *tails) put(room string, epoch uint64, kind bus.Kind, version, position, saved uint64, data string) {
	batch := &bus.Batch{RoomID: []byte(room), Fence: ident.Fence{Epoch: epoch}, Position: position}
	ts.Add(time.Duration(position), batch, bus.Item{Kind: kind, Stream: version, Number: saved, Data: []byte(data)})
}

func (ts *tails) show(room string) string {
	t, held := ts.Recall(room)
	return fmt.Sprintf("%v: epoch %d to %d %.9s %s stale=%v", held, t.Epoch, t.Position, t.Journal, t.Summary, t.Stale)
}

func TestATailIsWhatRedisLacksOfTheHighestOwner(t *testing.T) {
	var ts tails
	ts.put("r", 1, bus.Summary, 1, 1, 0, "s1")
	ts.put("r", 1, bus.Journal, 1, 1, 0, "a")
	ts.put("r", 1, bus.Journal, 1, 2, 0, "bb")
	ts.put("r", 1, bus.Journal, 1, 3, 1, "c")
	equal(t, ts.show("r"), "true: epoch 1 to 3 [bb c] s1 stale=false")
	ts.put("r", 1, bus.Journal, 2, 4, 3, "d")
	equal(t, ts.show("r"), "true: epoch 1 to 4 [d] s1 stale=true")

	ts.put("r", 2, bus.Journal, 1, 5, 4, "e")
	ts.put("r", 1, bus.Journal, 2, 5, 4, "late")
	equal(t, ts.show("r"), "true: epoch 2 to 5 [e]  stale=true")

	ts.put("other", 1, bus.Journal, 0, 9, 0, "x")
	ts.RemoveOlder(6)
	equal(t, ts.show("r"), "false: epoch 0 to 0 []  stale=false")
	ts.Remove("other")
	equal(t, ts.Bytes(), 0)
}

func TestTailsAreBoundedAndStillNameTheirEnd(t *testing.T) {
	var ts tails
	megabyte := strings.Repeat("x", 1<<20)
	for room := range 20 {
		for position := range uint64(10) {
			ts.put(fmt.Sprint(room), 1, bus.Journal, 0, position+1, 0, megabyte)
		}
	}
	first, _ := ts.Recall("0")
	last, _ := ts.Recall("19")
	equal(t, []any{len(first.Journal), first.Position, len(last.Journal), last.Position, ts.Bytes() <= maxBytes}, []any{7, 10, 0, 10, true})
	for room := range 20 {
		ts.put(fmt.Sprint(room), 1, bus.Journal, 0, 11, 10, "y")
	}
	equal(t, ts.Bytes(), 20*(1+pieceOverhead))
}

func TestEndsAreToldOnceAndAllAgainAfterALoss(t *testing.T) {
	var e Ends
	for i := range maxEnds + 2 {
		e.Add(store.EndedRoom{ID: fmt.Sprint(i)})
		e.Told(len(e.Untold()))
	}
	equal(t, len(e.Untold()), 0)
	e.Forgotten()
	equal(t, e.Untold()[0].ID, 2)
	told := 0
	for len(e.Untold()) > 0 {
		told += len(e.Untold())
		e.Told(endsAtOnce)
	}
	equal(t, told, maxEnds)
}

func TestAWorkerIsASuspectOnlyAfterProbesInARow(t *testing.T) {
	const n, x, b = NoResponder, TimedOut, BusFailed
	for _, c := range []struct {
		results []ProbeResult
		want    string
	}{
		{[]ProbeResult{n}, "[]"},
		{[]ProbeResult{n, n}, "[{w true}]"},
		{[]ProbeResult{n, b, n}, "[]"},
		{[]ProbeResult{n, n, Answered}, "[]"},
		{[]ProbeResult{x, x, x, x, x}, "[]"},
		{[]ProbeResult{x, x, x, x, x, x}, "[{w false}]"},
		{[]ProbeResult{x, x, x, b, x, x, x}, "[]"},
	} {
		var ws Workers
		ws.Heard(0, "w")
		quiet, next := ws.Due(QuietAfter - 1)
		equal(t, []any{quiet, next}, []any{[]string{}, QuietAfter})
		quiet, _ = ws.Due(time.Hour) // however long this matchmaker was paused
		again, _ := ws.Due(time.Hour)
		equal(t, []any{quiet, again, ws.Suspects()}, "[[w] [] []]")
		for _, result := range c.results {
			ws.Probed(time.Hour, time.Hour, "w", result)
		}
		equal(t, ws.Suspects(), c.want)

		ws.Heard(2*time.Hour, "w")
		probeAgain, _ := ws.Probed(2*time.Hour, time.Hour, "w", x)
		equal(t, []any{probeAgain, ws.Suspects()}, "[0s []]")
	}
}

func TestSweepsFollowCloselyUntilAGoneWorkersLastSaveIsOld(t *testing.T) {
	var ws Workers
	ws.Heard(0, "w")
	var sweeps []time.Duration
	for now := QuietAfter; now < time.Second; {
		again, sweep := ws.Probed(now, now, "w", NoResponder)
		if sweep {
			sweeps = append(sweeps, now)
		}
		now += again
	}
	equal(t, sweeps, "[97ms 109ms 121ms 133ms 145ms 157ms]")
}
