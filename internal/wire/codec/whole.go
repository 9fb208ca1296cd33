package codec

import "errors"

// A field's whole value is what messages, entering rows and CodingChange send.

// idOrder is the exp-Golomb order of an id, which suits the few dozen players
// and rows of most rooms.
const idOrder = 4

var errVector = errors.New("a vector is too long")

func (f *Field) maxWholeBits() int {
	switch f.Kind {
	case KindString:
		return f.Bits + 8*f.Cap
	case KindID:
		return 65 - idOrder
	case KindStruct:
		sum := 0
		for i := range f.Fields {
			sum += f.Fields[i].maxWholeBits()
		}
		return sum
	case KindArray, KindSlice:
		return f.Bits + f.Cap*(1+f.Elem.maxWholeBits())
	}
	return f.words * f.Bits
}

func (f *Field) writeWhole(w *writer, r Record) {
	words := r[f.at : f.at+f.words]
	switch f.Kind {
	case KindString:
		w.put(words[0], uint(f.Bits))
		for i := range words[0] {
			w.put(words[1+i/4]>>(i%4*8)&0xff, 8)
		}
	case KindID:
		w.golomb(words[0], idOrder)
	case KindStruct:
		for i := range f.Fields {
			f.Fields[i].writeWhole(w, r)
		}
	case KindArray, KindSlice:
		f.List.writeWhole(w, r)
	default:
		for _, q := range words {
			w.put(q, uint(f.Bits))
		}
	}
}

func (f *Field) readWhole(in *reader, r Record) {
	words := r[f.at : f.at+f.words]
	switch f.Kind {
	case KindString:
		clear(words)
		words[0] = in.within(in.get(uint(f.Bits)), f.top)
		for i := range words[0] {
			words[1+i/4] |= in.get(8) << (i % 4 * 8)
		}
		checkText(in, f, r)
	case KindID:
		words[0] = in.golomb(idOrder)
	case KindStruct:
		for i := range f.Fields {
			f.Fields[i].readWhole(in, r)
		}
	case KindArray, KindSlice:
		f.List.readWhole(in, r)
	default:
		for i := range words {
			words[i] = in.within(in.get(uint(f.Bits)), f.top)
		}
		if in.strict {
			checkQuantized(in, f, r)
		}
	}
}

// checkQuantized refuses lanes that are each in range, and together a value that the quantizer never gives.
func checkQuantized(in *reader, f *Field, r Record) {
	switch f.Kind {
	case KindVector:
		var steps [3]float64
		for i := range f.words {
			steps[i] = float64(int64(r[f.at+i]) + f.low)
		}
		if !f.holds(steps[0], steps[1], steps[2]) {
			in.fail(errVector)
		}
	case KindInt64:
		if n := f.Int(r); SaturateInt64(f, n) != n {
			in.fail(errRange)
		}
	}
}

// AppendRecord appends a message's fields.
func (l *Layout) AppendRecord(dst []byte, r Record) []byte {
	w := writer{bytes: dst}
	for _, f := range l.public.fields {
		f.writeWhole(&w, r)
	}
	return w.finish()
}

// ReadRecord reads a message's fields into r's memory. It accepts only values
// that the quantizer can produce, so a modified client gains nothing.
func (l *Layout) ReadRecord(data []byte, r Record) (Record, error) {
	r = append(r[:0], l.zero...)
	in := reader{bytes: data, strict: true}
	for _, f := range l.public.fields {
		f.readWhole(&in, r)
	}
	return r, in.finish()
}
