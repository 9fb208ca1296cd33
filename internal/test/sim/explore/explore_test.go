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
	seeds    = flag.String("seeds", "1-100", "the seeds to run: one, or a range")
	planFile = flag.String("plan", "", "run this plan instead of any seeds, and print its log")
	find     = flag.String("find", "", "treat this known failure as a new one")
	shrink   = flag.Bool("shrink", true, "cut down each plan that fails")
	twice    = flag.Bool("twice", false, "run each seed again, and count those that repeat exactly")
)

func TestRandomFaultsBreakNoInvariant(t *testing.T) {
	if *planFile != "" {
		outcome := Run(t, readPlan(t, *planFile))
		t.Logf("\n%s", sim.Format(outcome.Log, len(outcome.Log)))
		for _, v := range outcome.Violations {
			t.Errorf("%v (known: %q)", v, v.Known)
		}
		return
	}
	var first, last uint64
	if n, _ := fmt.Sscanf(*seeds, "%d-%d", &first, &last); n == 0 || n == 2 && last < first {
		t.Fatalf("-seeds is %q, and must be like 7 or 1-500", *seeds)
	}
	sum := summary{began: time.Now(), known: map[string][]uint64{}}
	for seed := first; seed <= max(first, last); seed++ {
		plan := RandomPlan(seed)
		outcome := Run(t, plan)
		sum.add(seed, outcome)
		if *twice && Run(t, plan).Digest == outcome.Digest {
			sum.repeated++
		}
		if v, found := unexpected(outcome); found {
			t.Error(explain(t, plan, outcome, v))
			if *shrink {
				break
			}
		}
	}
	t.Log(sum)
}

func unexpected(o Outcome) (Violation, bool) {
	i := slices.IndexFunc(o.Violations, func(v Violation) bool { return v.Known == *find })
	if i < 0 {
		return Violation{}, false
	}
	return o.Violations[i], true
}

// explain cuts a plan down, and returns it with the part of its log that concerns the violation.
func explain(t *testing.T, plan Plan, outcome Outcome, v Violation) string {
	if !*shrink {
		return fmt.Sprintf("seed %d: %v", plan.Seed, v)
	}
	faults := len(plan.Faults)
	plan = Shrink(plan, func(smaller Plan) bool {
		o := Run(t, smaller)
		i := slices.IndexFunc(o.Violations, func(w Violation) bool { return w.Invariant == v.Invariant && w.Known == v.Known })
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
	known                     map[string][]uint64 // seeds that met each
}

func (s *summary) add(seed uint64, o Outcome) {
	s.seeds++
	s.fleetFaults += o.FleetFaults
	s.playerFaults += o.PlayerFaults
	s.simulated += o.Simulated
	s.recovery = max(s.recovery, o.Recovery)
	for _, known := range knownFailures {
		if slices.ContainsFunc(o.Violations, func(v Violation) bool { return v.Known == known.name }) {
			s.known[known.name] = append(s.known[known.name], seed)
		}
	}
}

func (s summary) String() string {
	took := time.Since(s.began)
	text := fmt.Sprintf("%d seeds, %d faults in the fleet and %d at players; the longest recovery took %v\n",
		s.seeds, s.fleetFaults, s.playerFaults, s.recovery.Round(time.Millisecond))
	for _, known := range knownFailures {
		met := s.known[known.name]
		text += fmt.Sprintf("%d seeds met %s, first %v\n", len(met), known.name, met[:min(len(met), 8)])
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

func TestEachKnownFailureStillShows(t *testing.T) {
	for _, known := range knownFailures {
		outcome := Run(t, readPlan(t, filepath.Join("testdata", "known", known.name+".plan")))
		if !slices.ContainsFunc(outcome.Violations, func(v Violation) bool { return v.Known == known.name }) {
			t.Errorf("%s no longer shows, but %v. If it is mended, take it off the list in known.go.", known.name, outcome.Violations)
		}
	}
}

func TestWhatWasMendedStaysMended(t *testing.T) {
	paths, _ := filepath.Glob("testdata/mended/*.plan")
	for _, path := range paths {
		for _, v := range Run(t, readPlan(t, path)).Violations {
			t.Errorf("%s: %v", path, v)
		}
	}
}
