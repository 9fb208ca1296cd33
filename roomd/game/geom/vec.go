// Package geom has the three-dimensional vectors and ray casts that hit tests
// and lines of sight need. Z is up. Nothing here allocates.
//
// [Sin], [Cos], [Atan2], [Exp], [Pow] and [Hypot] give the same bits on every
// processor and in every browser, which those of package math do not. A predicted
// rule may call anything here but [Direction] and [Vec.Angles].
package geom

import "math"

// Vec is a point or a direction.
type Vec struct{ X, Y, Z float64 }

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v - w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Scale returns v times s. No processor fuses it with a sum that follows.
func (v Vec) Scale(s float64) Vec { return Vec{float64(v.X * s), float64(v.Y * s), float64(v.Z * s)} }

// Dot returns the dot product of v and w.
func (v Vec) Dot(w Vec) float64 { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }

// Len returns the length of v.
func (v Vec) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Direction returns the unit vector that is turned by yaw from +X towards +Y,
// and raised by pitch. Angles are in radians.
func Direction(yaw, pitch float64) Vec {
	sinYaw, cosYaw := math.Sincos(yaw)
	sinPitch, cosPitch := math.Sincos(pitch)
	return Vec{cosYaw * cosPitch, sinYaw * cosPitch, sinPitch}
}

// Angles is the inverse of [Direction], for a vector of any length.
func (v Vec) Angles() (yaw, pitch float64) {
	return math.Atan2(v.Y, v.X), math.Atan2(v.Z, math.Hypot(v.X, v.Y))
}
