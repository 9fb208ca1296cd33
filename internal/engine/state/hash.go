package state

import (
	"github.com/roomtide/roomtide/internal/engine/save"
)

// Hasher hashes a world field by field, so that two runs can be compared without
// keeping either. A table's field has one hash for all its rows, and a trail
// counts by its length and head.
type Hasher struct {
	// Names says what each hash covers.
	Names []string

	values []save.Leaf
	tables [][]save.Leaf
	out    save.Writer
}

// NewHasher returns a Hasher for worlds of this schema.
func (s *Schema) NewHasher() *Hasher {
	h := &Hasher{values: s.saved.Leaves()}
	name := func(path string, leaves []save.Leaf) {
		for _, leaf := range leaves {
			h.Names = append(h.Names, path+"."+leaf.Name)
		}
	}
	name(typeName(s.Values.Type), h.values)
	for i, t := range s.Tables {
		h.Names, h.tables = append(h.Names, "the rows of "+t.path), append(h.tables, t.saved.Leaves())
		name(t.path, h.tables[i])
	}
	for _, g := range s.grids {
		h.Names = append(h.Names, g.path)
	}
	for _, m := range s.tilemaps {
		h.Names = append(h.Names, m.path)
	}
	return h
}

// Append appends the hashes of a normalized world.
func (h *Hasher) Append(dst []uint32, w *World) []uint32 {
	for i := range h.values {
		h.values[i].WriteForHash(&h.out, w.root)
		dst = h.cut(dst)
	}
	for i, t := range w.tables {
		for _, row := range t.rows {
			h.out.Uint(uint64(row.ID))
			h.out.Uint(uint64(row.owner)<<8 | uint64(row.cuts))
		}
		dst = h.cut(dst)
		for j := range h.tables[i] {
			for _, row := range t.rows {
				h.tables[i][j].WriteForHash(&h.out, row.Data)
			}
			dst = h.cut(dst)
		}
	}
	for i := range w.cells {
		w.cells[i].save(&h.out)
		dst = h.cut(dst)
	}
	for i := range w.tiles {
		dst = append(dst, save.Checksum(w.tiles[i].Cells))
	}
	return dst
}

func (h *Hasher) cut(dst []uint32) []uint32 {
	sum := save.Checksum(h.out.Buf)
	h.out.Buf = h.out.Buf[:0]
	return append(dst, sum)
}
