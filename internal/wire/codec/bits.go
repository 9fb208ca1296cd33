package codec

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

var (
	errTruncated = errors.New("the message ends too soon")
	errTrailing  = errors.New("the message goes on after its end")
	errRange     = errors.New("a number is out of range")
)

// writer appends bits, most significant first. A copy of it is a position that it
// can be set back to.
type writer struct {
	bytes []byte
	held  uint64 // the low n bits have not reached bytes yet
	n     uint   // below 32
}

func (w *writer) len() int { return 8*len(w.bytes) + int(w.n) }

// put writes v, which must fit, in n bits, at most 32.
func (w *writer) put(v uint32, n uint) {
	w.held = w.held<<(n&63) | uint64(v)
	if w.n += n; w.n >= 32 {
		w.n -= 32
		w.bytes = binary.BigEndian.AppendUint32(w.bytes, uint32(w.held>>(w.n&63)))
	}
}

// flag writes b and returns it.
func (w *writer) flag(b bool) bool {
	var v uint32
	if b {
		v = 1
	}
	w.put(v, 1)
	return b
}

// golomb writes u in the exp-Golomb code of order k.
func (w *writer) golomb(u uint32, k uint) {
	v := uint64(u) + 1<<k
	n := uint(bits.Len64(v))
	if 2*n-1-k <= 32 {
		w.put(uint32(v), 2*n-1-k)
		return
	}
	w.put(0, n-1-k)
	w.put(1, 1)
	w.put(uint32(v&^(1<<(n-1))), n-1)
}

func (w *writer) count(u uint32) { w.golomb(u, 0) }

// countBits is the size of what count writes.
func countBits(u uint32) int { return 2*bits.Len64(uint64(u)+1) - 1 }

// riceEscape is how many unary ones hand a Rice code over to exp-Golomb.
const riceEscape = 4

// rice writes u with the parameter that suits the running magnitude m.
func (w *writer) rice(u uint32, m int32) {
	if code, n := shortRice(u, m); n > 0 {
		w.put(code, n)
		return
	}
	k := riceParameter(m)
	w.put(1<<riceEscape-1, riceEscape)
	w.golomb(u-riceEscape<<k, k+1)
}

// shortRice returns the code of u and its length, or zeros if u needs the escape.
func shortRice(u uint32, m int32) (code uint32, n uint) {
	k := riceParameter(m)
	if q := uint(u >> k); q < riceEscape {
		return (2<<q-2)<<k | u&(1<<k-1), q + 1 + k
	}
	return 0, 0
}

func riceParameter(m int32) uint { return uint(bits.Len32(uint32(m)>>3)) & 31 }

// adapt moves a magnitude halfway to four times u.
func adapt(m int32, u uint32) int32 { return m + (4*int32(u)-m)>>1 }

// span is a run of bits in an arena. The zero span is none.
type span struct{ at, bits int32 }

// arena holds the bits that viewers share, until the next snapshot.
type arena struct {
	writer
	start int
}

// cut ends the span that was written since the last cut.
func (a *arena) cut() span {
	s := span{int32(a.start), int32(a.len() - 8*a.start)}
	a.put(0, (32-a.n)%32)
	a.start = len(a.bytes)
	return s
}

func (a *arena) reset() { *a = arena{writer: writer{bytes: a.bytes[:0]}} }

func (w *writer) copy(a *arena, s span) {
	for b, left := a.bytes[s.at:], uint(s.bits); left > 0; b = b[4:] {
		n := min(left, 32)
		w.put(binary.BigEndian.Uint32(b)>>((32-n)&31), n)
		left -= n
	}
}

// finish pads with zeros to a whole byte.
func (w *writer) finish() []byte {
	out := w.bytes
	for rest, n := w.held<<(63-w.n)<<1, int(w.n); n > 0; rest, n = rest<<8, n-8 {
		out = append(out, byte(rest>>56))
	}
	return out
}

// reader is writer's inverse. After its first error it reads zeros.
type reader struct {
	bytes []byte
	held  uint64
	n     uint
	err   error
	meter *meter
	// strict is for bytes that a player may have made up.
	strict bool
}

func (r *reader) fail(err error) {
	if r.err == nil {
		*r = reader{err: err}
	}
}

func (r *reader) get(n uint) uint32 {
	for r.n < n {
		if len(r.bytes) == 0 {
			r.fail(errTruncated)
			return 0
		}
		r.held, r.n, r.bytes = r.held<<8|uint64(r.bytes[0]), r.n+8, r.bytes[1:]
	}
	r.n -= n
	return uint32(r.held >> r.n & (1<<n - 1))
}

func (r *reader) flag() bool { return r.get(1) == 1 }

// within returns v, or fails and returns zero if it is above top.
func (r *reader) within(v, top uint32) uint32 {
	if v > top {
		r.fail(errRange)
		return 0
	}
	return v
}

func (r *reader) golomb(k uint) uint32 {
	n := k
	for !r.flag() {
		if n++; n > 32 {
			r.fail(errRange)
			return 0
		}
	}
	u := 1<<n + uint64(r.get(n)) - 1<<k
	if u > math.MaxUint32 {
		r.fail(errRange)
		return 0
	}
	return uint32(u)
}

func (r *reader) count() uint32 { return r.golomb(0) }

// upTo reads a count of at most limit.
func (r *reader) upTo(limit int) int {
	u := r.count()
	if int64(u) > int64(limit) {
		r.fail(errRange)
		return 0
	}
	return int(u)
}

// rice reads a number of at most width bits.
func (r *reader) rice(m int32, width uint) uint32 {
	k := riceParameter(m)
	top := uint32(1)<<width - 1
	q := uint32(0)
	for q < riceEscape && r.flag() {
		q++
	}
	if q < riceEscape {
		return r.within(q<<k|r.get(k), top)
	}
	return r.within(r.within(r.golomb(k+1), top)+riceEscape<<k, top)
}

// finish checks that only padding is left.
func (r *reader) finish() error {
	if len(r.bytes) > 0 || r.get(r.n) != 0 {
		r.fail(errTrailing)
	}
	return r.err
}

// wrap returns the low bits of v as a signed number.
func wrap(v uint32, width uint) int32 { return int32(v<<((32-width)&31)) >> ((32 - width) & 31) }

func zigzag(v int32) uint32 { return uint32(v<<1 ^ v>>31) }

func unzigzag(u uint32) int32 { return int32(u>>1) ^ -int32(u&1) }

func mask(width uint) uint32 { return uint32(uint64(1)<<width - 1) }
