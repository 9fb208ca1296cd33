package explore

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/test/sim"
)

var (
	seeds        = flag.String("seeds", "1-12", "the seeds to run: one, or a range")
	lastingSeeds = flag.String("lasting", "1-6", "the same, for lasting rooms")
	planFile     = flag.String("plan", "", "run this plan instead of any seeds, and print its log")
	shrink       = flag.Bool("shrink", true, "cut down each plan that fails")
	keep         = flag.String("keep", "", "a folder for the plan and the whole log of each seed that fails")
	twice        = flag.Bool("twice", false, "run each seed again, and count those that repeat exactly")
)

func TestRandomFaultsBreakNoInvariant(t *testing.T) {
	if *planFile != "" {
		outcome := Run(t, readPlan(t, *planFile))
		t.Logf("\n%s", sim.Format(outcome.Log, len(outcome.Log)))
		for _, v := range outcome.Violations {
			t.Error(v)
		}
		return
	}
	explore(t, *seeds, RandomPlan)
}

func TestRandomFaultsLoseNoLastingRoomOrMessage(t *testing.T) {
	if sum := explore(t, *lastingSeeds, LastingPlan); sum.seeds > 5 && (sum.sleeps < 5*sum.seeds || sum.messages < 3*sum.seeds) {
		t.Error("rooms slept too seldom, or had too few messages, for races between them")
	}
}

func explore(t *testing.T, seeds string, planOf func(uint64) Plan) summary {
	var first, last uint64
	if n, _ := fmt.Sscanf(seeds, "%d-%d", &first, &last); n == 0 || n == 2 && last < first {
		t.Fatalf("the seeds are %q, and must be like 7 or 1-500", seeds)
	}
	sum := summary{began: time.Now()}
	for seed := first; seed <= max(first, last); seed++ {
		plan := planOf(seed)
		outcome := Run(t, plan)
		sum.add(outcome)
		if *twice && Run(t, plan).Digest == outcome.Digest {
			sum.repeated++
		}
		if len(outcome.Violations) > 0 {
			keepFailure(t, plan, outcome)
			t.Error(explain(t, plan, outcome, outcome.Violations[0]))
			if *shrink {
				break
			}
		}
	}
	t.Log(sum)
	return sum
}

func keepFailure(t *testing.T, plan Plan, outcome Outcome) {
	if *keep == "" {
		return
	}
	log := sim.Format(outcome.Log, len(outcome.Log))
	for _, v := range outcome.Violations {
		log += fmt.Sprintln(v)
	}
	for extension, text := range map[string]string{".plan": plan.String(), ".log": log} {
		if err := os.WriteFile(filepath.Join(*keep, fmt.Sprint(plan.Seed, extension)), []byte(text), 0o644); err != nil {
			t.Error(err)
		}
	}
}

// explain cuts a plan down, and returns it with the part of its log that concerns the violation.
func explain(t *testing.T, plan Plan, outcome Outcome, v Violation) string {
	if !*shrink {
		return fmt.Sprintf("seed %d: %v", plan.Seed, v)
	}
	faults := len(plan.Faults)
	plan = Shrink(plan, func(smaller Plan) bool {
		o := Run(t, smaller)
		i := slices.IndexFunc(o.Violations, func(w Violation) bool { return w.Invariant == v.Invariant })
		if i >= 0 {
			outcome, v = o, o.Violations[i]
		}
		return i >= 0
	})
	trace := slices.DeleteFunc(slices.Clone(outcome.Log), func(e sim.Entry) bool {
		concerns := func(name string) bool { return name != "" && strings.Contains(e.String(), name) }
		return v.At != 0 && e.At > v.At || e.From != "plan" && v.Room != "" && !slices.ContainsFunc(append(v.Rooms, v.Room, v.Player), concerns)
	})
	return fmt.Sprintf("seed %d: %v\n\nOf %d faults, these still show it. Save them, and run make sim PLAN=FILE.\n\n%v\n%s",
		plan.Seed, v, faults, plan, sim.Format(trace, 40))
}

type summary struct {
	began                     time.Time
	seeds, repeated           int
	fleetFaults, playerFaults int
	simulated, recovery       time.Duration
	recoveries, breaks        int
	sleeps, messages          int
}

func (s *summary) add(o Outcome) {
	s.seeds++
	s.fleetFaults += o.FleetFaults
	s.playerFaults += o.PlayerFaults
	s.simulated += o.Simulated
	s.recovery = max(s.recovery, o.Recovery)
	s.recoveries += o.Recoveries
	s.breaks += o.Breaks
	s.sleeps += o.Sleeps
	s.messages += o.Messages
}

func (s summary) String() string {
	took := time.Since(s.began)
	text := fmt.Sprintf("%d seeds, %d faults in the fleet and %d at players; the longest recovery took %v\n",
		s.seeds, s.fleetFaults, s.playerFaults, s.recovery.Round(time.Millisecond))
	if s.sleeps > 0 {
		text += fmt.Sprintf("rooms fell asleep %d times, and applied %d messages\n", s.sleeps, s.messages)
	} else {
		text += fmt.Sprintf("%d rooms recovered from a crash, %d of them in a new timeline\n", s.recoveries, s.breaks)
	}
	if *twice {
		return text + fmt.Sprintf("%d seeds repeated exactly", s.repeated)
	}
	return text + fmt.Sprintf("%.2f fleet-hours in %v: %.2f a minute", s.simulated.Hours(), took.Round(time.Second), s.simulated.Hours()/took.Minutes())
}

func readPlan(t *testing.T, path string) Plan {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := ParsePlan(string(text))
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return plan
}

func TestWhatWasMendedStaysMended(t *testing.T) {
	paths, _ := filepath.Glob("testdata/mended/*.plan")
	for _, path := range paths {
		for _, v := range Run(t, readPlan(t, path)).Violations {
			t.Errorf("%s: %v", path, v)
		}
	}
}

func TestCoinsCountOnceWheneverDuringATransferTheFirstWorkerIsKilled(t *testing.T) {
	justAfterArrival := false
	for after := 10 * time.Millisecond; after <= 210*time.Millisecond; after += 20 * time.Millisecond {
		plan := Plan{Seed: 1, EmptyAfter: time.Second, Faults: []Fault{
			{Kind: "portal", Targets: []string{"player-1"}},
			{At: after, Kind: "kill", Targets: []string{"first-owner-of-1"}, For: time.Second},
		}}
		outcome := Run(t, plan)
		for _, v := range outcome.Violations {
			t.Errorf("killed after %v: %v", after, v)
		}
		kill := outcome.Log[slices.IndexFunc(outcome.Log, func(e sim.Entry) bool { return strings.HasPrefix(e.Message, "kill") })]
		justAfterArrival = justAfterArrival || slices.ContainsFunc(outcome.Log, func(e sim.Entry) bool {
			return e.From == "player-1" && strings.HasPrefix(e.Message, "is player") && e.At <= kill.At && kill.At-e.At < 50*time.Millisecond
		})
	}
	if !justAfterArrival {
		t.Error("no kill struck the first worker just after the player arrived")
	}
}
