package geom_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/roomtide/roomtide/roomd/game/geom"
)

func point(rng *rand.Rand, size float64) geom.Vec {
	// Halves make rays that are parallel to a face or an axis common.
	at := func() float64 {
		if rng.IntN(3) == 0 {
			return float64(rng.IntN(3)-1) / 2
		}
		return (rng.Float64()*2 - 1) * size
	}
	return geom.Vec{X: at(), Y: at(), Z: at()}
}

// A shape is given by its cast, and by how far outside it a point is.
type shape func(*rand.Rand) (cast func(geom.Ray) (float64, bool), outside func(geom.Vec) float64)

func outsideBox(b geom.Box, p geom.Vec) float64 {
	return max(b.Min.X-p.X, p.X-b.Max.X, b.Min.Y-p.Y, p.Y-b.Max.Y, b.Min.Z-p.Z, p.Z-b.Max.Z)
}

func box(rng *rand.Rand) geom.Box {
	corner := point(rng, 1)
	return geom.Box{Min: corner, Max: corner.Add(geom.Vec{X: 1 + rng.Float64(), Y: 1, Z: 1.5})}
}

func TestCastsAgreeWithWalkingAlongTheRay(t *testing.T) {
	shapes := map[string]shape{
		"box": func(rng *rand.Rand) (func(geom.Ray) (float64, bool), func(geom.Vec) float64) {
			b := box(rng)
			return b.Cast, func(p geom.Vec) float64 { return outsideBox(b, p) }
		},
		"ramp": func(rng *rand.Rand) (func(geom.Ray) (float64, bool), func(geom.Vec) float64) {
			slope := point(rng, 1)
			r := geom.Ramp{Box: box(rng), SlopeX: slope.X, SlopeY: slope.Y}
			return r.Cast, func(p geom.Vec) float64 {
				top := r.Max.Z + min(r.SlopeX*(p.X-r.Min.X), r.SlopeX*(p.X-r.Max.X)) +
					min(r.SlopeY*(p.Y-r.Min.Y), r.SlopeY*(p.Y-r.Max.Y))
				return max(outsideBox(r.Box, p), p.Z-top)
			}
		},
		"capsule": func(rng *rand.Rand) (func(geom.Ray) (float64, bool), func(geom.Vec) float64) {
			c := geom.Capsule{A: point(rng, 1), B: point(rng, 1), Radius: 0.1 + rng.Float64()}
			if rng.IntN(5) == 0 {
				c.B = c.A
			}
			return c.Cast, func(p geom.Vec) float64 {
				ab := c.B.Sub(c.A)
				along := min(max(p.Sub(c.A).Dot(ab)/max(ab.Dot(ab), 1e-30), 0), 1)
				return p.Sub(c.A.Add(ab.Scale(along))).Len() - c.Radius
			}
		},
	}
	for name, build := range shapes {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			const rays, slack = 5000, 1e-9
			hits := 0
			for range rays {
				cast, outside := build(rng)
				ray := geom.Between(point(rng, 3), point(rng, 3))
				end, hit := cast(ray)
				if !hit {
					end = ray.Len
				} else if hits++; end < 0 || end > ray.Len || outside(ray.At(end)) > slack {
					t.Fatalf("%+v hits at %v, which is not on the shape", ray, end)
				}
				for d := 0.0; d < end; d += 0.01 {
					if outside(ray.At(d)) < -slack {
						t.Fatalf("%+v is inside at %v, but the cast gives %v, %v", ray, d, end, hit)
					}
				}
			}
			if hits < rays/10 || hits > rays*9/10 {
				t.Errorf("%d of %d rays hit: one of the outcomes is hardly tested", hits, rays)
			}
		})
	}
}

func TestAnEndlessRayCanMiss(t *testing.T) {
	ray := geom.Ray{Dir: geom.Vec{X: 1}, Len: math.Inf(1)}
	if _, hit := (geom.Capsule{A: geom.Vec{Y: 2}, B: geom.Vec{Y: 3}, Radius: 1}).Cast(ray); hit {
		t.Error("the ray hits a capsule beside it")
	}
}

func TestSinCosIsCloseInEveryDirection(t *testing.T) {
	for n := -65536; n <= 65536; n++ {
		angle := float64(n) * math.Pi / 32768
		if sin, cos := geom.SinCos(angle); math.Abs(sin-math.Sin(angle)) > 1e-6 || math.Abs(cos-math.Cos(angle)) > 1e-6 {
			t.Fatalf("SinCos(%v) = %v, %v", angle, sin, cos)
		}
	}
}

func TestAnglesUndoDirection(t *testing.T) {
	yaw, pitch := geom.Direction(4, -0.5).Scale(3).Angles()
	if math.Abs(geom.Arc(yaw, 4)) > 1e-12 || math.Abs(pitch+0.5) > 1e-12 {
		t.Errorf("got %v, %v", yaw, pitch)
	}
}

func ExampleCapsule_Cast() {
	wall := geom.Box{Min: geom.Vec{X: 8, Y: -5}, Max: geom.Vec{X: 9, Y: 5, Z: 3}}
	body := geom.Capsule{A: geom.Vec{X: 5, Z: 0.5}, B: geom.Vec{X: 5, Z: 1.5}, Radius: 0.5}

	shot := geom.Ray{From: geom.Vec{Z: 1}, Dir: geom.Direction(0, 0), Len: 100}
	if t, hit := wall.Cast(shot); hit {
		shot.Len = t
	}
	fmt.Println(body.Cast(shot))
	// Output: 4.5 true
}
