package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math"
	"math/bits"
)

const (
	// ChunkSide is the side, in cells, of the squares in which a tile map travels.
	ChunkSide  = 32
	chunkCells = ChunkSide * ChunkSide

	// MaxTilemapSide is the most cells along a side.
	MaxTilemapSide  = 4096
	maxTilemapCells = 1 << 22

	// editGapOrder is the exp-Golomb order of the gaps between a chunk's edited cells.
	editGapOrder = 4
)

// Tilemap describes a rectangle of whole numbers, of which each viewer is sent a region.
type Tilemap struct {
	Name   string `json:"name"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// Cell is an integer, an enum or a bool. It needs no name.
	Cell Field `json:"cell"`

	across, chunks int // how many chunks lie side by side, and how many there are
}

func (m *Tilemap) compile() error {
	if min(m.Width, m.Height) < 1 || max(m.Width, m.Height) > MaxTilemapSide || m.Width*m.Height > maxTilemapCells {
		return fmt.Errorf("it has at most %d cells a side, and %d in all", MaxTilemapSide, maxTilemapCells)
	}
	if k := m.Cell.Kind; k != KindInt && k != KindEnum && k != KindBool {
		return errors.New("a cell must be an integer of at most 32 bits, an enum or a bool")
	}
	m.across = (m.Width + ChunkSide - 1) / ChunkSide
	m.chunks = m.across * ((m.Height + ChunkSide - 1) / ChunkSide)
	return m.Cell.compile(place{message: true})
}

// bounds returns a chunk's cells. Those at the right and at the bottom may be cut short.
func (m *Tilemap) bounds(chunk int) image.Rectangle {
	x, y := chunk%m.across*ChunkSide, chunk/m.across*ChunkSide
	return image.Rect(x, y, min(x+ChunkSide, m.Width), min(y+ChunkSide, m.Height))
}

func (m *Tilemap) chunkBits() uint { return uint(bits.Len(uint(m.chunks - 1))) }

// Tiles is the memory of a tile map: integers of Size bytes, little-endian, line after line.
// It is the game's own, so that a map which nobody looks at costs nothing in a tick.
type Tiles struct {
	Cells  []byte
	Size   int
	Signed bool
	// Saturated, if set, is told of each cell that is sent while out of range.
	Saturated func(x, y int, n int64)

	received []bool // by chunk, in a decoder
}

// At returns cell i. An unsigned one of over 63 bits saturates.
func (t Tiles) At(i int) int64 {
	var u uint64
	switch cell := t.Cells[i*t.Size:]; t.Size {
	case 1:
		u = uint64(cell[0])
	case 2:
		u = uint64(binary.LittleEndian.Uint16(cell))
	case 4:
		u = uint64(binary.LittleEndian.Uint32(cell))
	default:
		u = binary.LittleEndian.Uint64(cell)
	}
	if spare := 64 - 8*t.Size; t.Signed {
		return int64(u<<spare) >> spare
	}
	return int64(min(u, math.MaxInt64))
}

// Set stores in cell i the nearest to n that it can hold.
func (t Tiles) Set(i int, n int64) {
	low, high := int64(0), int64(math.MaxInt64)>>max(63-8*t.Size, 0)
	if t.Signed {
		high = math.MaxInt64 >> (64 - 8*t.Size)
		low = -high - 1
	}
	var cell [8]byte
	binary.LittleEndian.PutUint64(cell[:], uint64(min(max(n, low), high)))
	copy(t.Cells[i*t.Size:], cell[:t.Size])
}

// newTiles returns the least memory that holds every value of a cell.
func (m *Tilemap) newTiles() Tiles {
	t := Tiles{Size: 1, Signed: m.Cell.Min < 0, received: make([]bool, m.chunks)}
	reach := m.Cell.Max
	if t.Signed {
		reach = 2 * max(m.Cell.Max, -m.Cell.Min-1)
	}
	for reach >= math.Ldexp(1, 8*t.Size) {
		t.Size *= 2
	}
	t.Cells = make([]byte, m.Width*m.Height*t.Size)
	return t
}

// Received reports whether a decoder's tiles have ever been sent the cell at (x, y).
func (m *Tilemap) Received(t Tiles, x, y int) bool {
	return image.Pt(x, y).In(image.Rect(0, 0, m.Width, m.Height)) && t.received[y/ChunkSide*m.across+x/ChunkSide]
}

// lanes quantizes a chunk into dst, line after line, and returns it with the length of a line.
func (m *Tilemap) lanes(dst *[chunkCells]uint32, t Tiles, chunk int) (lanes []uint32, width int) {
	b, low, top := m.bounds(chunk), m.Cell.low, int64(m.Cell.top)
	lanes = dst[:0]
	for y := b.Min.Y; y < b.Max.Y; y++ {
		for x := b.Min.X; x < b.Max.X; x++ {
			n := t.At(y*m.Width + x)
			if (n < low || n > low+top) && t.Saturated != nil {
				t.Saturated(x, y, n)
			}
			lanes = append(lanes, uint32(min(max(n, low), low+top)-low))
		}
	}
	return lanes, b.Dx()
}

// writeRuns codes a whole chunk as runs, each of one value or a copy of the line above.
func (m *Tilemap) writeRuns(w *writer, lanes []uint32, width int) {
	for i := 0; i < len(lanes); {
		same, above := 1, 0
		for i+same < len(lanes) && lanes[i+same] == lanes[i] {
			same++
		}
		for i >= width && i+above < len(lanes) && lanes[i+above] == lanes[i+above-width] {
			above++
		}
		if !w.flag(above >= same) {
			w.put(lanes[i], uint(m.Cell.Bits))
		}
		w.count(uint32(max(same, above) - 1))
		i += max(same, above)
	}
}

// writeEdits codes the cells in which next differs from old.
func (m *Tilemap) writeEdits(w *writer, old, next []uint32) {
	last := -1
	for i, q := range next {
		if q != old[i] {
			w.flag(true)
			w.golomb(uint32(i-last-1), editGapOrder)
			w.put(q, uint(m.Cell.Bits))
			last = i
		}
	}
	w.flag(false)
}

// readChunk reads a chunk's number, and then its runs or its edits.
func (m *Tilemap) readChunk(in *reader, t Tiles) {
	chunk := int(in.within(in.get(m.chunkBits()), uint32(m.chunks-1)))
	b := m.bounds(chunk)
	n := b.Dx() * b.Dy()
	cell := func(i int) int { return (b.Min.Y+i/b.Dx())*m.Width + b.Min.X + i%b.Dx() }
	value := func() int64 { return int64(in.within(in.get(uint(m.Cell.Bits)), m.Cell.top)) + m.Cell.low }
	if !in.flag() {
		for i := 0; in.flag(); i++ {
			if gap := int64(in.golomb(editGapOrder)); gap >= int64(n-i) {
				in.fail(errRange)
			} else if i += int(gap); t.received[chunk] {
				t.Set(cell(i), value())
			} else {
				value()
			}
		}
		return
	}
	for i := 0; i < n && in.err == nil; {
		copies, v := in.flag(), int64(0)
		if !copies {
			v = value()
		} else if i < b.Dx() {
			in.fail(errRange)
			return
		}
		for end := i + 1 + in.upTo(n-i-1); i < end; i++ {
			if copies {
				v = t.At(cell(i) - m.Width)
			}
			t.Set(cell(i), v)
		}
	}
	t.received[chunk] = true
}
