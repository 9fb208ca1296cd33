package geom

import "math"

// Arc returns the shorter turn from one angle to another, from -π to π.
func Arc(from, to float64) float64 { return math.Remainder(to-from, 2*math.Pi) }

// SinCos returns the sine and cosine of an angle, rounded first to one of the
// 65,536 directions of a 16-bit angle field. They are within 1e-6 of the truth.
//
// It uses only arithmetic that IEEE 754 defines to the bit, so every processor
// and every browser get the same result, which [math.Sincos] does not promise.
func SinCos(angle float64) (sin, cos float64) {
	n := int(math.Floor(float64(angle*(32768/math.Pi)) + 0.5))
	return sine(n), sine(n + 16384)
}

// sine returns the sine of n/65536 of a turn, by its Taylor series.
func sine(n int) float64 {
	n = (n+16384)&65535 - 16384
	if n > 16384 {
		n = 32768 - n
	}
	x := float64(n) * (math.Pi / 32768)
	sum := 1.0
	for k := 10.0; k > 0; k -= 2 {
		sum = 1 - x*x*sum/(k*(k+1))
	}
	return x * sum
}
