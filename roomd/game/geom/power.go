package geom

import "math"

// The logarithm of 2 in two parts. The first is short, so its multiples are exact.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

// Exp is [math.Exp] with the same bits on every processor and in a page. Its
// relative error is under 2e-16.
//
//go:noinline
func Exp(x float64) float64 { return exponential(x, 0) }

// exponential returns e to the power high+low, where low is far the smaller.
func exponential(high, low float64) float64 {
	switch {
	case math.IsNaN(high):
		return high
	case high > 710:
		return math.Inf(1)
	case high < -746:
		return 0
	}
	twos := math.Floor(mulAdd(high, 1/math.Ln2, 0.5))
	x, xLow := exactSum(mulAdd(-twos, ln2High, high), mulAdd(-twos, ln2Low, low))
	// The Taylor series. Its first two terms are summed exactly, so the result is rounded only once.
	sum := 1.0
	for n := 14.0; n > 2; n-- {
		sum = 1 + x*sum/n
	}
	head, headLow := exactSum(1, x)
	return math.Ldexp(head+mulAdd(x*x*sum, 0.5, mulAdd(xLow, head, headLow)), int(twos))
}

// Pow is [math.Pow] with the same bits on every processor and in a page. Its
// relative error is under 3e-16 for results from 1e-9 to 1e9, and 4e-15 beyond.
//
//go:noinline
func Pow(x, y float64) float64 {
	switch {
	case y == 0 || x == 1 || x == -1 && math.IsInf(y, 0):
		return 1
	case math.IsNaN(x) || math.IsNaN(y) || x < 0 && !math.IsInf(x, 0) && y != math.Floor(y):
		return math.NaN()
	}
	size, power := math.Abs(x), 0.0
	switch {
	case size == 1 || y == 1:
		power = size
	case size == 0 || math.IsInf(size, 0) || math.Abs(y) > 0x1p64:
		if (size > 1) == (y > 0) {
			power = math.Inf(1)
		}
	case y == 0.5:
		power = math.Sqrt(size)
	default:
		log, logLow := logarithm(size)
		high, low := exactProduct(y, log)
		power = exponential(high, mulAdd(y, logLow, low))
	}
	if math.Signbit(x) && math.Abs(y) < 0x1p53 && math.Abs(math.Mod(y, 2)) == 1 {
		return -power
	}
	return power
}

// logarithm returns the natural logarithm of a positive number, as the sum of two parts.
func logarithm(x float64) (high, low float64) {
	m, twos := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, twos = float64(2*m), twos-1
	}
	// With s = (m-1)/(m+1), the logarithm of m is 2(s + s³/3 + s⁵/5 + …).
	below, belowLow := exactSum(m, 1)
	s := (m - 1) / below
	back, backLow := exactProduct(s, below)
	sLow := mulAdd(-s, belowLow, m-1-back-backLow) / below
	square, sum := float64(s*s), 0.0
	for n := 25.0; n > 1; n -= 2 {
		sum = mulAdd(square, sum, 1/n)
	}
	high, low = exactSum(float64(float64(twos)*ln2High), s+s)
	rest := mulAdd(s*square, sum, mulAdd(sLow, square, sLow))
	return exactSum(high, mulAdd(2, rest, mulAdd(float64(twos), ln2Low, low)))
}

// exactSum returns a+b, and what rounding took from it.
func exactSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// exactProduct returns a*b, and what rounding took from it.
func exactProduct(a, b float64) (product, lost float64) {
	product = float64(a * b)
	aHigh, aLow := halves(a)
	bHigh, bLow := halves(b)
	return product, mulAdd(aLow, bLow, mulAdd(aLow, bHigh, mulAdd(aHigh, bLow, mulAdd(aHigh, bHigh, -product))))
}

// halves splits x into two numbers of 26 bits, whose products are exact.
func halves(x float64) (high, low float64) {
	shifted := float64(x * (1<<27 + 1))
	high = shifted - (shifted - x)
	return high, x - high
}
