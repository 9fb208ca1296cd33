package explore

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/test/sim"
)

// inTurn returns a history in which each fault strikes its target for a second, a pause after the last one has ended.
// The room then restarts on another worker of its release.
func inTurn(pause time.Duration, faults ...Fault) (history, restart) {
	h := history{workers: map[string][]string{"room": {"roomd-1", "roomd-2"}}, rehomed: map[string]int{"room": len(faults)}}
	r := restart{room: "room", previous: []string{"roomd-1"}, worker: "roomd-2"}
	for _, f := range faults {
		f.At, f.For = r.at+pause, time.Second
		h.faults = append(h.faults, applied{f})
		r.lostAt, r.at = f.At, applied{f}.end()
	}
	h.restarts = []restart{r}
	return h, r
}

func lossesAt(r restart) (losses []Violation) {
	v := Violation{At: r.at, Since: r.lostAt, Room: r.room, Rooms: []string{r.room}, Workers: []string{"roomd-1", "roomd-2"}, Travelled: true, NewSocket: true, Joined: 1}
	for _, v.Invariant = range []invariant{ticksAdvance, oneHistory, commandsKept, callsOnce, coinsOnce, coinsKept, seatKept, staysKicked, roomSurvives} {
		losses = append(losses, v)
	}
	for _, v.Detail = range []string{"tail_lost", "unconfirmed", "other_release", "forked", "diverged"} {
		v.Invariant = timelineGoesOn
		losses = append(losses, v)
	}
	return losses
}

func TestFailuresThatComeOneAtATimeExcuseNoLoss(t *testing.T) {
	var failures []Fault
	for _, k := range kinds {
		for _, target := range []string{"roomd-1", "gateway-1", "matchmaker-1"} {
			// A room that is made on a bad release, and has no other to go to, does end.
			if !k.byPlayer && !k.byOperator && !slices.Contains(badDeploys, k.name) {
				failures = append(failures, Fault{Kind: k.name, Targets: []string{target}[:min(len(k.targets), 1)]})
			}
		}
	}
	for _, earlier := range failures {
		for _, last := range failures {
			h, r := inTurn(together+time.Second, earlier, earlier, last)
			for _, v := range lossesAt(r) {
				if h.allows(v) {
					t.Fatalf("%v excuse %v", h.faults, v)
				}
			}
		}
	}
}

func TestOneFailureExcusesALostGoodbyeOnlyIfItHoldsTheLeaveUpForSeconds(t *testing.T) {
	for fault, want := range map[string][2]bool{ // the command, and its answer
		"0s kill roomd-1 4s":        {false, true},
		"0s kill gateway-1 4s":      {false, true},
		"0s freeze roomd-1 1s":      {false, true},
		"0s freeze gateway-1 4s":    {true, true},
		"0s bus-down 4s":            {true, true},
		"0s freeze roomd-3 4s":      {false, false},
		"0s freeze matchmaker-1 4s": {false, false},
		"0s step-clock roomd-1 4s":  {false, false},
		"0s redis-down 4s":          {false, false},
	} {
		f, err := parseFault(strings.Fields(fault))
		if err != nil {
			t.Fatal(err)
		}
		h := history{faults: []applied{{f}}, workers: map[string][]string{"room": {"roomd-1"}}}
		for i, broken := range []invariant{lastWordsRead, lastWordsHeard} {
			if h.allows(Violation{Invariant: broken, At: time.Second, Room: "room"}) != want[i] {
				t.Errorf("%s: excused is %v for %q", fault, !want[i], broken)
			}
		}
	}
}

// A real history has what the others here leave out, such as the end of every room.
func TestARunWithOneKillExcusesNoLoss(t *testing.T) {
	h := Run(t, Plan{Seed: 1, Faults: []Fault{{Kind: "kill", Targets: []string{"owner-of-1"}, For: time.Second}}}).history
	if h.recoveries == 0 {
		t.Fatal("no room recovered")
	}
	kill := h.of("kill").faults[0].At
	for room, workers := range h.workers {
		losses := lossesAt(restart{room: room, lostAt: kill, at: kill + time.Second})
		v := losses[0]
		for _, v.Invariant = range []invariant{timelinesAdvance, breakLogged, staysEnded, lastWordsRead, seatFreed, resultKept, canaryIsolated, rollbackEmpties, cordonHolds, maintenanceHolds} {
			losses = append(losses, v)
		}
		for _, v := range losses {
			if v.Workers = workers; len(h.judge([]Violation{v})) == 0 {
				t.Errorf("excused: %v", v)
			}
		}
	}
}

func TestWhatBecomesOfARoomLaterExcusesNothing(t *testing.T) {
	for _, broken := range []invariant{lastWordsRead, lastWordsHeard, canaryIsolated, rollbackEmpties} {
		for at, want := range map[time.Duration]int{time.Second: 0, time.Minute: 1} {
			h := history{ends: map[string]sim.Entry{"room": {At: at}}, failed: map[string]time.Duration{"room": at}}
			if left := h.judge([]Violation{{Invariant: broken, At: 2 * time.Second, Room: "room"}}); len(left) != want {
				t.Errorf("a room that fails and ends at %v leaves %d violations of %q, want %d", at, len(left), broken, want)
			}
		}
	}
}

func TestLosingAWitnessAndThenAWorkerAtOnceExcusesTheTailButNoCoin(t *testing.T) {
	h, r := inTurn(time.Second, Fault{Kind: "kill", Targets: []string{"matchmaker-1"}}, Fault{Kind: "kill", Targets: []string{"roomd-1"}})
	for _, v := range lossesAt(r) {
		if want := slices.Contains([]invariant{timelineGoesOn, commandsKept, seatKept}, v.Invariant) && v.Detail != "forked"; h.allows(v) != want {
			t.Errorf("excused is %v for %v", !want, v)
		}
	}
}

func TestAPlayerWhoNeverSawItsRoomIsExcusedOnlyByTheLossOfThatRoom(t *testing.T) {
	h, r := inTurn(time.Second, Fault{Kind: "kill", Targets: []string{"roomd-1"}}, Fault{Kind: "redis-empty"})
	for room, want := range map[string]bool{"room": true, "another": false} {
		h.toldFailed = []sim.Entry{{At: r.at, Attributes: map[string]any{"name": "player-1", "room": room}}}
		if h.allows(Violation{Invariant: roomSurvives, At: r.at, Player: "player-1"}) != want {
			t.Errorf("excused is %v for %s", !want, room)
		}
	}
}

func TestALostTailExcusesOnlyTheCoinsThatCameWhileItsShardWasDown(t *testing.T) {
	h, r := inTurn(time.Second, Fault{Kind: "redis-down"}, Fault{Kind: "kill", Targets: []string{"matchmaker-1"}}, Fault{Kind: "kill", Targets: []string{"roomd-1"}})
	h.restarts[0].reason = "tail_lost"
	h.arrivals = []sim.Entry{
		{At: h.faults[0].At, Attributes: map[string]any{"room": "room", "coins": "[7 10]"}},
		{At: h.faults[2].At, Attributes: map[string]any{"room": "room", "coins": "[8]"}},
	}
	for _, h.sharded = range []bool{false, true} {
		for _, coin := range []int{1, 8, 10} {
			if want := h.sharded && coin == 10; h.allows(Violation{Invariant: coinsKept, At: r.at, Coin: coin}) != want {
				t.Errorf("excused is %v for coin %d, where sharded is %v", !want, coin, h.sharded)
			}
		}
	}
}
