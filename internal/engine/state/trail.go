package state

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/proto"
)

// stretch is how many vertices share a bounding box.
const stretch = 32

// Trail is the untyped half of a game.Trail.
type Trail struct {
	points []proto.Point // the vertices are points[tail:]
	tail   int
	// boxes bound each stretch of points, and groups each stretch of boxes. They
	// may still cover trimmed points, which costs time and changes no answer.
	boxes, groups []box

	first uint32 // the wire's number for the tail
	row   ID     // whose numbering first belongs to
}

type box struct{ left, top, right, bottom float32 }

// include grows the last box to hold p, after starting a new one if told to.
func include(boxes []box, start bool, p proto.Point) []box {
	if start {
		return append(boxes, box{p.X, p.Y, p.X, p.Y})
	}
	b := &boxes[len(boxes)-1]
	*b = box{min(b.left, p.X), min(b.top, p.Y), max(b.right, p.X), max(b.bottom, p.Y)}
	return boxes
}

// misses reports whether all of b is further than radius from a point. A box with
// a NaN in it misses nothing.
func (b *box) misses(x, y, radius float64) bool {
	dx, dy := gap(float64(b.left)-x, x-float64(b.right)), gap(float64(b.top)-y, y-float64(b.bottom))
	return float64(dx*dx)+float64(dy*dy) > radius*radius
}

func gap(before, after float64) float64 {
	switch {
	case before > 0:
		return before
	case after > 0:
		return after
	}
	return 0
}

// Append adds a vertex at the head.
func (t *Trail) Append(x, y float64) {
	if len(t.points) == cap(t.points) && t.tail > t.Len()/2 {
		kept := t.points[t.tail:]
		t.points, t.tail, t.boxes, t.groups = t.points[:0], 0, t.boxes[:0], t.groups[:0]
		for _, p := range kept {
			t.push(p)
		}
	}
	t.push(proto.Point{X: float32(x), Y: float32(y)})
}

func (t *Trail) push(p proto.Point) {
	t.boxes = include(t.boxes, len(t.points)%stretch == 0, p)
	t.groups = include(t.groups, len(t.points)%(stretch*stretch) == 0, p)
	t.points = append(t.points, p)
}

// Trim keeps the newest vertices.
func (t *Trail) Trim(keep int) {
	if drop := t.Len() - max(keep, 0); drop > 0 {
		t.tail += drop
		t.first += uint32(drop)
	}
}

// Len counts the vertices.
func (t *Trail) Len() int { return len(t.points) - t.tail }

// At returns a vertex, counting from the tail.
func (t *Trail) At(i int) (x, y float64) {
	p := t.points[t.tail:][i]
	return float64(p.X), float64(p.Y)
}

// Near yields the indexes of the vertices within radius of a point.
func (t *Trail) Near(x, y, radius float64, yield func(int) bool) {
	for i := t.tail; i < len(t.points) && radius >= 0; {
		if t.groups[i/(stretch*stretch)].misses(x, y, radius) {
			i = (i/(stretch*stretch) + 1) * stretch * stretch
			continue
		}
		end := min((i/stretch+1)*stretch, len(t.points))
		if !t.boxes[i/stretch].misses(x, y, radius) {
			for ; i < end; i++ {
				dx, dy := float64(t.points[i].X)-x, float64(t.points[i].Y)-y
				if float64(dx*dx)+float64(dy*dy) <= radius*radius && !yield(i-t.tail) {
					return
				}
			}
		}
		i = end
	}
}

func (t *Trail) reaches(x, y, radius float64) (found bool) {
	t.Near(x, y, radius, func(int) bool {
		found = true
		return false
	})
	return found
}

// capture lends the vertices to a frame. The wire never reuses a vertex's number,
// so a trail that the rules replaced whole goes on where the old one ended.
func (t *Trail) capture(row *Row) proto.Trail {
	if t.row != row.ID {
		t.row, t.first = row.ID, row.trailEnd
	}
	row.trailEnd = t.first + uint32(t.Len())
	return proto.Trail{First: t.first, Points: t.points[t.tail:]}
}

// trailBlob stores each coordinate's bits as the change in their step, which loses
// nothing and is small along a smooth path.
var trailBlob = save.Blob{
	Append: func(dst []byte, p unsafe.Pointer) ([]byte, error) {
		t := (*Trail)(p)
		w := save.Writer{Buf: dst}
		w.Len(t.Len())
		var x, y predictor
		for _, p := range t.points[t.tail:] {
			w.Int(x.encode(p.X))
			w.Int(y.encode(p.Y))
		}
		return w.Buf, nil
	},
	Read: func(data []byte, p unsafe.Pointer) error {
		r := save.Reader{Buf: data}
		n := r.Len()
		t := Trail{points: make([]proto.Point, 0, n)}
		var x, y predictor
		for range n {
			t.push(proto.Point{X: x.decode(r.Int()), Y: y.decode(r.Int())})
		}
		*(*Trail)(p) = t
		return r.Err
	},
	Sketch: func(dst []byte, p unsafe.Pointer) []byte {
		t := (*Trail)(p)
		if t.Len() > 0 {
			head := t.points[len(t.points)-1]
			dst = binary.LittleEndian.AppendUint64(dst, uint64(math.Float32bits(head.X))<<32|uint64(math.Float32bits(head.Y)))
		}
		return binary.AppendUvarint(dst, uint64(t.Len()))
	},
}

type predictor struct{ bits, step uint32 }

func (p *predictor) encode(x float32) int64 {
	step := math.Float32bits(x) - p.bits
	change := int32(step - p.step)
	p.bits, p.step = p.bits+step, step
	return int64(change)
}

func (p *predictor) decode(change int64) float32 {
	p.step += uint32(change)
	p.bits += p.step
	return math.Float32frombits(p.bits)
}
