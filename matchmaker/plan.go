package matchmaker

import (
	"cmp"
	"slices"
	"strings"

	"github.com/roomtide/roomtide/internal/fleet/config"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

// maxMisses is how many tickets or rooms that do not fit a search looks past. It keeps
// the cost of one ticket the same in a queue of any length.
const maxMisses = 32

// candidate is a ticket in a list by rating, from which it is unlinked once it has a group.
type candidate struct {
	store.Waiting
	window       int // how far apart in rating its match may be
	below, above *candidate
	grouped      bool
}

func (c *candidate) unlink() {
	c.grouped = true
	if c.below != nil {
		c.below.above = c.above
	}
	if c.above != nil {
		c.above.below = c.below
	}
}

// plan groups a queue's tickets, starting with those that have waited longest. Free seats in
// running matches are filled before new matches are made. Ties are broken by id.
func plan(q *store.Queue, rules config.Matchmaker) []store.Group {
	candidates := make([]*candidate, len(q.Tickets))
	for i, t := range q.Tickets {
		candidates[i] = &candidate{Waiting: t, window: rules.RatingWindow + int(float64(rules.RatingGrowth)*t.Waited.Seconds())}
	}
	slices.SortFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.Rating, b.Rating), cmp.Compare(b.Waited, a.Waited), strings.Compare(a.ID, b.ID))
	})
	for i := 1; i < len(candidates); i++ {
		candidates[i].below = candidates[i-1]
		candidates[i-1].above = candidates[i]
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(b.Waited, a.Waited) })

	groups := backfill(q, candidates)
	match := lineup{spec: q.Spec, taken: make([]int, max(q.Spec.Teams, 1))}
	for _, first := range candidates {
		if first.grouped {
			continue
		}
		match.gather(first)
		if sum(match.taken) == q.Spec.Seats || first.Waited >= rules.FillWait && match.playable() {
			groups = append(groups, match.group())
		}
	}
	return groups
}

// backfill puts each ticket in the running match that is nearest in rating and has seats for it.
func backfill(q *store.Queue, byWait []*candidate) (groups []store.Group) {
	rooms := slices.SortedFunc(slices.Values(q.Vacancies), func(a, b store.Vacancy) int {
		return cmp.Or(cmp.Compare(a.Rating, b.Rating), strings.Compare(a.Room, b.Room))
	})
	for _, c := range byWait {
		above, _ := slices.BinarySearchFunc(rooms, c.Rating, func(v store.Vacancy, rating int) int { return cmp.Compare(v.Rating, rating) })
		below := above - 1
		for tries := 0; !c.Fresh && tries < min(maxMisses, len(rooms)); tries++ {
			i := above
			if above == len(rooms) || below >= 0 && c.Rating-rooms[below].Rating < rooms[above].Rating-c.Rating {
				i = below
				below--
			} else {
				above++
			}
			room := &rooms[i]
			if max(room.Rating-c.Rating, c.Rating-room.Rating) > c.window {
				break
			}
			team, fits := smallestTeam(q.Spec, room.Taken, c.Players)
			if !fits || strings.Contains(c.SeatedIn, room.Room) {
				continue
			}
			room.Taken = slices.Clone(room.Taken)
			room.Taken[team] += c.Players
			groups = append(groups, store.Group{Room: room.Room, Tickets: []store.Assignment{assign(q.Spec, c, team)}})
			if sum(room.Taken) >= q.Spec.Seats {
				rooms = slices.Delete(rooms, i, i+1)
			}
			break
		}
	}
	return groups
}

// smallestTeam returns the index of the team with the fewest players, and whether a party fits on it.
func smallestTeam(spec store.Spec, taken []int, players int) (team int, fits bool) {
	team = slices.Index(taken, slices.Min(taken))
	return team, taken[team]+players <= spec.TeamSize() && players <= largestParty(spec, taken)
}

// largestParty is the size of the largest party that leaves a seat for each other team that is empty.
func largestParty(spec store.Spec, taken []int) int {
	empty := 0
	for _, n := range taken {
		empty += 1 - min(n, 1)
	}
	return spec.Seats - sum(taken) - max(empty-1, 0)
}

// assign takes a ticket out of the list, and puts it on the team with that index.
func assign(spec store.Spec, c *candidate, team int) store.Assignment {
	c.unlink()
	return store.Assignment{Waiting: c.Waiting, Team: min(team+1, spec.Teams)}
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// lineup is a new match while its tickets are chosen. Its slices are reused from one match to the next.
type lineup struct {
	spec  store.Spec
	picks []pick
	taken []int // players, by team
}

type pick struct {
	*candidate
	team int
}

// gather picks the tickets nearest to the first in rating that fit. No two of them are
// further apart than the first's window, so a ticket that waits long enough meets any newcomer.
func (l *lineup) gather(first *candidate) {
	l.picks = l.picks[:0]
	clear(l.taken)
	low, high := first.Rating, first.Rating
	below, above := first.below, first.above
	for next, misses := first, 0; misses < maxMisses; {
		if l.add(next) {
			low = min(low, next.Rating)
			high = max(high, next.Rating)
		} else {
			misses++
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
			next = below
			below = below.below
		default:
			next = above
			above = above.above
		}
	}
}

// add puts a ticket on the smallest team. If it does not fit there, balancing the teams anew may make room.
func (l *lineup) add(c *candidate) bool {
	team, fits := smallestTeam(l.spec, l.taken, c.Players)
	if !fits {
		return c.Players <= largestParty(l.spec, l.taken) && l.balance(append(l.picks, pick{candidate: c}))
	}
	l.picks = append(l.picks, pick{c, team})
	l.taken[team] += c.Players
	return true
}

// balance makes even teams of the picks. The largest and strongest parties go first, each to the team
// with the fewest players and then the lowest ratings. It changes nothing if they do not fit that way.
func (l *lineup) balance(picks []pick) bool {
	picks = slices.SortedStableFunc(slices.Values(picks), func(a, b pick) int {
		return cmp.Or(cmp.Compare(b.Players, a.Players), cmp.Compare(b.Rating, a.Rating))
	})
	taken, strength := make([]int, len(l.taken)), make([]int, len(l.taken))
	for i, p := range picks {
		best := 0
		for team := range taken {
			if cmp.Or(cmp.Compare(taken[team], taken[best]), cmp.Compare(strength[team], strength[best])) < 0 {
				best = team
			}
		}
		picks[i].team = best
		taken[best] += p.Players
		strength[best] += p.Players * p.Rating
		if taken[best] > l.spec.TeamSize() {
			return false
		}
	}
	l.picks = picks
	l.taken = taken
	return true
}

// playable reports whether there are enough players, and somebody on every team.
func (l *lineup) playable() bool { return sum(l.taken) >= l.spec.MinPlayers && slices.Min(l.taken) > 0 }

func (l *lineup) group() (g store.Group) {
	l.balance(l.picks)
	for _, p := range l.picks {
		g.Tickets = append(g.Tickets, assign(l.spec, p.candidate, p.team))
		g.Rating += p.Players * p.Rating
	}
	g.Rating /= sum(l.taken)
	return g
}
