package explore

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The size of the fleet, and how long faults go on starting.
const (
	gateways, workers, matchmakers = 2, 3, 2
	players                        = 7
	faultPhase                     = 20 * time.Second
	// In a long plan, faults go on until trials, seats held for a party and memories of departures have run out.
	longPhase = 3 * faultPhase
)

// Plan is all that decides a run. Its text is a line "seed N", perhaps lines "sharded", "lasting",
// "empty-after 1s" and "trace TEXT", and then a line for each fault; lines that start with # are comments.
type Plan struct {
	Seed uint64
	// Sharded makes Redis a Cluster.
	Sharded bool
	// Lasting plays with rooms that sleep: see lasting.go.
	Lasting bool
	// EmptyAfter is the matchmakers' flag, or zero for the usual.
	EmptyAfter time.Duration
	// Trace adds to the log each of Redis's writes that contains one of these. It changes nothing else.
	Trace  []string
	Faults []Fault
}

// Fault is something that happens to the fleet or to a player. Its text is the
// fields in order, such as "1.25s partition roomd-2 redis 3s".
type Fault struct {
	At   time.Duration
	Kind string
	// Targets are like gateway-1, player-4, nats, redis, owner-of-4 for the worker of player-4's room,
	// or first-owner-of-4 for the worker of the room that it joined first.
	Targets []string
	// For is how long it lasts, or how far a clock or Redis goes.
	For time.Duration
}

func (f Fault) String() string {
	words := slices.Concat([]string{f.At.String(), f.Kind}, f.Targets)
	if f.For != 0 {
		words = append(words, f.For.String())
	}
	return strings.Join(words, " ")
}

func (p Plan) String() string {
	text := fmt.Sprintln("seed", p.Seed)
	if p.Sharded {
		text += "sharded\n"
	}
	if p.Lasting {
		text += "lasting\n"
	}
	if p.EmptyAfter != 0 {
		text += fmt.Sprintln("empty-after", p.EmptyAfter)
	}
	for _, traced := range p.Trace {
		text += fmt.Sprintln("trace", traced)
	}
	for _, f := range p.Faults {
		text += fmt.Sprintln(f)
	}
	return text
}

// ParsePlan reads what Plan.String writes.
func ParsePlan(text string) (p Plan, err error) {
	for line := range strings.Lines(text) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || strings.HasPrefix(words[0], "#"):
		case words[0] == "seed" && len(words) == 2:
			p.Seed, err = strconv.ParseUint(words[1], 10, 64)
		case words[0] == "sharded" && len(words) == 1:
			p.Sharded = true
		case words[0] == "lasting" && len(words) == 1:
			p.Lasting = true
		case words[0] == "empty-after" && len(words) == 2:
			p.EmptyAfter, err = time.ParseDuration(words[1])
		case words[0] == "trace" && len(words) == 2:
			p.Trace = append(p.Trace, words[1])
		default:
			var f Fault
			f, err = parseFault(words)
			p.Faults = append(p.Faults, f)
		}
		if err != nil {
			return p, fmt.Errorf("%q: %w", strings.TrimSpace(line), err)
		}
	}
	return p, nil
}

func parseFault(words []string) (f Fault, err error) {
	if f.At, err = time.ParseDuration(words[0]); err != nil {
		return f, err
	}
	if len(words) < 2 || kindNamed(words[1]) == nil {
		return f, fmt.Errorf("the second word must be a kind of fault from faults.go")
	}
	f.Kind, words = words[1], words[2:]
	targets := len(kindNamed(f.Kind).targets)
	if len(words) < targets || len(words) > targets+1 {
		return f, fmt.Errorf("%s takes %d targets, and then at most a duration", f.Kind, targets)
	}
	if f.Targets = words[:targets]; len(words) > targets {
		f.For, err = time.ParseDuration(words[targets])
	}
	return f, err
}

var (
	longOutages = []string{"freeze", "isolate", "partition", "kill", "bus-down", "redis-down", "vanish"}
	deeds       = []string{"leave", "end", "travel"}
)

// RandomPlan makes the plan of a seed. Each seed uses only some kinds of fault, at its
// own density. A run with every kind would excuse nearly any loss, and would seldom
// be healthy for long enough to reach the rarer states.
func RandomPlan(seed uint64) Plan {
	if seed%7 < 2 {
		return randomPlan(seed, faultPhase)
	}
	return randomPlan(seed, longPhase)
}

func randomPlan(seed uint64, phase time.Duration) Plan {
	r := rand.New(rand.NewPCG(seed, 0))
	var chosen []*kind
	share := 0.1 + 0.4*r.Float64()
	for len(chosen) < 2 {
		for i := range kinds {
			if k := &kinds[i]; !k.onArchive && !k.byOperator && (r.Float64() < share || k.byPlayer && r.IntN(3) == 0) {
				chosen = append(chosen, k)
			}
		}
	}
	longest := []time.Duration{time.Second, 4 * time.Second, 4 * time.Second, 15 * time.Second}[r.IntN(4)]
	p, focus := Plan{Seed: seed, Sharded: seed%3 == 0}, 1
	if seed%5 != 0 { // so that rooms also end as empty while the faults last
		p.EmptyAfter = 2 * time.Second
	}
	var at time.Duration
	for range (20 + r.IntN(130)) * int(phase/faultPhase) {
		// Half of the faults follow the last one closely and concern the same player, since that is where races are.
		if r.IntN(2) == 0 {
			at += logUniform(r, time.Millisecond, 500*time.Millisecond)
		} else {
			at, focus = time.Duration(r.Int64N(int64(phase))).Round(time.Millisecond), 1+r.IntN(players)
		}
		p.Faults = append(p.Faults, chosen[r.IntN(len(chosen))].random(r, at, focus, longest))
	}
	p.Faults = append(p.Faults, operatorFaults(seed, phase)...)
	if r.IntN(4) == 0 {
		return p.oneFailureAtATime()
	}
	// One fault in a few seeds outlasts all that the fleet remembers only for a while.
	if r.IntN(12) == 0 {
		at = time.Duration(r.Int64N(int64(phase))).Round(time.Millisecond)
		outage := kindNamed(longOutages[r.IntN(len(longOutages))]).random(r, at, focus, longest)
		outage.For = 150 * time.Second
		p.Faults = append(p.Faults, outage)
		for range 10 { // players go on meanwhile
			deed := kindNamed(deeds[r.IntN(len(deeds))])
			p.Faults = append(p.Faults, deed.random(r, at+logUniform(r, time.Second, outage.For), 1+r.IntN(players), longest))
		}
	}
	if r.IntN(4) == 0 {
		p.Faults = append(p.Faults, unnoticedLosses(r, phase)...)
	}
	return p.sorted()
}

// unnoticedLosses has Redis lose writes while every matchmaker is down, which faults that come singly seldom bring about.
func unnoticedLosses(r *rand.Rand, phase time.Duration) (faults []Fault) {
	const every = 20 * time.Second
	for from := time.Duration(0); from < phase; from += every {
		at := from + time.Duration(r.Int64N(int64(every))).Round(time.Millisecond)
		down := logUniform(r, 10*time.Millisecond, 3*time.Second)
		for i := range matchmakers {
			faults = append(faults, Fault{At: at, Kind: "kill", Targets: []string{fmt.Sprint("matchmaker-", i+1)}, For: down + logUniform(r, time.Millisecond, time.Second)})
		}
		faults = append(faults, kindNamed(losesWrites[r.IntN(len(losesWrites))]).random(r, at+down, 1, 10*time.Second))
	}
	return faults
}

func (p Plan) sorted() Plan {
	slices.SortStableFunc(p.Faults, func(a, b Fault) int { return int(a.At - b.At) })
	return p
}

// oneFailureAtATime keeps what players and the operator do, and of the fleet's faults only those that are far enough apart to excuse no loss.
func (p Plan) oneFailureAtATime() Plan {
	p = p.sorted()
	var free time.Duration
	p.Faults = slices.DeleteFunc(p.Faults, func(f Fault) bool {
		if k := kindNamed(f.Kind); k.byPlayer || k.byOperator {
			return false
		}
		tooSoon := f.At < free
		if !tooSoon {
			free = applied{f}.end() + together + time.Second
		}
		return tooSoon
	})
	return p
}

func (k *kind) random(r *rand.Rand, at time.Duration, focus int, longest time.Duration) Fault {
	f := Fault{At: at, Kind: k.name}
	for _, choices := range k.targets {
		f.Targets = append(f.Targets, randomTarget(r, choices[r.IntN(len(choices))], focus))
	}
	switch k.duration {
	case lasting:
		f.For = logUniform(r, longest/50, longest)
	case eitherWay:
		f.For = logUniform(r, 100*time.Millisecond, 30*time.Second) * time.Duration(1-2*r.IntN(2))
	}
	return f
}

func randomTarget(r *rand.Rand, class string, focus int) string {
	if class == "player" || class == "owner-of" {
		return fmt.Sprint(class, "-", focus)
	}
	if count := map[string]int{"gateway": gateways, "roomd": workers, "matchmaker": matchmakers}[class]; count > 0 {
		return fmt.Sprint(class, "-", 1+r.IntN(count))
	}
	return class
}

func logUniform(r *rand.Rand, low, high time.Duration) time.Duration {
	return time.Duration(float64(low) * math.Pow(float64(high)/float64(low), r.Float64())).Round(time.Millisecond)
}
