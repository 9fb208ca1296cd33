package sea

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
)

var botNames = [maxMotes]string{
	"Krill", "Salp", "Nauplius", "Medusa", "Diatom", "Copepod", "Polyp", "Limpet", "Sprat", "Cowrie", "Elver", "Whelk",
	"Goby", "Tetra", "Anchovy", "Cockle", "Blenny", "Wrasse", "Smelt", "Prawn", "Urchin", "Minnow", "Squirt", "Dab",
}

// skill is how well a bot plays. Bots have a player's thrust, and no more.
type skill struct {
	// wobble is the most, in radians, by which it misjudges a course.
	wobble float64
	// patience is the ticks for which it holds one.
	patience int
	// effort is the least of its thrust that it uses.
	effort float64
	// roaming is the share of legs on which it takes a way of its own, and so lays a new lane.
	roaming float64
}

var skills = map[string]skill{
	"easy":   {wobble: 0.55, patience: 14, effort: 0.6, roaming: 0.4},
	"normal": {wobble: 0.3, patience: 8, effort: 0.85, roaming: 0.17},
	"hard":   {wobble: 0.05, patience: 4, effort: 1, roaming: 0.04},
}

// mind is what a bot remembers.
type mind struct {
	Thrust game.Vec
	Wait   int
	// Zeal, from 0 to 1, is how much of its spare thrust it uses.
	Zeal float64
	// Goal is where it is bound, by way of Via until it has been there.
	Goal, Via game.Vec
}

func newMind(r *game.Room) mind { return mind{Zeal: r.Rand().Float64()} }

// steer returns a bot's thrust for this tick.
func (w *race) steer(r *game.Room, m *mote) game.Vec {
	if !w.Playing {
		return game.Vec{}
	}
	if m.Mind.Wait--; m.Mind.Wait <= 0 {
		s := skills[r.Choice("bots")]
		course := w.bestCourse(m, w.waypoint(r, m, s)) + s.wobble*(2*r.Rand().Float64()-1)
		way := plus(polar(course, 1), w.elbowRoom(m))
		m.Mind.Thrust = polar(math.Atan2(way.Y, way.X), s.effort+(1-s.effort)*m.Mind.Zeal)
		m.Mind.Wait = s.patience/2 + r.Rand().IntN(s.patience)
	}
	return m.Mind.Thrust
}

// waypoint is where a bot heads now: its goal, or a point well to one side of the way there.
func (w *race) waypoint(r *game.Room, m *mote, s skill) game.Vec {
	mind := &m.Mind
	if goal := w.goal(m); goal != mind.Goal {
		mind.Goal, mind.Via = goal, goal
		if way := minus(goal, m.at()); r.Rand().Float64() < s.roaming {
			aside := times(game.Vec{X: -way.Y, Y: way.X}, float64(2*r.Rand().IntN(2)-1)*(0.3+0.25*r.Rand().Float64()))
			mind.Via = w.water.within(plus(plus(m.at(), times(way, 0.5)), aside), 2*cellSize)
		}
	}
	toGoal := length(minus(mind.Goal, m.at()))
	if length(minus(mind.Via, m.at())) < 3*cellSize || toGoal < length(minus(mind.Goal, mind.Via)) {
		mind.Via = mind.Goal
	}
	return mind.Via
}

// elbowRoom is a nudge away from the neighbours, so that bots swim as a shoal and not as a heap.
func (w *race) elbowRoom(m *mote) (nudge game.Vec) {
	const space = 6 * radius
	for _, other := range w.motes.Near(m.X, m.Y, space) {
		away := minus(m.at(), other.at())
		if distance := length(away); distance > 0 {
			nudge = plus(nudge, times(away, (1-distance/space)/distance))
		}
	}
	return limited(nudge, 0.4)
}

// bestCourse tries courses to either side of a goal, and returns the one that
// promises to arrive first, given the lanes on it and on the way in from its end.
func (w *race) bestCourse(m *mote, goal game.Vec) (best float64) {
	way := minus(goal, m.at())
	direct, distance := math.Atan2(way.Y, way.X), length(way)
	soonest := math.Inf(1)
	for _, turn := range [...]float64{0, -0.3, 0.3, -0.6, 0.6, -0.9, 0.9} {
		corner := plus(m.at(), polar(direct+turn, distance*0.45))
		first, speed := w.crossing(m.at(), corner, max(dot(m.Vel, polar(direct+turn, 1)), 0))
		second, _ := w.crossing(corner, goal, speed)
		if first+second < soonest {
			best, soonest = direct+turn, first+second
		}
		if distance < 2*gateReach {
			break
		}
	}
	return best
}

// crossing guesses how long a straight stretch takes, and the speed at its end.
func (w *race) crossing(from, to game.Vec, speed float64) (seconds, finalSpeed float64) {
	const probes, alone = 4, 47.0
	step := times(minus(to, from), 1.0/probes)
	stride := max(length(step), 1)
	for i := range probes {
		lane := dot(w.water.at(plus(from, times(step, float64(i)+0.5))), step) / stride
		speed = max(speed-swimDrag*stride/2, alone+lane*0.8, alone/2)
		seconds += stride / speed
	}
	return seconds, speed
}
