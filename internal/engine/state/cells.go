package state

import (
	"reflect"
	"slices"
	"unsafe"
)

// gridField mirrors game.Grid.
type gridField struct {
	size  GridSize
	cells []struct{}
}

// lentCells is a grid's memory, which the room reads, and the field through which the rules write it.
type lentCells struct {
	path   string
	field  *gridField
	own    gridField
	memory []byte
	staged []byte // scratch
}

// lend gives a game.Grid its size, and the cells that start at first.
func (w *World) lend(p part, size GridSize, cell reflect.Type, first unsafe.Pointer) {
	field, n := (*gridField)(unsafe.Add(w.root, p.offset)), size.Columns*size.Rows
	field.size = size
	reflect.NewAt(reflect.SliceOf(cell), unsafe.Pointer(&field.cells)).Elem().Set(reflect.SliceAt(cell, first, n))
	w.lent = append(w.lent, lentCells{path: p.path, field: field, own: *field, memory: unsafe.Slice((*byte)(first), n*int(cell.Size()))})
}

func (c *lentCells) first() *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(c.field.cells))) }

func (c *lentCells) replaced() bool { return c.first() != &c.memory[0] }

// reclaimCells makes it a copy when the rules assign one grid to another, as to swap two. Each gets its
// own memory back, with the values that it was given. A zero Grid gives zeros.
func (w *World) reclaimCells() {
	if !slices.ContainsFunc(w.lent, func(c lentCells) bool { return c.replaced() }) {
		return
	}
	for i := range w.lent {
		switch c := &w.lent[i]; {
		case c.first() == nil:
			c.staged = c.staged[:0]
		case c.field.size != c.own.size:
			panic("game: " + c.path + " was assigned a grid of another size")
		case c.replaced():
			c.staged = append(c.staged[:0], unsafe.Slice(c.first(), len(c.memory))...)
		}
	}
	for i := range w.lent {
		if c := &w.lent[i]; c.replaced() {
			clear(c.memory[copy(c.memory, c.staged):])
			*c.field = c.own
		}
	}
}
