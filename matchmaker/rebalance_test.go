package matchmaker

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/store"
)

func TestWhoMovesRoomsToWhom(t *testing.T) {
	worker := func(id string, rooms int, load float64, changes ...func(*store.Worker)) store.Worker {
		w := store.Worker{ID: id, Alive: true, Slots: 1000, Rooms: rooms, Measured: rooms, Load: load, Cores: 1, Limit: 0.8, Age: time.Hour}
		for _, change := range changes {
			change(&w)
		}
		return w
	}
	young := func(w *store.Worker) { w.Age = 5 * time.Second }
	busy, hot := worker("a", 20, 0.6), worker("a", 20, 1.5)
	for name, c := range map[string]struct {
		workers []store.Worker
		want    string
	}{
		"by load":            {[]store.Worker{busy, worker("b", 30, 0.2)}, "a>b 1 0.24"},
		"by count":           {[]store.Worker{worker("a", 200, 0.1), worker("b", 100, 0.1)}, "a>b 5 0.03"},
		"nearly even":        {[]store.Worker{busy, worker("b", 18, 0.52)}, ""},
		"up to the limit":    {[]store.Worker{hot, worker("b", 5, 0.7)}, "a>b 1 0.10"},
		"all are hot":        {[]store.Worker{hot, worker("b", 5, 0.9)}, ""},
		"one room":           {[]store.Worker{worker("c", 1, 1), busy, worker("b", 0, 0)}, "a>b 1 0.36"},
		"passed over":        {[]store.Worker{worker("futile", 2, 2), busy, worker("b", 0, 0)}, "a>b 1 0.36"},
		"young":              {[]store.Worker{busy, worker("b", 0, 0, young)}, ""},
		"young and needed":   {[]store.Worker{hot, worker("b", 0, 0, young)}, "a>b 1 0.90"},
		"lately starved":     {[]store.Worker{busy, worker("b", 0, 0, func(w *store.Worker) { w.Starved = true })}, ""},
		"still measuring":    {[]store.Worker{busy, worker("b", 2, 0, func(w *store.Worker) { w.Measured = 1 })}, ""},
		"no slot":            {[]store.Worker{busy, worker("b", 2, 0, func(w *store.Worker) { w.Slots = 2 })}, ""},
		"another release":    {[]store.Worker{hot, worker("b", 0, 0, func(w *store.Worker) { w.Release = "v2" })}, ""},
		"another region":     {[]store.Worker{hot, worker("b", 0, 0, func(w *store.Worker) { w.Region = "eu" })}, ""},
		"no report":          {[]store.Worker{hot, worker("b", 0, 0, func(w *store.Worker) { w.Cores = 0 })}, ""},
		"during a rollout":   {[]store.Worker{busy, worker("b", 0, 0), worker("c", 9, 0, func(w *store.Worker) { w.Draining = true })}, ""},
		"each has a partner": {[]store.Worker{hot, worker("b", 0, 0), worker("c", 9, 0.7), worker("d", 9, 0.3)}, "a>b 1 0.90, c>d 1 0.24"},
	} {
		var got []string
		for _, o := range planMoves(c.workers, map[string]time.Duration{"futile": 0}) {
			got = append(got, fmt.Sprintf("%s>%s %d %.2f", o.from, o.To, o.Rooms, o.Cores))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
