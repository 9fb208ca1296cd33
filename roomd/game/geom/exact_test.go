package geom

import (
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"testing"
)

var special = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, 2, -2, 3, -3, 2.5, -2.5, 1e300, -1e300, 1 << 53, -(1<<53 - 1),
	0x1p-1000, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(),
}

func TestSpecialCasesAreThoseOfPackageMath(t *testing.T) {
	check := func(name string, got, want float64, args ...float64) {
		same := math.Float64bits(got) == math.Float64bits(want) || math.IsNaN(got) && math.IsNaN(want)
		if ordinary := want != 0 && !math.IsInf(want, 0); !same && !(ordinary && math.Abs(got/want-1) < 1e-13) {
			t.Errorf("%s%v = %v, want %v", name, args, got, want)
		}
	}
	for _, x := range special {
		if !(math.Abs(x) > 1e15) || math.IsInf(x, 0) {
			check("Sin", Sin(x), math.Sin(x), x)
			check("Cos", Cos(x), math.Cos(x), x)
		} else if sin, cos := Sin(x), Cos(x); math.Abs(sin*sin+cos*cos-1) > 1e-15 {
			t.Errorf("Sin and Cos of %v are %v and %v, which is no direction", x, sin, cos)
		}
		check("Exp", Exp(x), math.Exp(x), x)
		for _, y := range special {
			if want := math.Atan2(x, y); math.Signbit(want) == math.Signbit(x) { // math loses the sign of a quotient that underflows
				check("Atan2", Atan2(x, y), want, x, y)
			}
			check("Pow", Pow(x, y), math.Pow(x, y), x, y)
			check("Hypot", Hypot(x, y), math.Hypot(x, y), x, y)
		}
	}
}

func TestWholePowersAreExact(t *testing.T) {
	for x := 2.0; x <= 100; x++ {
		for y, want := 1.0, x; want < 1e12; y, want = y+1, want*x {
			if got := Pow(x, y); got != want {
				t.Errorf("Pow(%v, %v) = %v", x, y, got)
			}
		}
	}
}

// spread returns a number of either sign whose size is from 1e-3 to most, evenly by its logarithm.
func spread(r *rand.Rand, most float64) float64 {
	return math.Copysign(1e-3*math.Pow(most/1e-3, r.Float64()), r.Float64()-0.5)
}

// The bounds here include package math's own error.
func TestResultsAreCloseToPackageMath(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		angle, x, y, power := spread(r, 1e15), spread(r, 1e3), spread(r, 1e3), spread(r, 3)
		for name, miss := range map[string]float64{
			"Sin": Sin(angle) - math.Sin(angle), "Cos": Cos(angle) - math.Cos(angle),
			"Atan2": Atan2(y, x)/math.Atan2(y, x) - 1, "Hypot": Hypot(x, y)/math.Hypot(x, y) - 1,
			"Exp": Exp(x/2)/math.Exp(x/2) - 1, "Pow": Pow(math.Abs(x), power)/math.Pow(math.Abs(x), power) - 1,
		} {
			if !(math.Abs(miss) < 2e-15) {
				t.Fatalf("%s is %g from package math, with angle=%v x=%v y=%v power=%v", name, miss, angle, x, y, power)
			}
		}
	}
}

func wide(x float64) *big.Float { return new(big.Float).SetPrec(256).SetFloat64(x) }

// spiral returns the real and imaginary parts of e to the power re + i*im, in 256 bits.
func spiral(re, im *big.Float) (x, y *big.Float) {
	times := func(a, b, c, d *big.Float) (x, y *big.Float) {
		x, y = wide(0).Mul(a, c), wide(0).Mul(a, d)
		return x.Sub(x, wide(0).Mul(b, d)), y.Add(y, wide(0).Mul(b, c))
	}
	const halvings = 70
	re, im = wide(0).SetMantExp(re, -halvings), wide(0).SetMantExp(im, -halvings)
	x, y = wide(1), wide(0)
	for n := 10.0; n > 0; n-- {
		x, y = times(x, y, re, im)
		x.Quo(x, wide(n)).Add(x, wide(1))
		y.Quo(y, wide(n))
	}
	for range halvings {
		x, y = times(x, y, x, y)
	}
	return x, y
}

func TestErrorsAreWithinTheStatedBounds(t *testing.T) {
	check := func(name string, got, want, unit *big.Float, bound float64, args ...float64) {
		if miss, _ := wide(0).Quo(wide(0).Sub(got, want), unit).Float64(); math.Abs(miss) >= bound {
			t.Errorf("%s%v is out by %g", name, args, miss)
		}
	}
	exp := func(x *big.Float) *big.Float { x, _ = spiral(x, wide(0)); return x }
	r := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		angle, x, y := spread(r, 1e15), spread(r, 700), spread(r, 700)
		cos, sin := spiral(wide(0), wide(angle))
		check("Sin", wide(Sin(angle)), sin, wide(1), 4e-16, angle)
		check("Cos", wide(Cos(angle)), cos, wide(1), 4e-16, angle)
		want := exp(wide(x))
		check("Exp", wide(Exp(x)), want, want, 2e-16, x)
		length := wide(0).Sqrt(wide(0).Add(wide(0).Mul(wide(x), wide(x)), wide(0).Mul(wide(y), wide(y))))
		check("Hypot", wide(Hypot(x, y)), length, length, 3e-16, x, y)

		// The cross product of two directions is the angle between them.
		angle = Atan2(y, x)
		cos, sin = spiral(wide(0), wide(angle))
		check("Atan2", sin.Mul(sin, wide(x)), cos.Mul(cos, wide(y)), length.Mul(length, wide(angle)), 7e-16, y, x)

		// One step of Newton's method doubles the digits of a logarithm.
		base := math.Abs(x)
		log, power, bound := wide(math.Log(base)), y/math.Log(base), 4e-15
		log.Add(log, wide(0).Quo(wide(base), exp(log))).Sub(log, wide(1))
		if math.Abs(y) < math.Log(1e9) {
			bound = 3e-16
		}
		want = exp(log.Mul(log, wide(power)))
		check("Pow", wide(Pow(base, power)), want, want, bound, base, power)
	}
}

// The compiler for arm64 fuses wherever the language lets it.
func TestTheCompilerFusesNothingInTheExactFunctions(t *testing.T) {
	build := exec.Command("go", "build", "-gcflags=-S", ".")
	build.Env = append(os.Environ(), "GOARCH=arm64")
	listing, err := build.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, listing)
	}
	fusedIn := func(files string) [][]byte {
		return regexp.MustCompile(`(`+files+`)\.go:\d+\)\s+FN?M(ADD|SUB)`).FindAll(listing, -1)
	}
	if len(fusedIn("vec")) == 0 {
		t.Error("the listing shows no fusion even in Vec.Dot")
	}
	if found := fusedIn("trig|power|angle"); len(found) > 0 {
		t.Errorf("fused: %s", found)
	}
}
