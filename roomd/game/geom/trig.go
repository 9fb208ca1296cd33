package geom

import "math"

// The functions here and in power.go use only operations that IEEE 754 defines to
// the bit. A compiler may fuse a product with a sum, so each product passes through
// float64(), which forbids that. They are not inlined, or a caller's product could be fused.

// mulAdd returns a*b + c, rounded twice.
func mulAdd(a, b, c float64) float64 { return float64(a*b) + c }

// Sin is [math.Sin] with the same bits on every processor and in a page. It is
// within 4e-16 of the truth while |x| is at most 1e15.
//
//go:noinline
func Sin(x float64) float64 {
	if x == 0 {
		return x
	}
	return shiftedSine(x, 0)
}

// Cos is [math.Cos] with the same bits on every processor and in a page. It is
// within 4e-16 of the truth while |x| is at most 1e15.
//
//go:noinline
func Cos(x float64) float64 { return shiftedSine(x, 1) }

// A quarter turn in three parts. The first two are short, so their multiples are exact.
const (
	quarterHigh = 0x1.921fb544p0
	quarterMid  = 0x1.0b4611a6p-34
	quarterLow  = math.Pi/2 - quarterHigh - quarterMid
	// turnHigh is the float64 nearest to a whole turn.
	turnHigh = 0x1.921fb54442d18p2
)

// shiftedSine returns the sine of x plus a number of quarter turns.
func shiftedSine(x float64, quarters int) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return math.NaN()
	}
	excess := 0.0
	if math.Abs(x) > 1<<20 {
		// Mod is exact, but the turns that it takes away are each a little short.
		rest := math.Mod(x, turnHigh)
		x, excess = rest, math.Mod((x-rest)*(2*math.Pi/turnHigh-1), turnHigh)
	}
	k := math.Floor(mulAdd(x-excess, 2/math.Pi, 0.5))
	x = mulAdd(-k, quarterLow, mulAdd(-k, quarterMid, mulAdd(-k, quarterHigh, x)-excess))
	quarters += int(k)

	// The Taylor series of the sine for an even quarter, and of the cosine for an odd one.
	square, sum := float64(x*x), 1.0
	for n := float64(18 - quarters&1); n > 2; n -= 2 {
		sum = 1 - square*sum/mulAdd(n, n, n)
	}
	if quarters&1 == 0 {
		sum = x - x*square*sum/6
	} else {
		sum = mulAdd(square*sum, -0.5, 1)
	}
	if quarters&2 != 0 {
		return -sum
	}
	return sum
}

// Atan2 is [math.Atan2] with the same bits on every processor and in a page. Its
// relative error is under 7e-16.
//
//go:noinline
func Atan2(y, x float64) float64 {
	if math.IsNaN(x) || math.IsNaN(y) {
		return math.NaN()
	}
	run, rise, angle := math.Abs(x), math.Abs(y), 0.0
	switch {
	case rise == 0:
	case rise == run:
		angle = math.Pi / 4
	case rise < run:
		angle = arctangent(rise / run)
	default:
		angle = math.Pi/2 - arctangent(run/rise)
	}
	if math.Signbit(x) {
		angle = math.Pi - angle
	}
	return math.Copysign(angle, y)
}

// arctangent takes a slope from 0 to 1, and sums the Taylor series around the nearer end.
func arctangent(slope float64) float64 {
	base := 0.0
	if slope > 0.5 {
		base, slope = math.Pi/4, (slope-1)/(slope+1)
	}
	square, sum := float64(slope*slope), 0.0
	for n := 53.0; n > 1; n -= 2 {
		sum = mulAdd(-square, sum, 1/n)
	}
	return base + mulAdd(-slope*square, sum, slope)
}

// Hypot is [math.Hypot] with the same bits on every processor and in a page. Its
// relative error is under 3e-16.
//
//go:noinline
func Hypot(x, y float64) float64 {
	if math.IsInf(x, 0) || math.IsInf(y, 0) {
		return math.Inf(1)
	}
	// Scaling by a power of two is exact, and keeps the squares in range.
	scale := 1.0
	if longer := max(math.Abs(x), math.Abs(y)); longer > 0x1p500 {
		scale = 0x1p600
	} else if longer < 0x1p-400 {
		scale = 0x1p-700
	}
	x, y = x/scale, y/scale
	return math.Sqrt(mulAdd(x, x, float64(y*y))) * scale
}
