package codec

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// The limits of a field.
const (
	// maxRealBits keeps the predictor's arithmetic within JavaScript's 32-bit integers.
	maxRealBits    = 24
	maxStringBytes = 1024
	maxEnumNames   = 256
	maxTrailPoints = 1 << 16
)

// Check returns what would keep f, which is no struct or list, from being a field of a table's row.
func (f Field) Check() error { return cmp.Or(names{}.claim(f.Name), f.compile(place{row: true})) }

// compile checks f, which has its place in a record, and works out its scale. It leaves a compiled field as it is.
func (f *Field) compile(p place) error {
	switch {
	case f.Owner && !p.row:
		return errors.New("only a field of a table's row can be owner-only")
	case f.Kind == KindTrail && (f.Owner || !p.row || p.depth > 0):
		return errors.New("a trail must be a public field of a table's row")
	case f.Kind.IsNested():
		return compileNested(f, p)
	case f.Fields != nil || f.Elem != nil:
		return fmt.Errorf("a field of kind %.64q has nothing within it", f.Kind)
	}
	f.words = 1
	if err := f.compileScale(); err != nil {
		return err
	}
	f.Bits = max(bits.Len32(f.top), 1)
	return f.compileCoding(p)
}

func (f *Field) compileScale() error {
	switch f.Kind {
	case KindLinear:
		return f.scaleLinear()
	case KindTrail:
		if f.Cap < 2 || f.Cap > maxTrailPoints {
			return fmt.Errorf("cap must be from 2 to %d points", maxTrailPoints)
		}
		f.words, f.Float32 = 0, true
		return f.scaleLinear()
	case KindAngle:
		return f.scaleAngle()
	case KindVector:
		return f.scaleVector()
	case KindInt:
		if f.Min != math.Trunc(f.Min) || f.Max != math.Trunc(f.Max) || !(f.Min < f.Max) ||
			f.Min < math.MinInt32 || f.Max > math.MaxUint32 || f.Max-f.Min > math.MaxUint32 {
			return errors.New("min and max must be whole numbers of 32 bits, with min below max")
		}
		f.scaleWhole(f.Min, f.Max)
	case KindInt64:
		return scaleInt64(f)
	case KindBool:
		f.scaleWhole(0, 1)
	case KindEnum:
		if len(f.Names) < 1 || len(f.Names) > maxEnumNames {
			return fmt.Errorf("an enum has from 1 to %d names", maxEnumNames)
		}
		seen := names{}
		for _, name := range f.Names {
			if seen[name] {
				return fmt.Errorf("the name %.64q comes twice", name)
			}
			seen[name] = true
		}
		f.scaleWhole(0, float64(len(f.Names)-1))
	case KindID:
		f.scaleWhole(0, math.MaxUint32)
	case KindString:
		if f.Cap < 1 || f.Cap > maxStringBytes {
			return fmt.Errorf("cap must be from 1 to %d bytes", maxStringBytes)
		}
		f.top, f.words = uint32(f.Cap), 1+(f.Cap+3)/4 // the length, then four bytes a word
	default:
		return fmt.Errorf("unknown kind %.64q", f.Kind)
	}
	return nil
}

func (f *Field) scaleWhole(low, high float64) {
	f.Min, f.Max, f.Step, f.Float32 = low, high, 1, false
	f.low, f.top = int64(low), uint32(high-low)
}

func (f *Field) scaleLinear() error {
	if err := f.chooseStep(f.Min); err != nil {
		return err
	}
	const slack = 1e-4 // of a step: 0.3/0.1 falls just short of 3
	low, high := math.Ceil(f.Min/f.Step-slack), math.Floor(f.Max/f.Step+slack)
	if err := f.setSteps(low, high); err != nil {
		return err
	}
	f.Min, f.Max = float64(f.low)*f.Step, float64(f.low+int64(f.top))*f.Step
	return nil
}

func (f *Field) scaleAngle() error {
	f.Bits = cmp.Or(f.Bits, 16)
	if f.Bits < 2 || f.Bits > maxRealBits-1 {
		return fmt.Errorf("bits must be from 2 to %d", maxRealBits-1)
	}
	half := float64(int(1) << (f.Bits - 1))
	f.Step = math.Pi / half
	f.Min, f.Max = -math.Pi, (half-1)*f.Step
	return f.setSteps(-half, half-1)
}

func (f *Field) scaleVector() error {
	f.Dims = cmp.Or(f.Dims, 2)
	if f.Dims != 2 && f.Dims != 3 {
		return errors.New("a vector has 2 or 3 dimensions")
	}
	if f.Min != 0 || !(f.Max > 0) {
		return errors.New("a vector takes a max above zero, which is its greatest length, and no min")
	}
	if err := f.chooseStep(-f.Max); err != nil {
		return err
	}
	f.words = f.Dims
	reach := math.Floor(f.Max/f.Step + 0.5)
	return f.setSteps(-reach, reach)
}

// chooseStep derives Step from Bits, unless it was given.
func (f *Field) chooseStep(low float64) error {
	if !(low < f.Max) || low < -1e30 || f.Max > 1e30 {
		return errors.New("min must be below max, and both within ±1e30")
	}
	if f.Step == 0 {
		if f.Bits < 2 || f.Bits > maxRealBits {
			return fmt.Errorf("it needs a step, or bits from 2 to %d", maxRealBits)
		}
		steps := int(1)<<f.Bits - 1
		if low < 0 && f.Max > 0 {
			steps-- // so that a symmetric range holds zero and both ends
		}
		f.Step = (f.Max - low) / float64(steps)
	}
	if !(f.Step >= 1e-30 && f.Step <= 1e30) {
		return errors.New("step must be from 1e-30 to 1e30")
	}
	return nil
}

func (f *Field) setSteps(low, high float64) error {
	far := max(-low, high)
	switch {
	case low >= high:
		return fmt.Errorf("step %v is too coarse for the range", f.Step)
	case high-low >= 1<<maxRealBits || far >= 1<<31:
		return fmt.Errorf("step %v is too fine: the range needs over %d bits", f.Step, maxRealBits)
	case f.Float32 && far >= 1<<23:
		return fmt.Errorf("step %v is too fine for a float32 over this range", f.Step)
	}
	f.low, f.top = int64(low), uint32(high-low)
	return nil
}

func (f *Field) compileCoding(p place) error {
	usual := CodingChange
	switch {
	case p.message || f.Kind == KindTrail:
		f.Coding = ""
		return nil
	case p.list:
	case f.Kind == KindInt || f.Kind == KindInt64:
		usual = CodingDelta
	case f.Kind == KindLinear || f.Kind == KindAngle || f.Kind == KindVector:
		usual = CodingMoving
		if p.still {
			usual = CodingDelta
		}
	}
	f.Coding = cmp.Or(f.Coding, usual)
	switch {
	case f.Coding != CodingMoving && f.Coding != CodingDelta && f.Coding != CodingChange:
		return fmt.Errorf("unknown coding %.64q", f.Coding)
	case usual == CodingChange && f.Coding != CodingChange:
		return fmt.Errorf("a field of kind %s can only be sent on change", f.Kind)
	case f.Coding == CodingMoving && f.Bits > maxRealBits:
		return fmt.Errorf("a moving field has at most %d bits", maxRealBits)
	}
	return nil
}
