package matchmaker

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/config"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

var rules = config.Matchmaker{RatingWindow: 100, RatingGrowth: 25, FillWait: 500 * time.Millisecond}

func waiting(id string, players, rating int, seconds float64) store.Waiting {
	return store.Waiting{ID: id, Players: players, Rating: rating, Waited: time.Duration(seconds * float64(time.Second))}
}

func TestPlans(t *testing.T) {
	duel, squads := store.Spec{Seats: 2, MinPlayers: 2}, store.Spec{Seats: 4, Teams: 2, MinPlayers: 2}
	fresh, seated := waiting("a", 1, 0, 0), waiting("b", 1, 0, 0)
	fresh.Fresh, seated.SeatedIn = true, "x,r"
	type tickets = []store.Waiting
	for name, c := range map[string]struct {
		spec      store.Spec
		tickets   tickets
		vacancies []store.Vacancy
		want      string
	}{
		"a full match starts at once":         {duel, tickets{waiting("a", 1, 0, 0), waiting("b", 1, 100, 0)}, nil, "new a0 b0"},
		"ratings too far apart wait":          {duel, tickets{waiting("a", 1, 0, 3), waiting("b", 1, 200, 3)}, nil, ""},
		"a long wait reaches a newcomer":      {duel, tickets{waiting("a", 1, 0, 40), waiting("b", 1, 1000, 0)}, nil, "new a0 b0"},
		"the longest wait gets its nearest":   {duel, tickets{waiting("a", 1, 50, 2), waiting("b", 1, 0, 1), waiting("c", 1, 60, 0)}, nil, "new a0 c0"},
		"a short match waits a moment":        {squads, tickets{waiting("a", 1, 0, 0.2), waiting("b", 1, 1, 0)}, nil, ""},
		"and then starts":                     {squads, tickets{waiting("a", 1, 0, 0.6), waiting("b", 1, 1, 0)}, nil, "new a2 b1"},
		"a party needs an opponent":           {squads, tickets{waiting("a", 2, 0, 9)}, nil, ""},
		"singles make room for a party":       {squads, tickets{waiting("a", 1, 0, 0.2), waiting("b", 1, 1, 0), waiting("c", 2, 2, 0)}, nil, "new a2 b2 c1"},
		"the best and the worst share a team": {squads, tickets{waiting("a", 1, 10, 0), waiting("b", 1, 20, 0), waiting("c", 1, 30, 0), waiting("d", 1, 40, 0)}, nil, "new a1 b2 c2 d1"},
		"the nearest match that fits is filled": {squads, tickets{waiting("a", 2, 0, 0)}, []store.Vacancy{
			{Room: "tight", Taken: []int{1, 1}}, {Room: "near", Rating: -20, Taken: []int{2, 0}}, {Room: "far", Rating: 50, Taken: []int{0, 1}},
		}, "near a2"},
		"not beyond the window":          {squads, tickets{waiting("a", 1, 0, 0)}, []store.Vacancy{{Room: "r", Rating: 101, Taken: []int{1, 0}}}, ""},
		"nor unasked, nor with own room": {squads, tickets{fresh, seated}, []store.Vacancy{{Room: "r", Taken: []int{1, 0}}}, ""},
	} {
		var words []string
		for _, g := range plan(&store.Queue{Spec: c.spec, Tickets: c.tickets, Vacancies: c.vacancies}, rules) {
			if words = append(words, g.Room); g.Room == "" {
				words[len(words)-1] = "new"
			}
			for _, a := range slices.SortedFunc(slices.Values(g.Tickets), func(a, b store.Assignment) int { return strings.Compare(a.ID, b.ID) }) {
				words = append(words, fmt.Sprint(a.ID, a.Team))
			}
		}
		if got := strings.Join(words, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRandomQueuesNeverOverfillOrDoubleBook(t *testing.T) {
	matched := 0
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		q := &store.Queue{Spec: store.Spec{Seats: 4 + random.IntN(9), Teams: []int{0, 2, 3, 4}[random.IntN(4)], MinPlayers: 1 + random.IntN(4)}}
		for i := range random.IntN(60) {
			q.Tickets = append(q.Tickets, waiting(fmt.Sprint(i), 1+random.IntN(q.Spec.TeamSize()), random.IntN(1500), 10*random.Float64()))
		}
		rooms, used := map[string][]int{}, map[string]bool{}
		for i := range random.IntN(4) {
			v := store.Vacancy{Room: fmt.Sprint("room", i), Rating: random.IntN(1500), Taken: make([]int, max(q.Spec.Teams, 1))}
			v.Taken[0] = 1
			q.Vacancies, rooms[v.Room] = append(q.Vacancies, v), slices.Clone(v.Taken)
		}
		for _, g := range plan(q, rules) {
			taken, low, high, longest := rooms[g.Room], 1500, 0, 0.0
			if taken == nil {
				taken = make([]int, max(q.Spec.Teams, 1))
			}
			for _, a := range g.Tickets {
				if used[a.ID] {
					t.Fatalf("seed %d: ticket %s is in two groups", seed, a.ID)
				}
				used[a.ID], matched = true, matched+1
				taken[max(a.Team, 1)-1] += a.Players
				low, high, longest = min(low, a.Rating), max(high, a.Rating), max(longest, a.Waited.Seconds())
			}
			if sum(taken) > q.Spec.Seats || slices.Max(taken) > q.Spec.TeamSize() || float64(high-low) > 100+25*longest ||
				g.Room == "" && (sum(taken) < q.Spec.MinPlayers || slices.Min(taken) == 0) {
				t.Fatalf("seed %d: %+v fills the teams to %v in %+v", seed, g, taken, q.Spec)
			}
		}
	}
	if matched < 5000 {
		t.Fatalf("only %d tickets were matched", matched)
	}
}

func TestAPlanDoesNotDependOnTheOrderOfItsQueue(t *testing.T) {
	q := &store.Queue{Spec: store.Spec{Seats: 4, Teams: 2, MinPlayers: 2}}
	for i := range 30 {
		q.Tickets = append(q.Tickets, waiting(fmt.Sprint(i), 1, 0, 1))
	}
	for i := range 5 {
		q.Vacancies = append(q.Vacancies, store.Vacancy{Room: fmt.Sprint("room", i), Taken: []int{1, 1}})
	}
	want := fmt.Sprint(plan(q, rules))
	slices.Reverse(q.Tickets)
	slices.Reverse(q.Vacancies)
	if got := fmt.Sprint(plan(q, rules)); got != want {
		t.Fatalf("reversed, the queue gives\n%s\nand not\n%s", got, want)
	}
}
