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
	m := &Hasher{values: s.saved.Leaves()}
	name := func(path string, leaves []save.Leaf) {
		for _, leaf := range leaves {
			m.Names = append(m.Names, path+"."+leaf.Name)
		}
	}
	name(typeName(s.Values.Type), m.values)
	for i, t := range s.Tables {
		m.Names, m.tables = append(m.Names, "the rows of "+t.path), append(m.tables, t.saved.Leaves())
		name(t.path, m.tables[i])
	}
	for _, g := range s.grids {
		m.Names = append(m.Names, g.path)
	}
	return m
}

// Append appends the hashes of a normalized world.
func (m *Hasher) Append(dst []uint32, w *World) []uint32 {
	for i := range m.values {
		m.values[i].WriteForHash(&m.out, w.root)
		dst = m.cut(dst)
	}
	for i, t := range w.tables {
		for _, row := range t.rows {
			m.out.Uint(uint64(row.ID))
			m.out.Uint(uint64(row.owner)<<8 | uint64(row.cuts))
		}
		dst = m.cut(dst)
		for j := range m.tables[i] {
			for _, row := range t.rows {
				m.tables[i][j].WriteForHash(&m.out, row.Data)
			}
			dst = m.cut(dst)
		}
	}
	for i := range w.cells {
		w.cells[i].save(&m.out)
		dst = m.cut(dst)
	}
	return dst
}

func (m *Hasher) cut(dst []uint32) []uint32 {
	sum := save.Checksum(m.out.Buf)
	m.out.Buf = m.out.Buf[:0]
	return append(dst, sum)
}
