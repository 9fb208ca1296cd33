package proto

import "slices"

// A grid is coded line by line, as differences from the previous snapshot or,
// in a keyframe, from the line above. An unchanged line costs one bit.

// firstGridMagnitude expects differences of a step or two.
const firstGridMagnitude = 8

func (g *Grid) lineWords() int { return g.Width * g.Cell.words }

// writeUpdate codes the step from old to next, and brings old up to date.
func (g *Grid) writeUpdate(w *writer, old, next Record) (changed bool) {
	if !w.flag(!slices.Equal(old, next)) {
		return false
	}
	m := int32(firstGridMagnitude)
	for at, n := 0, g.lineWords(); at < len(next); at += n {
		m = g.writeLine(w, old[at:at+n], next[at:at+n], m)
	}
	copy(old, next)
	return true
}

func (g *Grid) readUpdate(in *reader, cells Record) {
	if !in.flag() {
		return
	}
	m := int32(firstGridMagnitude)
	for at, n := 0, g.lineWords(); at < len(cells); at += n {
		m = g.readLine(in, cells[at:at+n], m)
	}
}

func (g *Grid) writeEntry(w *writer, cells Record) {
	m, above := int32(firstGridMagnitude), g.zeroLine
	for line := range slices.Chunk(cells, g.lineWords()) {
		m, above = g.writeLine(w, above, line, m), line
	}
}

func (g *Grid) readEntry(in *reader, cells Record) {
	m, above := int32(firstGridMagnitude), g.zeroLine
	for line := range slices.Chunk(cells, g.lineWords()) {
		copy(line, above)
		m, above = g.readLine(in, line, m), line
	}
}

func (g *Grid) writeLine(w *writer, base, line Record, m int32) int32 {
	if w.flag(!slices.Equal(base, line)) {
		for i, q := range line {
			u := zigzag(wrap(q-base[i], uint(g.Cell.Bits)))
			w.rice(u, m)
			m = adapt(m, u)
		}
	}
	return m
}

func (g *Grid) readLine(in *reader, line Record, m int32) int32 {
	if width := uint(g.Cell.Bits); in.flag() {
		for i, q := range line {
			u := in.rice(m, width)
			line[i] = in.within((q+uint32(unzigzag(u)))&mask(width), g.Cell.top)
			m = adapt(m, u)
		}
	}
	return m
}
