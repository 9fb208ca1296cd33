package shooter

import (
	"math"
	"slices"
	"sync"

	"github.com/roomtide/roomtide/roomd/game/geom"
)

// routes tells a bot the way from anywhere to each spawn point. It is found by
// trying the movement rule between the squares of a one-metre grid, so it needs
// nothing from the map's author, and knows about jumps, drops, pads and portals.
type routes struct {
	level *level
	spots []geom.Vec
	// squares lists the spots of each square: one for each floor above it.
	squares [][]int
	// next is the hop to take, by goal and spot. It is nil at the goal, and where no way leads there.
	next [][]*hop
}

// hop is a way from one spot to another: run at aim, after a jump if it says so.
type hop struct {
	from, to int
	aim      geom.Vec
	jump     bool
	cost     float64
}

var templeRoutes = sync.OnceValue(func() *routes { return findRoutes(temple()) })

func findRoutes(l *level) *routes {
	rt := &routes{level: l, squares: make([][]int, int(4*l.halfX*l.halfY))}
	for y := 0.5 - l.halfY; y < l.halfY; y++ {
		for x := 0.5 - l.halfX; x < l.halfX; x++ {
			near := l.around(x, y)
			for _, s := range near {
				m := motion{X: x, Y: y, Z: top(s, x, y)}
				walled := slices.ContainsFunc(near, func(s *geom.Ramp) bool { return m.blocked(s, x, y) })
				if covers(s, x, y, 0) && !walled && !l.crossPortal(&m) {
					rt.squares[rt.square(m.feet())] = append(rt.squares[rt.square(m.feet())], len(rt.spots))
					rt.spots = append(rt.spots, m.feet())
				}
			}
		}
	}
	into := make([][]*hop, len(rt.spots))
	for from := range rt.spots {
		for _, h := range rt.hopsFrom(from) {
			into[h.to] = append(into[h.to], h)
		}
	}
	for _, s := range l.spawns {
		rt.next = append(rt.next, waysTo(rt.spotAt(s.at), into))
	}
	return rt
}

func (rt *routes) square(p geom.Vec) int {
	return int(p.Y+rt.level.halfY)*int(2*rt.level.halfX) + int(p.X+rt.level.halfX)
}

// spotAt returns the spot that a body stands on, or -1.
func (rt *routes) spotAt(feet geom.Vec) int {
	if math.Abs(feet.X) < rt.level.halfX && math.Abs(feet.Y) < rt.level.halfY {
		for _, i := range rt.squares[rt.square(feet)] {
			if math.Abs(rt.spots[i].Z-feet.Z) < stepHeight {
				return i
			}
		}
	}
	return -1
}

func (rt *routes) hopsFrom(from int) []*hop {
	at, reach := rt.spots[from], 1.0
	if rt.level.onPad(at) {
		reach = 4
	}
	var hops []*hop
	failed := 0
	for dy := -reach; dy <= reach; dy++ {
		for dx := -reach; dx <= reach; dx++ {
			h := &hop{from: from, aim: at.Add(geom.Vec{X: dx, Y: dy})}
			if dx == 0 && dy == 0 {
				continue
			}
			if !rt.try(h) {
				failed++
				if h.jump = true; !rt.try(h) {
					continue
				}
			}
			hops = append(hops, h)
		}
	}
	// People keep a little away from walls.
	for _, h := range hops {
		h.cost += float64(min(failed, 2))
	}
	return hops
}

// try runs a hop, and fills in where it ends and what it costs, in ticks.
func (rt *routes) try(h *hop) bool {
	start := rt.spots[h.from]
	m := motion{X: start.X, Y: start.Y, Z: start.Z, Grounded: true}
	for tick := range 2 * tickRate {
		to := h.aim.Sub(m.feet())
		in := input{Yaw: math.Atan2(to.Y, to.X), Forward: min(math.Hypot(to.X, to.Y)*2, 1), Jump: h.jump && tick == 0}
		crossed := rt.level.move(&m, in, 1.0/tickRate)
		if crossed || m.Grounded && math.Hypot(h.aim.X-m.X, h.aim.Y-m.Y) < 0.12 {
			h.to = rt.spotAt(m.feet())
			h.cost = max(h.aim.Sub(start).Len()*tickRate/runSpeed, float64(tick-4))
			return h.to >= 0 && h.to != h.from
		}
		if m.Grounded && tick > 10 {
			break
		}
	}
	return false
}

// waysTo returns each spot's first hop on its cheapest way to the goal.
func waysTo(goal int, into [][]*hop) []*hop {
	next, cost := make([]*hop, len(into)), make([]float64, len(into))
	for queue := []int{goal}; len(queue) > 0; queue = queue[1:] {
		for _, h := range into[queue[0]] {
			if c := cost[h.to] + h.cost; h.from != goal && (next[h.from] == nil || c < cost[h.from]) {
				next[h.from], cost[h.from] = h, c
				queue = append(queue, h.from)
			}
		}
	}
	return next
}

// nearestGoal returns the goal that is closest to p.
func (rt *routes) nearestGoal(p geom.Vec) int {
	best := 0
	for i, s := range rt.level.spawns {
		if s.at.Sub(p).Len() < rt.level.spawns[best].at.Sub(p).Len() {
			best = i
		}
	}
	return best
}

// padSpot returns a spot on the pad that has just thrown a body, or -1. The
// throw begins at the pad's rim, which may be over a square that is not on it.
func (rt *routes) padSpot(feet geom.Vec) int {
	for _, p := range rt.level.pads {
		if p.Sub(feet).Len() < 2*padRadius {
			return rt.spotAt(p)
		}
	}
	return -1
}
