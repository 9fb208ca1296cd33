package shooter

import (
	"encoding/json"
	"fmt"
	"math"
	"sync"

	"github.com/roomtide/roomtide/roomd/game/geom"
)

// level is the map, which web/level.ts reads from the same file. It never
// changes, so all rooms share one.
type level struct {
	// halfX and halfY bound where a body can be, either side of the origin.
	halfX, halfY float64
	solids       []geom.Ramp
	pads         []geom.Vec
	// portal is the middle of the eastern portal's sill. The other is opposite.
	portal                    geom.Vec
	portalWidth, portalHeight float64
	spawns                    []spawn

	// cells lists, for each square of the floor, the solids that a body which
	// starts a step there can touch.
	cells   [][]*geom.Ramp
	columns int
}

type spawn struct {
	at  geom.Vec
	yaw float64
}

const (
	cellSize = 2.0
	// cellReach is more than a body's radius plus its longest step.
	cellReach = 1.5
)

var temple = sync.OnceValue(func() *level {
	type solid struct {
		Box   [6]float64
		Slope [2]float64
	}
	var file struct {
		Half           [2]float64
		Middle, Solids []solid
		Pads           [][3]float64
		Spawns         [][4]float64
		Portal         struct {
			At            [3]float64
			Width, Height float64
		}
	}
	readData("web/map.json", &file)

	l := &level{
		halfX: file.Half[0], halfY: file.Half[1],
		portal: vec(file.Portal.At[:]), portalWidth: file.Portal.Width, portalHeight: file.Portal.Height,
	}
	// The file holds the middle and one half. The other half is that one, turned round.
	for i, s := range append(file.Middle, file.Solids...) {
		lo, hi := vec(s.Box[:3]), vec(s.Box[3:])
		l.solids = append(l.solids, geom.Ramp{Box: geom.Box{Min: lo, Max: hi}, SlopeX: s.Slope[0], SlopeY: s.Slope[1]})
		if i >= len(file.Middle) {
			lo, hi = geom.Vec{X: -hi.X, Y: -hi.Y, Z: lo.Z}, geom.Vec{X: -lo.X, Y: -lo.Y, Z: hi.Z}
			l.solids = append(l.solids, geom.Ramp{Box: geom.Box{Min: lo, Max: hi}, SlopeX: -s.Slope[0], SlopeY: -s.Slope[1]})
		}
	}
	for _, p := range file.Pads {
		l.pads = append(l.pads, vec(p[:]), opposite(vec(p[:])))
	}
	for _, s := range file.Spawns {
		yaw := s[3] * math.Pi / 180
		l.spawns = append(l.spawns, spawn{vec(s[:]), yaw}, spawn{opposite(vec(s[:])), yaw + math.Pi})
	}
	l.index()
	return l
})

// readData decodes an embedded file. It can fail only in a broken build.
func readData(name string, into any) {
	data, err := web.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		panic(fmt.Errorf("shooter: read %s: %w", name, err))
	}
}

func vec(v []float64) geom.Vec     { return geom.Vec{X: v[0], Y: v[1], Z: v[2]} }
func opposite(v geom.Vec) geom.Vec { return geom.Vec{X: -v.X, Y: -v.Y, Z: v.Z} }

func (l *level) index() {
	l.columns = int(2*l.halfX/cellSize) + 1
	l.cells = make([][]*geom.Ramp, l.columns*(int(2*l.halfY/cellSize)+1))
	for c := range l.cells {
		x, y := (float64(c%l.columns)+0.5)*cellSize-l.halfX, (float64(c/l.columns)+0.5)*cellSize-l.halfY
		for i := range l.solids {
			if covers(&l.solids[i], x, y, cellSize/2+cellReach) {
				l.cells[c] = append(l.cells[c], &l.solids[i])
			}
		}
	}
}

// around returns the solids near a point, in the file's order.
func (l *level) around(x, y float64) []*geom.Ramp {
	x, y = clamp(x, l.halfX)+l.halfX, clamp(y, l.halfY)+l.halfY
	return l.cells[int(y/cellSize)*l.columns+int(x/cellSize)]
}

// covers reports whether s overlaps, seen from above, the square that reaches r from (x, y).
func covers(s *geom.Ramp, x, y, r float64) bool {
	return x > s.Min.X-r && x < s.Max.X+r && y > s.Min.Y-r && y < s.Max.Y+r
}

// clip shortens a ray to the first solid in its way.
func (l *level) clip(ray geom.Ray) geom.Ray {
	for i := range l.solids {
		if t, hit := l.solids[i].Cast(ray); hit {
			ray.Len = t
		}
	}
	return ray
}

// blocker returns a solid that lies between a and b, or nil.
func (l *level) blocker(a, b geom.Vec) *geom.Ramp {
	ray, span := geom.Between(a, b), boxOf(a)
	grow(&span, b)
	for i := range l.solids {
		s := &l.solids[i]
		if s.Min.X > span.Max.X || s.Max.X < span.Min.X || s.Min.Y > span.Max.Y || s.Max.Y < span.Min.Y ||
			s.Min.Z > span.Max.Z || s.Max.Z < span.Min.Z {
			continue
		}
		if _, hit := s.Cast(ray); hit {
			return s
		}
	}
	return nil
}

func boxOf(p geom.Vec) geom.Box { return geom.Box{Min: p, Max: p} }

func grow(b *geom.Box, p geom.Vec) {
	b.Min = geom.Vec{X: min(b.Min.X, p.X), Y: min(b.Min.Y, p.Y), Z: min(b.Min.Z, p.Z)}
	b.Max = geom.Vec{X: max(b.Max.X, p.X), Y: max(b.Max.Y, p.Y), Z: max(b.Max.Z, p.Z)}
}

// clamp keeps v within limit of zero.
func clamp(v, limit float64) float64 { return min(max(v, -limit), limit) }
