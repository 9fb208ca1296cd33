package codec

import (
	"math"
	"slices"

	"github.com/roomtide/roomtide/proto"
)

// trailChunk is how many points, newest first, enter a view with their row, and
// how many more go at a time after that.
const trailChunk = 64

// pen codes a run of trail points, each from those before it. It expects even
// spacing and a steady turn: the axis that moves less is predicted by turning
// the last step, and the other follows from the spacing.
type pen struct {
	field *Field
	known int // points seen, up to 2
	at    [2]uint32
	step  [2]float64
	// Running means: the squared length of a step, the tangent of the turn between
	// steps, and 16 times the errors of the minor and the major axis.
	square, turn float64
	errors       [2]int32
}

// newPen starts a run that goes on from the newest of the points, or backwards
// from the oldest.
func (f *Field) newPen(points []proto.Point, backwards bool) pen {
	p := pen{field: f, errors: [2]int32{32, 16}}
	for i := min(len(points), 2); i > 0; i-- {
		if backwards {
			p.moveTo(f.quantizePoint(points[i-1]))
		} else {
			p.moveTo(f.quantizePoint(points[len(points)-i]))
		}
	}
	return p
}

func (f *Field) quantizePoint(p proto.Point) [2]uint32 {
	return [2]uint32{f.quantize(float64(p.X)), f.quantize(float64(p.Y))}
}

func (p *pen) moveTo(q [2]uint32) {
	x, y := float64(q[0])-float64(p.at[0]), float64(q[1])-float64(p.at[1])
	// Products of steps are whole numbers below 2⁵³: exact, fused or not.
	if p.known < 2 {
		p.square = x*x + y*y
		p.known++
	} else {
		cross, dot := p.step[0]*y-p.step[1]*x, p.step[0]*x+p.step[1]*y
		turn := 0.0
		if math.Abs(cross) < dot {
			turn = cross / dot
		}
		p.turn += (turn - p.turn) / 4
		p.square += (x*x + y*y - p.square) / 4
	}
	p.at, p.step = q, [2]float64{x, y}
}

// guessMinor picks the axis that moves less, and predicts its next value.
func (p *pen) guessMinor() (minor int, guess uint32) {
	step := p.step[1] + float64(p.turn*p.step[0])
	if minor = 1; math.Abs(p.step[0]) < math.Abs(p.step[1]) {
		minor, step = 0, p.step[0]-float64(p.turn*p.step[1])
	}
	return minor, p.at[minor] + uint32(int32(math.Floor(step+0.5)))
}

// guessMajor predicts the other axis, given where the minor one went.
func (p *pen) guessMajor(minor int, q uint32) uint32 {
	across := float64(q) - float64(p.at[minor])
	along := uint32(math.Sqrt(max(p.square-across*across, 0)) + 0.5)
	if p.step[1-minor] < 0 {
		along = -along
	}
	return p.at[1-minor] + along
}

func (p *pen) write(w *writer, point proto.Point) {
	q, width := p.field.quantizePoint(point), uint(p.field.Bits)
	switch p.known {
	case 0:
		w.put(q[0], width)
		w.put(q[1], width)
	case 1:
		w.golomb(zigzag(wrap(q[0]-p.at[0], width)), stepOrder)
		w.golomb(zigzag(wrap(q[1]-p.at[1], width)), stepOrder)
	default:
		minor, guess := p.guessMinor()
		p.writeError(w, 0, q[minor]-guess)
		p.writeError(w, 1, q[1-minor]-p.guessMajor(minor, q[minor]))
	}
	p.moveTo(q)
}

func (p *pen) writeError(w *writer, which int, difference uint32) {
	u := zigzag(wrap(difference, uint(p.field.Bits)))
	w.rice(u, p.errors[which]>>2)
	p.errors[which] += int32(u) - p.errors[which]>>4
}

func (p *pen) read(in *reader) proto.Point {
	var q [2]uint32
	width := uint(p.field.Bits)
	switch p.known {
	case 0:
		q = [2]uint32{in.within(in.get(width), p.field.top), in.within(in.get(width), p.field.top)}
	case 1:
		q[0] = p.correct(in, p.at[0], in.within(in.golomb(stepOrder), mask(width)))
		q[1] = p.correct(in, p.at[1], in.within(in.golomb(stepOrder), mask(width)))
	default:
		minor, guess := p.guessMinor()
		q[minor] = p.correct(in, guess, p.readError(in, 0))
		q[1-minor] = p.correct(in, p.guessMajor(minor, q[minor]), p.readError(in, 1))
	}
	p.moveTo(q)
	return proto.Point{X: float32(p.field.value(q[0])), Y: float32(p.field.value(q[1]))}
}

func (p *pen) readError(in *reader, which int) uint32 {
	u := in.rice(p.errors[which]>>2, uint(p.field.Bits))
	p.errors[which] += int32(u) - p.errors[which]>>4
	return u
}

func (p *pen) correct(in *reader, guess, u uint32) uint32 {
	return in.within((guess+uint32(unzigzag(u)))&mask(uint(p.field.Bits)), p.field.top)
}

func (p *pen) writeBackwards(w *writer, points []proto.Point) {
	for _, point := range slices.Backward(points) {
		p.write(w, point)
	}
}

// readRun appends n points. It stops at an error, so a false n allocates nothing.
func (p *pen) readRun(in *reader, points []proto.Point, n int) []proto.Point {
	for ; n > 0 && in.err == nil; n-- {
		points = append(points, p.read(in))
	}
	return points
}

// path is an encoder's copy of a trail.
type path struct {
	first   uint32
	buffer  []proto.Point
	start   int // the trail is buffer[start:]
	trimmed int // by the latest snapshot
}

func (p *path) points() []proto.Point { return p.buffer[p.start:] }

// clip leaves out the points that are past the field's cap.
func (f *Field) clip(t proto.Trail) proto.Trail {
	over := max(len(t.Points)-f.Cap, 0)
	return proto.Trail{First: t.First + uint32(over), Points: t.Points[over:]}
}

// restart leaves room for the trail to slide along its buffer.
func (p *path) restart(t proto.Trail) {
	*p = path{first: t.First, buffer: append(slices.Grow(p.buffer[:0], 3*len(t.Points)/2), t.Points...)}
}

// leadsTo reports whether t comes from p by appending and trimming alone.
func (p *path) leadsTo(t proto.Trail) bool {
	trimmed, held := int64(t.First-p.first), int64(len(p.points()))
	return trimmed <= held && trimmed+int64(len(t.Points)) >= held
}

// writeUpdate codes the step to t, which p must lead to, and takes it.
func (p *path) writeUpdate(w *writer, f *Field, t proto.Trail) (changed bool) {
	held := p.points()
	p.trimmed = int(t.First - p.first)
	added := t.Points[len(held)-p.trimmed:]
	if !w.flag(p.trimmed > 0 || len(added) > 0) {
		return false
	}
	w.count(uint32(p.trimmed))
	w.count(uint32(len(added)))
	pen := f.newPen(held, false)
	for _, point := range added {
		pen.write(w, point)
	}
	p.first, p.start = t.First, p.start+p.trimmed
	if p.start > len(p.buffer)/4 { // slide down, so that a trail of steady length stops allocating
		p.buffer, p.start = append(p.buffer[:0], p.points()...), 0
	}
	p.buffer = append(p.buffer, added...)
	return true
}

// readTrailUpdate steps t, whose oldest missing points have not arrived.
func (f *Field) readTrailUpdate(in *reader, t *proto.Trail, missing *int) {
	if !in.flag() {
		return
	}
	length := *missing + len(t.Points)
	trimmed := in.upTo(length)
	added := in.upTo(f.Cap - length + trimmed)
	pen := f.newPen(t.Points, false)
	dropped := max(trimmed-*missing, 0)
	*missing -= trimmed - dropped
	*t = proto.Trail{First: t.First + uint32(dropped), Points: pen.readRun(in, t.Points[dropped:], added)}
}

// missingAtEntry is how many points an entry leaves to be filled in.
func (p *path) missingAtEntry() int { return max(len(p.points())-trailChunk, 0) }

func (p *path) writeEntry(w *writer, f *Field) {
	w.count(p.first)
	w.count(uint32(len(p.points())))
	pen := f.newPen(nil, true)
	pen.writeBackwards(w, p.points()[p.missingAtEntry():])
}

func (f *Field) readTrailEntry(in *reader) (t proto.Trail, missing int) {
	first, length := in.count(), in.upTo(f.Cap)
	missing = max(length-trailChunk, 0)
	pen := f.newPen(nil, true)
	t = proto.Trail{First: first + uint32(missing), Points: pen.readRun(in, nil, length-missing)}
	slices.Reverse(t.Points)
	return t, missing
}

// writeFill sends older points, until only keep of them are missing or the next
// chunk would take w past limit bits. It sends at least one chunk, and returns
// how many are still missing.
func (p *path) writeFill(w *writer, f *Field, missing, keep, limit int) int {
	points := p.points()
	pen := f.newPen(points[missing:], true)
	for before := missing; ; {
		saved, n := *w, min(missing-keep, trailChunk)
		if !w.flag(n == trailChunk) {
			w.count(uint32(n))
		}
		pen.writeBackwards(w, points[missing-n:missing])
		const endBits = 2
		if w.len()+endBits > limit && missing < before {
			*w = saved
			w.flag(false)
			w.count(0)
			return missing
		}
		if missing -= n; n < trailChunk {
			return missing
		}
	}
}

func (f *Field) readTrailFill(in *reader, t *proto.Trail, missing *int) {
	var older []proto.Point
	pen := f.newPen(t.Points, true)
	for more := true; more; {
		n := trailChunk
		if more = in.flag(); !more {
			n = in.upTo(trailChunk - 1)
		}
		if n > *missing-len(older) {
			in.fail(errRange)
			return
		}
		older = pen.readRun(in, older, n)
	}
	if len(older) == 0 {
		in.fail(errRange)
		return
	}
	slices.Reverse(older)
	*missing -= len(older)
	*t = proto.Trail{First: t.First - uint32(len(older)), Points: append(older, t.Points...)}
}
