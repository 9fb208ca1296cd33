package codec

import (
	"errors"
	"math"
)

// A 64-bit integer is two lanes of 32 bits, the high half first, so it is coded as
// any other lanes are.

// MaxExact is the greatest whole number up to which a double holds them all.
const MaxExact = 1 << 53

func scaleInt64(f *Field) error {
	whole, least := f.Min == math.Trunc(f.Min) && f.Max == math.Trunc(f.Max), float64(-MaxExact)
	if f.Unsigned {
		least = 0
	}
	if (f.Min != 0 || f.Max != 0) && !(whole && least <= f.Min && f.Min < f.Max && f.Max <= MaxExact) {
		return errors.New("min and max must be whole numbers of the field's type within ±2^53, with min below max")
	}
	f.Step, f.Float32, f.top, f.words = 0, false, math.MaxUint32, 2
	return nil
}

// SaturateInt64 returns what a KindInt64 field holds after SetInt.
func SaturateInt64(f *Field, n int64) int64 {
	switch {
	case f.Min == f.Max:
		return n
	case f.Unsigned && n < 0:
		return int64(f.Max)
	}
	return min(max(n, int64(f.Min)), int64(f.Max))
}

func setInt64(f *Field, r Record, n int64) {
	n = SaturateInt64(f, n)
	r[f.at], r[f.at+1] = uint32(n>>32), uint32(n)
}

// Number is Field.Float for 64-bit integers too, whose nearest float it returns.
func Number(f *Field, r Record) float64 {
	switch {
	case f.Kind != KindInt64:
		return f.Float(r)
	case f.Unsigned:
		return float64(uint64(f.Int(r)))
	}
	return float64(f.Int(r))
}

// SetNumber is Field.SetFloat for 64-bit integers too.
func SetNumber(f *Field, r Record, x float64) {
	switch k := math.Floor(finite(x) + 0.5); {
	case f.Kind != KindInt64:
		f.SetFloat(r, x)
	case f.Unsigned && k >= 1<<64:
		setInt64(f, r, -1)
	case f.Unsigned:
		setInt64(f, r, int64(uint64(max(k, 0))))
	case k >= 1<<63:
		setInt64(f, r, math.MaxInt64)
	default:
		setInt64(f, r, int64(max(k, math.MinInt64)))
	}
}
