package save

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// Checksum returns the CRC-32C of data.
func Checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// Writer appends to Buf. Only a blob can fail, and Err keeps the first failure.
type Writer struct {
	Buf []byte
	Err error
	// Sketch asks for bytes that are only good for hashing, and in return never
	// allocates: a map gives just its length, and a blob its sketch.
	Sketch bool
}

// Uint writes an unsigned integer.
func (w *Writer) Uint(v uint64) { w.Buf = binary.AppendUvarint(w.Buf, v) }

// Fixed32 writes an unsigned integer in four bytes.
func (w *Writer) Fixed32(v uint32) { w.Buf = binary.LittleEndian.AppendUint32(w.Buf, v) }

// Int writes a signed integer.
func (w *Writer) Int(v int64) { w.Buf = binary.AppendVarint(w.Buf, v) }

// Len writes a count of things that take at least a byte each.
func (w *Writer) Len(n int) { w.Uint(uint64(n)) }

// Bool writes a flag.
func (w *Writer) Bool(v bool) {
	var b byte
	if v {
		b = 1
	}
	w.Buf = append(w.Buf, b)
}

// String writes a length and then the bytes.
func (w *Writer) String(s string) {
	w.Len(len(s))
	w.Buf = append(w.Buf, s...)
}

// Bytes writes a length and then the bytes.
func (w *Writer) Bytes(b []byte) {
	w.Len(len(b))
	w.Buf = append(w.Buf, b...)
}

// Float writes a width of 0, 4 or 8 bytes, the least that loses nothing, and then those.
func (w *Writer) Float(v float64) {
	switch bits := math.Float64bits(v); {
	case bits == 0:
		w.Buf = append(w.Buf, 0)
	case float64(float32(v)) == v:
		w.Buf = binary.LittleEndian.AppendUint32(append(w.Buf, 4), math.Float32bits(float32(v)))
	default:
		w.Buf = binary.LittleEndian.AppendUint64(append(w.Buf, 8), bits)
	}
}

// Value writes the value of type t at p. Every value takes at least one byte.
func (w *Writer) Value(t *Type, p unsafe.Pointer) {
	switch t.kind {
	case kindBool:
		w.Bool(*(*bool)(p))
	case kindInt:
		w.Int(LoadInt(p, t.size))
	case kindUint:
		w.Uint(LoadUint(p, t.size))
	case kindFloat:
		w.Float(LoadFloat(p, t.size))
	case kindString:
		w.String(*(*string)(p))
	case kindBlob:
		w.blob(t, p)
	case kindList:
		first, n, isNil := t.list(p)
		w.optionalLen(n, isNil)
		for i := range n {
			w.Value(t.elem, unsafe.Add(first, uintptr(i)*t.elem.size))
		}
	case kindMap:
		w.entries(t, reflect.NewAt(t.goType, p).Elem())
	case kindStruct:
		if len(t.fields) == 0 {
			w.Bool(false)
		}
		for i := range t.fields {
			w.Value(t.fields[i].typ, unsafe.Add(p, t.fields[i].offset))
		}
	}
}

// list returns the elements of the slice or array at p.
func (t *Type) list(p unsafe.Pointer) (first unsafe.Pointer, n int, isNil bool) {
	if t.goType.Kind() == reflect.Array {
		return p, t.goType.Len(), false
	}
	s := *(*[]struct{})(p)
	return unsafe.Pointer(unsafe.SliceData(s)), len(s), s == nil
}

// optionalLen keeps nil apart from empty, since rules can tell them apart.
func (w *Writer) optionalLen(n int, isNil bool) {
	if isNil {
		n = -1
	}
	w.Len(n + 1)
}

func (w *Writer) blob(t *Type, p unsafe.Pointer) {
	if w.Sketch {
		if t.blob.Sketch != nil {
			w.Buf = t.blob.Sketch(w.Buf, p)
		}
		return
	}
	start := len(w.Buf) + 4
	buf, err := t.blob.Append(append(w.Buf, 0, 0, 0, 0), p)
	if err != nil && w.Err == nil {
		w.Err = fmt.Errorf("save a %s: %w", t.goType, err)
	}
	binary.LittleEndian.PutUint32(buf[start-4:], uint32(len(buf)-start))
	w.Buf = buf
}

// entries sorts a map's entries, so that equal maps are equal bytes.
func (w *Writer) entries(t *Type, m reflect.Value) {
	w.optionalLen(m.Len(), m.IsNil())
	if w.Sketch {
		return
	}
	key, elem := reflect.New(t.key.goType), reflect.New(t.elem.goType)
	entries := make([][]byte, 0, m.Len())
	for it := m.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		elem.Elem().SetIterValue(it)
		entry := Writer{Err: w.Err}
		entry.Value(t.key, key.UnsafePointer())
		entry.Value(t.elem, elem.UnsafePointer())
		entries, w.Err = append(entries, entry.Buf), entry.Err
	}
	slices.SortFunc(entries, bytes.Compare)
	for _, entry := range entries {
		w.Buf = append(w.Buf, entry...)
	}
}
