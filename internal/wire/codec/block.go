package codec

import "slices"

// A block's update is one bit, and more only if something was not as predicted.

const (
	firstMagnitude = 64
	// The exp-Golomb orders of a CodingDelta difference, and of the step and
	// magnitude that an entering row carries.
	deltaOrder, stepOrder, magnitudeOrder = 2, 4, 6
)

// motion is what both ends remember of a moving lane, besides its value.
type motion struct {
	step      int32
	magnitude int32 // about four times the recent errors, which picks the Rice code
}

var atRest = motion{magnitude: firstMagnitude}

func (f *Field) equal(a, b Record) bool {
	return slices.Equal(a[f.at:f.at+f.words], b[f.at:f.at+f.words])
}

// groupsSlow reports whether one bit says if any slow field changed.
func (b *block) groupsSlow() bool { return len(b.moving) > 0 && len(b.slow) > 1 }

// writeUpdate codes the step from old to next, and brings old and its motion up
// to date. A block is surprising if it took more than its one bit, and has moved
// if any value is new.
func (b *block) writeUpdate(w *writer, old, next Record, motions []motion) (surprising, moved bool) {
	slow := false
	for _, f := range b.slow {
		slow = slow || !f.equal(old, next)
	}
	surprising, moved = slow, slow
	for _, l := range b.moving {
		step := wrap(next[l.at]-old[l.at], l.bits)
		surprising = surprising || step != motions[l.at].step
		moved = moved || step != 0
	}
	if !w.flag(surprising) {
		b.coast(old, motions)
		return false, moved
	}
	for _, l := range b.moving {
		m := &motions[l.at]
		u := zigzag(wrap(next[l.at]-old[l.at]-uint32(m.step), l.bits))
		switch {
		case m.step != 0:
			w.rice(u, m.magnitude)
		case w.flag(u != 0):
			w.rice(u-1, m.magnitude)
		default:
			continue
		}
		*m = motion{wrap(next[l.at]-old[l.at], l.bits), adapt(m.magnitude, u)}
		old[l.at] = next[l.at]
	}
	if !b.groupsSlow() || w.flag(slow) {
		for _, f := range b.slow {
			if w.flag(!f.equal(old, next)) {
				f.writeChange(w, old, next)
			}
		}
	}
	return true, moved
}

func (b *block) readUpdate(in *reader, r Record, motions []motion) {
	if !in.flag() {
		b.readCoast(in, r, motions)
		return
	}
	for _, l := range b.moving {
		in.turn(l.field)
		m := &motions[l.at]
		var u uint32
		switch {
		case m.step != 0:
			u = in.rice(m.magnitude, l.bits)
		case in.flag():
			u = in.within(in.rice(m.magnitude, l.bits)+1, mask(l.bits))
		default:
			continue
		}
		*m = motion{wrap(uint32(m.step+unzigzag(u)), l.bits), adapt(m.magnitude, u)}
		r[l.at] = in.within((r[l.at]+uint32(m.step))&mask(l.bits), l.top)
	}
	in.turn(nil)
	if !b.groupsSlow() || in.flag() {
		for _, f := range b.slow {
			in.turn(f)
			if in.flag() {
				f.readChange(in, r)
			}
		}
		in.turn(nil)
	}
}

// coast moves every lane as predicted, and reports whether all stay in range.
func (b *block) coast(r Record, motions []motion) (inRange bool) {
	inRange = true
	for _, l := range b.moving {
		if m := &motions[l.at]; m.step != 0 {
			m.magnitude = adapt(m.magnitude, 0)
			r[l.at] = (r[l.at] + uint32(m.step)) & mask(l.bits)
			inRange = inRange && r[l.at] <= l.top
		}
	}
	return inRange
}

func (b *block) readCoast(in *reader, r Record, motions []motion) {
	if !b.coast(r, motions) {
		in.fail(errRange)
	}
}

// writeChange codes the step from old to next, which differ, and brings old up to date.
func (f *Field) writeChange(w *writer, old, next Record) {
	switch {
	case f.List != nil:
		f.List.writeChange(w, old, next)
	case f.Kind == KindStruct:
		for i := range f.Fields {
			if inner := &f.Fields[i]; w.flag(!inner.equal(old, next)) {
				inner.writeChange(w, old, next)
			}
		}
	case f.Coding == CodingChange:
		f.writeWhole(w, next)
	default:
		for i := f.at; i < f.at+f.words; i++ {
			w.golomb(zigzag(wrap(next[i]-old[i], uint(f.Bits))), deltaOrder)
		}
	}
	copy(old[f.at:f.at+f.words], next[f.at:])
}

func (f *Field) readChange(in *reader, r Record) {
	switch {
	case f.List != nil:
		f.List.readChange(in, r)
	case f.Kind == KindStruct:
		for i := range f.Fields {
			if in.flag() {
				f.Fields[i].readChange(in, r)
			}
		}
	case f.Coding == CodingChange:
		f.readWhole(in, r)
	default:
		all := mask(uint(f.Bits))
		for i := f.at; i < f.at+f.words; i++ {
			r[i] = in.within((r[i]+uint32(unzigzag(in.within(in.golomb(deltaOrder), all))))&all, f.top)
		}
	}
}

// writeEntry codes a block for a viewer that knows nothing of it.
func (b *block) writeEntry(w *writer, r Record, motions []motion) {
	for _, f := range b.fields {
		f.writeWhole(w, r)
	}
	for _, l := range b.moving {
		if m := motions[l.at]; w.flag(m != atRest) {
			w.golomb(zigzag(m.step), stepOrder)
			w.golomb(uint32(m.magnitude), magnitudeOrder)
		}
	}
}

func (b *block) readEntry(in *reader, r Record, motions []motion) {
	for _, f := range b.fields {
		in.turn(f)
		f.readWhole(in, r)
	}
	for _, l := range b.moving {
		in.turn(l.field)
		m := atRest
		if in.flag() {
			m.step = unzigzag(in.within(in.golomb(stepOrder), mask(l.bits)))
			m.magnitude = int32(in.within(in.golomb(magnitudeOrder), max(uint32(4)<<l.bits, firstMagnitude)))
		}
		motions[l.at] = m
	}
	in.turn(nil)
}

func resetMotions(motions []motion) {
	for i := range motions {
		motions[i] = atRest
	}
}
