package codec

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

const (
	maxElements = 4096
	// maxShift is how far a list is searched for elements that have moved, besides the change in its length.
	maxShift = 8
)

// compileNested compiles a struct or a list, and what is within it.
func compileNested(f *Field, p place) (err error) {
	if p.depth++; p.depth > maxDepth {
		return fmt.Errorf("structs and lists go at most %d deep", maxDepth)
	}
	f.Bits, f.Coding = 1, ""
	if f.Kind == KindStruct {
		for i := range f.Fields {
			f.Fields[i].Owner = f.Fields[i].Owner || f.Owner
		}
		f.words, err = compileFields(f.Fields, names{}, p, f.at)
		return err
	}
	if f.Elem == nil || f.Cap < 1 || f.Cap > maxElements {
		return fmt.Errorf("a list has from 1 to %d elements", maxElements)
	}
	p.list = true
	if err := f.Elem.compile(p); err != nil {
		return err
	}
	l := &List{field: f, first: f.at, zero: make(Record, f.Elem.words)}
	if f.Kind == KindSlice {
		l.first++
		f.top, f.Bits = uint32(f.Cap), bits.Len(uint(f.Cap))
	}
	switch f.words = l.first - f.at + f.Cap*len(l.zero); {
	case len(l.zero) == 0:
		return errors.New("a list's elements must hold something")
	case f.words > maxRecordWords:
		return errRecordSize
	}
	f.Elem.setZero(l.zero)
	f.List = l
	return nil
}

// List is an array or a slice within a record: a slice's length, and then room for
// every element. Those past the length are zero, so equal lists make equal records.
type List struct {
	field *Field
	first int    // the word at which the elements start
	zero  Record // one element
}

// Len returns the number of elements.
func (l *List) Len(r Record) int {
	if l.field.Kind == KindArray {
		return l.field.Cap
	}
	return int(r[l.field.at])
}

// SetLen gives a slice n elements, or as many as it can hold. New ones are zero.
func (l *List) SetLen(r Record, n int) {
	if f := l.field; f.Kind == KindSlice {
		n = min(n, f.Cap)
		l.zeroFrom(r, n, l.Len(r))
		r[f.at] = uint32(n)
	}
}

// At returns element i as a record of its own, to be read and written through the field's Elem.
func (l *List) At(r Record, i int) Record {
	n := len(l.zero)
	return r[l.first+i*n:][:n:n]
}

func (l *List) zeroFrom(r Record, i, end int) {
	for ; i < end; i++ {
		copy(l.At(r, i), l.zero)
	}
}

func (l *List) writeLen(w *writer, r Record) {
	if f := l.field; f.Kind == KindSlice {
		w.put(r[f.at], uint(f.Bits))
	}
}

func (l *List) readLen(in *reader) int {
	if f := l.field; f.Kind == KindSlice {
		return int(in.within(in.get(uint(f.Bits)), f.top))
	}
	return l.field.Cap
}

func (l *List) writeWhole(w *writer, r Record) {
	l.writeLen(w, r)
	for i := range l.Len(r) {
		if element := l.At(r, i); w.flag(!slices.Equal(element, l.zero)) {
			l.field.Elem.writeWhole(w, element)
		}
	}
}

func (l *List) readWhole(in *reader, r Record) {
	n := l.readLen(in)
	l.SetLen(r, n)
	for i := range n {
		if element := l.At(r, i); in.flag() {
			l.field.Elem.readWhole(in, element)
		} else {
			copy(element, l.zero)
		}
	}
}

// writeChange codes a new length, at most one shift, and then the elements that still differ.
func (l *List) writeChange(w *writer, old, next Record) {
	l.writeLen(w, next)
	if at, by := l.bestShift(old, next); w.flag(by != 0) {
		w.count(uint32(at))
		w.count(zigzag(int32(by)))
		l.shift(old, at, by)
	}
	l.resize(old, l.Len(next))
	last := -1
	for i := range l.Len(next) {
		if from, to := l.At(old, i), l.At(next, i); !slices.Equal(from, to) {
			w.flag(true)
			w.count(uint32(i - last - 1))
			l.field.Elem.writeChange(w, from, to)
			last = i
		}
	}
	w.flag(false)
}

func (l *List) readChange(in *reader, r Record) {
	n, most := l.readLen(in), l.field.Cap
	if in.flag() {
		l.shift(r, in.upTo(most), int(unzigzag(uint32(in.upTo(2*most)))))
	}
	l.resize(r, n)
	for i := 0; in.flag(); i++ {
		if i += in.upTo(n - 1 - i); in.err == nil {
			l.field.Elem.readChange(in, l.At(r, i))
		}
	}
}

// resize is SetLen after a shift, which may have moved elements past the old length.
func (l *List) resize(r Record, n int) {
	if l.field.Kind == KindSlice {
		l.zeroFrom(r, n, l.field.Cap)
		r[l.field.at] = uint32(n)
	}
}

// shift removes by elements at an index or, if by is negative, inserts as many zero ones.
// Zeros come in at the end, and what passes the end is lost.
func (l *List) shift(r Record, at, by int) {
	n, most := len(l.zero), l.field.Cap
	rest, count := r[l.first+at*n:l.first+most*n], min(max(by, -by), most-at)
	if by > 0 {
		copy(rest, rest[count*n:])
		l.zeroFrom(r, most-count, most)
	} else {
		copy(rest[count*n:], rest)
		l.zeroFrom(r, at, at+count)
	}
}

// bestShift finds the shift at the first difference that leaves the fewest elements to
// send. So removing from a bag, or from the front of a queue, does not send the rest again.
func (l *List) bestShift(old, next Record) (at, best int) {
	n := l.Len(next)
	for at < n && slices.Equal(l.At(old, at), l.At(next, at)) {
		at++
	}
	// A shift costs about as much as an element.
	fewest := l.differing(old, next, at, 0, n) - 1
	try := func(by int) {
		if count := l.differing(old, next, at, by, fewest); count < fewest {
			best, fewest = by, count
		}
	}
	try(l.Len(old) - n)
	for by := 1; by <= min(maxShift, l.field.Cap) && fewest > 0; by++ {
		try(by)
		try(-by)
	}
	return at, best
}

// differing counts, up to limit, the elements of next from at on that old would lack after a shift.
func (l *List) differing(old, next Record, at, by, limit int) (count int) {
	for i := at; i < l.Len(next) && count < limit; i++ {
		had := l.zero
		if from := i + by; from >= at && from < l.field.Cap {
			had = l.At(old, from)
		}
		if !slices.Equal(had, l.At(next, i)) {
			count++
		}
	}
	return count
}
