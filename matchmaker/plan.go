package matchmaker

import (
	"cmp"
	"slices"
	"strings"

	"github.com/roomtide/roomtide/internal/fleet/config"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

// reach is how many misfits a ticket looks past, which keeps its cost the same in a queue of any length.
const reach = 32

// entry is a ticket in a list by rating, from which it is unlinked once it has a group.
type entry struct {
	store.Waiting
	window       int
	below, above *entry
	taken        bool
}

func (e *entry) take() {
	if e.taken = true; e.below != nil {
		e.below.above = e.above
	}
	if e.above != nil {
		e.above.below = e.below
	}
}

// plan groups a queue's tickets, those that have waited longest first. Free seats
// in running matches are filled before new matches are made.
func plan(q *store.Queue, rules config.Matchmaker) []store.Group {
	byRating, byWait := make([]entry, len(q.Tickets)), make([]*entry, len(q.Tickets))
	for i, t := range q.Tickets {
		byRating[i] = entry{Waiting: t, window: rules.RatingWindow + int(float64(rules.RatingGrowth)*t.Waited.Seconds())}
	}
	slices.SortFunc(byRating, func(a, b entry) int { return cmp.Or(cmp.Compare(a.Rating, b.Rating), cmp.Compare(b.Waited, a.Waited)) })
	for i := range byRating {
		if byWait[i] = &byRating[i]; i > 0 {
			byRating[i].below, byRating[i-1].above = &byRating[i-1], &byRating[i]
		}
	}
	slices.SortStableFunc(byWait, func(a, b *entry) int { return cmp.Compare(b.Waited, a.Waited) })

	groups := backfill(q, byWait)
	match := lineup{spec: q.Spec, taken: make([]int, max(q.Spec.Teams, 1))}
	for _, first := range byWait {
		if first.taken {
			continue
		}
		match.gather(first)
		if players := sum(match.taken); players == q.Spec.Seats || first.Waited >= rules.FillWait && match.playable() {
			groups = append(groups, match.group())
		}
	}
	return groups
}

func backfill(q *store.Queue, byWait []*entry) (groups []store.Group) {
	rooms := slices.SortedFunc(slices.Values(q.Vacancies), func(a, b store.Vacancy) int { return cmp.Compare(a.Rating, b.Rating) })
	for _, e := range byWait {
		above, _ := slices.BinarySearchFunc(rooms, e.Rating, func(v store.Vacancy, rating int) int { return cmp.Compare(v.Rating, rating) })
		below := above - 1
		for tries := 0; !e.Fresh && tries < min(reach, len(rooms)); tries++ {
			i := above
			if above == len(rooms) || below >= 0 && e.Rating-rooms[below].Rating < rooms[above].Rating-e.Rating {
				i, below = below, below-1
			} else {
				above++
			}
			room := &rooms[i]
			if max(room.Rating-e.Rating, e.Rating-room.Rating) > e.window {
				break
			}
			team, fits := smallest(q.Spec, room.Taken, e.Players)
			if !fits || strings.Contains(e.SeatedIn, room.Room) {
				continue
			}
			room.Taken = slices.Clone(room.Taken)
			room.Taken[team] += e.Players
			groups = append(groups, store.Group{Room: room.Room, Tickets: []store.Assignment{assign(q.Spec, e, team)}})
			if e.take(); sum(room.Taken) >= q.Spec.Seats {
				rooms = slices.Delete(rooms, i, i+1)
			}
			break
		}
	}
	return groups
}

// smallest returns the index of the team with the fewest players, and whether a party fits on it.
func smallest(spec store.Spec, taken []int, players int) (team int, fits bool) {
	team = slices.Index(taken, slices.Min(taken))
	return team, taken[team]+players <= spec.TeamSize() && players <= spare(spec, taken)
}

// spare is the size of the largest party that leaves a seat for each other team that is empty.
func spare(spec store.Spec, taken []int) int {
	empty := 0
	for _, n := range taken {
		empty += 1 - min(n, 1)
	}
	return spec.Seats - sum(taken) - max(empty-1, 0)
}

func assign(spec store.Spec, e *entry, team int) store.Assignment {
	return store.Assignment{Waiting: e.Waiting, Team: min(team+1, spec.Teams)}
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// lineup is a match in the making. Its slices are reused from one to the next.
type lineup struct {
	spec    store.Spec
	entries []*entry
	teams   []int // of each entry
	taken   []int // players, by team
}

// gather takes the tickets nearest to the first in rating that fit. No two of them
// are further apart than the first's window, so a long wait reaches any newcomer.
func (l *lineup) gather(first *entry) {
	l.entries, l.teams = l.entries[:0], l.teams[:0]
	clear(l.taken)
	low, high, below, above := first.Rating, first.Rating, first.below, first.above
	for next, misfits := first, 0; misfits < reach; {
		if l.add(next) {
			low, high = min(low, next.Rating), max(high, next.Rating)
		} else {
			misfits++
		}
		if below != nil && high-below.Rating > first.window {
			below = nil
		}
		if above != nil && above.Rating-low > first.window {
			above = nil
		}
		switch {
		case below == nil && above == nil, sum(l.taken) == l.spec.Seats:
			return
		case above == nil || below != nil && first.Rating-below.Rating <= above.Rating-first.Rating:
			next, below = below, below.below
		default:
			next, above = above, above.above
		}
	}
}

// add puts a ticket on the smallest team. If it does not fit there, dealing all the tickets anew may make room.
func (l *lineup) add(e *entry) bool {
	if e.Players > spare(l.spec, l.taken) {
		return false
	}
	team, fits := smallest(l.spec, l.taken, e.Players)
	if l.entries, l.teams = append(l.entries, e), append(l.teams, team); fits {
		l.taken[team] += e.Players
	} else if fits = l.deal(); !fits {
		l.entries, l.teams = l.entries[:len(l.entries)-1], l.teams[:len(l.teams)-1]
	}
	return fits
}

// deal evens the teams out: the largest and strongest parties go first, each to the
// team with the fewest players and then the lowest ratings. It changes nothing if they do not fit that way.
func (l *lineup) deal() bool {
	entries := slices.SortedStableFunc(slices.Values(l.entries), func(a, b *entry) int {
		return cmp.Or(cmp.Compare(b.Players, a.Players), cmp.Compare(b.Rating, a.Rating))
	})
	teams, taken, strength := make([]int, len(entries)), make([]int, len(l.taken)), make([]int, len(l.taken))
	for i, e := range entries {
		best := 0
		for team := range taken {
			if cmp.Or(cmp.Compare(taken[team], taken[best]), cmp.Compare(strength[team], strength[best])) < 0 {
				best = team
			}
		}
		teams[i], taken[best], strength[best] = best, taken[best]+e.Players, strength[best]+e.Players*e.Rating
		if taken[best] > l.spec.TeamSize() {
			return false
		}
	}
	l.entries, l.teams, l.taken = entries, teams, taken
	return true
}

// playable reports whether there are enough players, and somebody on every team.
func (l *lineup) playable() bool { return sum(l.taken) >= l.spec.MinPlayers && slices.Min(l.taken) > 0 }

func (l *lineup) group() (g store.Group) {
	l.deal()
	for i, e := range l.entries {
		e.take()
		g.Tickets, g.Rating = append(g.Tickets, assign(l.spec, e, l.teams[i])), g.Rating+e.Players*e.Rating
	}
	g.Rating /= sum(l.taken)
	return g
}
