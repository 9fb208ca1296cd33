package save

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// Reader consumes Buf. After the first failure, which Err keeps, it reads zeros.
type Reader struct {
	Buf []byte
	Err error
	// Reset names the fields whose stored value did not fit their new type, and Cut
	// those that have room for only a part of it.
	Reset, Cut []string

	cut bool // an array of the field being read was too short
}

// Fail stops the reader.
func (r *Reader) Fail(format string, args ...any) {
	if r.Err == nil {
		r.Err = fmt.Errorf(format, args...)
	}
	r.Buf = nil
}

// Take returns the next n bytes, which alias Buf, or nil.
func (r *Reader) Take(n int) []byte {
	if n < 0 || n > len(r.Buf) {
		r.Fail("cut short")
		return nil
	}
	b := r.Buf[:n:n]
	r.Buf = r.Buf[n:]
	return b
}

// Uint reads an unsigned integer.
func (r *Reader) Uint() uint64 {
	v, n := binary.Uvarint(r.Buf)
	if n <= 0 {
		r.Fail("cut short")
		return 0
	}
	r.Buf = r.Buf[n:]
	return v
}

// Uint32 reads an unsigned integer that must fit 32 bits.
func (r *Reader) Uint32() uint32 { return uint32(r.UpTo(math.MaxUint32)) }

// Fixed32 reads an unsigned integer of four bytes.
func (r *Reader) Fixed32() uint32 {
	if b := r.Take(4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// UpTo reads an unsigned integer that must not exceed limit.
func (r *Reader) UpTo(limit uint64) uint64 {
	v := r.Uint()
	if v > limit {
		r.Fail("found %d where at most %d belongs", v, limit)
		return 0
	}
	return v
}

// Int reads a signed integer.
func (r *Reader) Int() int64 {
	u := r.Uint()
	return int64(u>>1) ^ -int64(u&1)
}

// Len reads a count of things that take at least a byte each, so that damage
// cannot ask for more memory or time than the data's size allows.
func (r *Reader) Len() int { return int(r.UpTo(uint64(len(r.Buf)))) }

// Bool reads a flag.
func (r *Reader) Bool() bool { return r.UpTo(1) == 1 }

// Bytes reads bytes, which alias Buf.
func (r *Reader) Bytes() []byte { return r.Take(r.Len()) }

// String reads a string.
func (r *Reader) String() string { return string(r.Bytes()) }

// Float reads a float.
func (r *Reader) Float() float64 {
	switch b := r.Bytes(); len(b) {
	case 0:
	case 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(b)))
	case 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	default:
		r.Fail("a float of %d bytes", len(b))
	}
	return 0
}

// Value reads a value that was written as type from into the zero value of type to
// at p, or skips it if to is nil. Fields are matched by name, and numbers become
// the nearest of their new type.
func (r *Reader) Value(from, to *Type, p unsafe.Pointer) {
	if to != nil && !fits(from, to) {
		to = nil
	}
	switch from.kind {
	case kindBool:
		if v := r.Bool(); to != nil {
			*(*bool)(p) = v
		}
	case kindInt:
		v := r.Int()
		to.storeNumber(p, v, uint64(max(v, 0)), float64(v))
	case kindUint:
		v := r.Uint()
		to.storeNumber(p, int64(min(v, math.MaxInt64)), v, float64(v))
	case kindFloat:
		v := r.Float()
		to.storeNumber(p, Whole(v), uint64(max(Whole(v), 0)), v)
	case kindString:
		if v := r.Bytes(); to != nil {
			*(*string)(p) = string(v)
		}
	case kindBlob:
		r.blob(to, p)
	case kindList:
		r.list(from, to, p)
	case kindMap:
		r.entries(from, to, p)
	case kindStruct:
		r.fields(from, to, p)
	}
}

// Whole returns the integer that a float becomes.
func Whole(v float64) int64 {
	if math.IsNaN(v) {
		return 0
	}
	return int64(math.Round(min(max(v, -1<<62), 1<<62)))
}

func fits(from, to *Type) bool {
	number := func(k kind) bool { return k == kindInt || k == kindUint || k == kindFloat }
	switch {
	case from.kind != to.kind:
		return number(from.kind) && number(to.kind)
	case from.kind == kindList:
		return fits(from.elem, to.elem)
	case from.kind == kindMap:
		return fits(from.key, to.key) && fits(from.elem, to.elem)
	}
	return true
}

func (t *Type) storeNumber(p unsafe.Pointer, i int64, u uint64, f float64) {
	switch {
	case t == nil:
	case t.kind == kindInt:
		StoreInt(p, t.size, i)
	case t.kind == kindUint:
		StoreUint(p, t.size, u)
	default:
		StoreFloat(p, t.size, f)
	}
}

func (r *Reader) blob(to *Type, p unsafe.Pointer) {
	data := r.Take(int(r.Fixed32()))
	if to != nil && r.Err == nil {
		if err := to.blob.Read(data, p); err != nil {
			r.Fail("restore a %s: %w", to.goType, err)
		}
	}
}

func (r *Reader) list(from, to *Type, p unsafe.Pointer) {
	n := r.Len() - 1
	var first unsafe.Pointer
	room := 0
	if to != nil && n >= 0 {
		if to.goType.Kind() == reflect.Slice {
			reflect.NewAt(to.goType, p).Elem().Set(reflect.MakeSlice(to.goType, n, n))
		}
		first, room, _ = to.list(p)
	}
	for i := 0; i < n && r.Err == nil; i++ {
		if i < room {
			r.Value(from.elem, to.elem, unsafe.Add(first, uintptr(i)*to.elem.size))
		} else {
			r.Value(from.elem, nil, nil)
		}
	}
	r.cut = r.cut || to != nil && n > room
}

func (r *Reader) entries(from, to *Type, p unsafe.Pointer) {
	n := r.Len() - 1
	var m reflect.Value
	if to != nil && n >= 0 {
		m = reflect.MakeMap(to.goType)
		reflect.NewAt(to.goType, p).Elem().Set(m)
	}
	for i := 0; i < n && r.Err == nil; i++ {
		if to == nil {
			r.Value(from.key, nil, nil)
			r.Value(from.elem, nil, nil)
			continue
		}
		key, elem := reflect.New(to.key.goType), reflect.New(to.elem.goType)
		r.Value(from.key, to.key, key.UnsafePointer())
		r.Value(from.elem, to.elem, elem.UnsafePointer())
		m.SetMapIndex(key.Elem(), elem.Elem())
	}
}

func (r *Reader) fields(from, to *Type, p unsafe.Pointer) {
	if len(from.fields) == 0 {
		r.Bool()
	}
	for i := 0; i < len(from.fields) && r.Err == nil; i++ {
		old := &from.fields[i]
		var now *field
		if to != nil {
			now = to.field(old.name, i)
		}
		if now == nil {
			r.Value(old.typ, nil, nil)
			continue
		}
		note := func(list *[]string) {
			if name := to.goType.Name() + "." + now.name; !slices.Contains(*list, name) {
				*list = append(*list, name)
			}
		}
		if !fits(old.typ, now.typ) {
			note(&r.Reset)
		}
		if r.Value(old.typ, now.typ, unsafe.Add(p, now.offset)); r.cut {
			r.cut = false
			note(&r.Cut)
		}
	}
}
