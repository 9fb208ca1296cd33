package geom

import "math"

// Ray is a segment: the points From + t*Dir, for t from 0 to Len. Dir is a
// unit vector. To find the nearest of several shapes, shorten Len after each hit.
type Ray struct {
	From, Dir Vec
	Len       float64
}

// Between returns the ray from a to b.
func Between(a, b Vec) Ray {
	d := b.Sub(a)
	n := d.Len()
	if n == 0 {
		return Ray{From: a, Dir: Vec{X: 1}}
	}
	return Ray{a, d.Scale(1 / n), n}
}

// At returns the point at distance t.
func (r Ray) At(t float64) Vec { return r.From.Add(r.Dir.Scale(t)) }

// Near reports whether the ray comes within radius of p. It is the cheap test
// that skips a body before its parts are built.
func (r Ray) Near(p Vec, radius float64) bool {
	d := p.Sub(r.At(min(max(p.Sub(r.From).Dot(r.Dir), 0), r.Len)))
	return d.Dot(d) <= radius*radius
}

// Box is a solid whose edges follow the axes.
type Box struct{ Min, Max Vec }

// Cast returns the distance at which r enters the box: 0 if it starts inside.
func (b Box) Cast(r Ray) (t float64, hit bool) {
	near, far := b.span(&r)
	return near, near <= far
}

// span returns the part of r that is inside the box, with near > far for none.
func (b *Box) span(r *Ray) (near, far float64) {
	near, far = slab(0, r.Len, b.Min.X-r.From.X, b.Max.X-r.From.X, r.Dir.X)
	if near <= far {
		near, far = slab(near, far, b.Min.Y-r.From.Y, b.Max.Y-r.From.Y, r.Dir.Y)
	}
	if near <= far {
		near, far = slab(near, far, b.Min.Z-r.From.Z, b.Max.Z-r.From.Z, r.Dir.Z)
	}
	return near, far
}

// slab narrows [near, far] to the t for which t*dir lies in [lo, hi].
func slab(near, far, lo, hi, dir float64) (float64, float64) {
	if dir == 0 {
		if lo > 0 || hi < 0 {
			return 1, 0
		}
		return near, far
	}
	lo, hi = lo/dir, hi/dir
	if dir < 0 {
		lo, hi = hi, lo
	}
	if lo > near {
		near = lo
	}
	if hi < far {
		far = hi
	}
	return near, far
}

// Ramp is a box whose top is cut to a slope. The top touches Max.Z at its
// highest, and rises by SlopeX along X and SlopeY along Y. With no slope it is the box.
type Ramp struct {
	Box
	SlopeX, SlopeY float64
}

// Cast returns the distance at which r enters the ramp: 0 if it starts inside.
func (p Ramp) Cast(r Ray) (t float64, hit bool) {
	near, far := p.span(&r)
	if near <= far && (p.SlopeX != 0 || p.SlopeY != 0) {
		peak := p.Max
		if p.SlopeX < 0 {
			peak.X = p.Min.X
		}
		if p.SlopeY < 0 {
			peak.Y = p.Min.Y
		}
		up := Vec{-p.SlopeX, -p.SlopeY, 1}
		near, far = slab(near, far, math.Inf(-1), up.Dot(peak.Sub(r.From)), up.Dot(r.Dir))
	}
	return near, near <= far
}

// Capsule is all that lies within Radius of the segment from A to B. With A
// equal to B it is a sphere.
type Capsule struct {
	A, B   Vec
	Radius float64
}

// Cast returns the distance at which r enters the capsule: 0 if it starts inside.
func (c Capsule) Cast(r Ray) (t float64, hit bool) {
	axis := Between(c.A, c.B)
	if axis.Near(r.From, c.Radius) {
		return 0, true
	}
	t = min(entry(r.From.Sub(c.A), r.Dir, c.Radius), entry(r.From.Sub(c.B), r.Dir, c.Radius))

	// Seen along the axis, the side is a circle. It counts only between the ends.
	from := r.From.Sub(c.A)
	along, speed := from.Dot(axis.Dir), r.Dir.Dot(axis.Dir)
	side := entry(from.Sub(axis.Dir.Scale(along)), r.Dir.Sub(axis.Dir.Scale(speed)), c.Radius)
	if at := along + side*speed; side < t && at >= 0 && at <= axis.Len {
		t = side
	}
	return t, t <= r.Len && !math.IsInf(t, 1)
}

// entry returns the t at which from + t*dir comes within radius of the origin
// from outside, or +Inf.
func entry(from, dir Vec, radius float64) float64 {
	closing, gap := -from.Dot(dir), from.Dot(from)-radius*radius
	root := closing*closing - dir.Dot(dir)*gap
	if closing <= 0 || gap < 0 || root < 0 {
		return math.Inf(1)
	}
	return gap / (closing + math.Sqrt(root))
}
