package explore

import (
	"slices"
	"strings"
	"testing"
)

func TestAPlanIsReadAsItWasWritten(t *testing.T) {
	for seed := range uint64(50) {
		text := RandomPlan(seed).String()
		saved := "# a comment\r\n\r\n" + strings.ReplaceAll(text, "\n", " \r\n")
		if read, err := ParsePlan(saved); err != nil || read.String() != text {
			t.Fatalf("seed %d: %v\n%v", seed, err, read)
		}
	}
}

func TestABadLineOfAPlanIsQuoted(t *testing.T) {
	for _, line := range []string{"seed x", "soon kill roomd-1", "1s", "1s explode", "1s partition redis", "1s kill roomd-1 long", "1s bus-down 1s 2s"} {
		if _, err := ParsePlan(line); err == nil || !strings.Contains(err.Error(), line) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestShrinkingKeepsOnlyTheFaultsThatMatter(t *testing.T) {
	for seed := range uint64(20) {
		plan := randomPlan(seed, faultPhase)
		needed, last := Plan{Seed: seed, Sharded: plan.Sharded, EmptyAfter: plan.EmptyAfter}, len(plan.Faults)-1
		for _, i := range slices.Compact([]int{last / 9, last / 2, last}) {
			needed.Faults = append(needed.Faults, plan.Faults[i])
		}
		shrunk := Shrink(plan, func(p Plan) bool {
			return !slices.ContainsFunc(needed.Faults, func(f Fault) bool { return !strings.Contains(p.String(), "\n"+f.String()+"\n") })
		})
		if shrunk.String() != needed.String() {
			t.Errorf("got\n%v\nwant\n%v", shrunk, needed)
		}
	}
}
