package shooter

import (
	"math"
	"sync"

	"github.com/roomtide/roomtide/roomd/game/geom"
)

// A pose fits in the sphere of poseRadius around the point poseMiddle above the feet.
const (
	poseMiddle = 1.05
	poseRadius = 1.2
	maxPitch   = 1.5
)

// joint is a point of a body that stands at the origin and faces along X.
type joint struct {
	At [3]float64
	// Aim is the share of the pitch by which it turns about the skeleton's pivot.
	Aim float64
	// Swing and Lift are how far a stride carries it forward and up.
	Swing, Lift float64
}

type part struct {
	from, to joint
	radius   float64
	head     bool
}

// skeleton is the capsules of a body. web/pose.ts draws them from the same file.
type skeleton struct {
	pivot float64
	parts []part
}

var figure = sync.OnceValue(func() *skeleton {
	var file struct {
		Pivot  float64
		Joints map[string]joint
		Parts  []struct {
			From, To, Look string
			Radius         float64
		}
	}
	readData("web/body.json", &file)
	s := &skeleton{pivot: file.Pivot}
	for _, p := range file.Parts {
		s.parts = append(s.parts, part{file.Joints[p.From], file.Joints[p.To], p.Radius, p.Look == "head"})
	}
	return s
})

// pose appends b's capsules, in the order of the skeleton's parts.
func (s *skeleton) pose(dst []geom.Capsule, b *body) []geom.Capsule {
	sinYaw, cosYaw := math.Sincos(b.Yaw)
	swing, pitch := math.Sin(b.Stride), limitPitch(b.Pitch)
	place := func(j *joint) geom.Vec {
		x, y, z := j.At[0]+j.Swing*swing, j.At[1], j.At[2]+j.Lift*swing*swing
		if j.Aim != 0 {
			sin, cos := math.Sincos(pitch * j.Aim)
			x, z = x*cos-(z-s.pivot)*sin, s.pivot+x*sin+(z-s.pivot)*cos
		}
		return geom.Vec{X: b.X + x*cosYaw - y*sinYaw, Y: b.Y + x*sinYaw + y*cosYaw, Z: b.Z + z}
	}
	for i := range s.parts {
		p := &s.parts[i]
		dst = append(dst, geom.Capsule{A: place(&p.from), B: place(&p.to), Radius: p.radius})
	}
	return dst
}

// limitPitch takes any angle to the nearest pitch that a neck allows.
func limitPitch(pitch float64) float64 { return clamp(geom.Arc(0, pitch), maxPitch) }

// walk moves the legs on by a sixteenth of their cycle, unless they are where
// they should stay: together at rest, or apart in the air. A steady step is the
// cheapest thing to send.
func (b *body) walk(in input) {
	const step = math.Pi / 8
	phase := int(math.Round(b.Stride / step))
	moving := b.VelX*b.VelX+b.VelY*b.VelY > 1
	switch {
	case !b.Grounded && phase&7 == 4, b.Grounded && !moving && phase&7 == 0:
	case in.Forward < 0:
		phase--
	default:
		phase++
	}
	b.Stride = float64(phase&15) * step
}
