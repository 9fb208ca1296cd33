package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/test/need"
)

func TestFailoverSeesTheCostOfAKilledWorker(t *testing.T) {
	need.Program(t, "redis-server")
	command := failoverCommand{Rows: []string{"worker-kill"}, Trials: 1, Bots: 20, Outage: time.Second, JSON: true}
	var out bytes.Buffer
	// Among other tests, a gateway can be too slow to confirm the timeline.
	if err := command.Run(t.Context(), &out); err != nil && !errors.Is(err, errLostTooMuch) {
		t.Fatal(err)
	}
	var report struct{ Rows []failoverResult }
	if err := json.Unmarshal(out.Bytes(), &report); err != nil || len(report.Rows) != 1 {
		t.Fatalf("%v in %s", err, &out)
	}
	// Nobody can know of the death before two probes have failed.
	if r := report.Rows[0]; r.Trials[0].Affected < 10 || r.GapMaxMS < 100 || r.Deaths == 0 || r.Seats != 0 || r.Commands != 0 {
		t.Fatalf("got %s", &out)
	}
}

func TestFailoverPercentilesAreOverTrials(t *testing.T) {
	var trials []failoverTrial
	for i := 20; i > 0; i-- {
		trials = append(trials, failoverTrial{GapMS: float64(i), failoverLoss: failoverLoss{TicksUndone: i, Sockets: 2}})
	}
	if r := summarizeFailover(failoverRow{}, trials); r.GapMedianMS != 10 || r.GapP95MS != 19 || r.GapMaxMS != 20 || r.TicksUndone != 20 || r.Sockets != 40 {
		t.Fatalf("got %+v", r)
	}
}

func TestFailoverFailsOnALossThatItsRowDoesNotAllow(t *testing.T) {
	rows := []failoverRow{{name: "kill", deaths: 1}, {name: "freeze", deaths: 1, mayLose: []lossKind{lostSockets}}}
	results := []failoverResult{
		{failoverLoss: failoverLoss{TicksNotRun: 9, Inputs: 9, Deaths: 2}, Trials: make([]failoverTrial, 2)},
		{failoverLoss: failoverLoss{TicksUndone: 1, Commands: 2, Events: 3, Sockets: 4, Seats: 5, Timelines: 6, Deaths: 7}, Trials: make([]failoverTrial, 2)},
	}
	if err := checkLosses(rows, results[:1]); err != nil {
		t.Error(err)
	}
	const want = "freeze lost more than it may (commands: 2, events: 3, seats: 5, ticks: 1, timelines: 6, sound workers declared dead: 5)"
	if err := checkLosses(rows, results); !errors.Is(err, errLostTooMuch) || err.Error() != want {
		t.Errorf("got %v", err)
	}
}
