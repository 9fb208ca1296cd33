package explore

import "slices"

// Shrink removes faults from a plan for as long as it still fails, in halves and then
// in ever smaller parts. No single fault can be taken from the plan that it returns.
func Shrink(plan Plan, fails func(Plan) bool) Plan {
	for size := (len(plan.Faults) + 1) / 2; size > 0; {
		removed := false
		// Later faults go first: they cannot have caused what came before them.
		for end := len(plan.Faults); end > 0; end -= size {
			smaller := plan
			smaller.Faults = slices.Delete(slices.Clone(plan.Faults), max(end-size, 0), end)
			if fails(smaller) {
				plan, removed = smaller, true
			}
		}
		if size > 1 || !removed {
			size /= 2
		}
	}
	return plan
}
