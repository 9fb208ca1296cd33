// Package state holds a game's world without knowing its types.
package state

import (
	"unsafe"

	"github.com/roomtide/roomtide/proto"
)

type ID uint32
type Row struct {
	ID      ID
	Removed bool
	Data    unsafe.Pointer
}
type Table struct{}
type Moment struct{}
type View struct {
	Player proto.PlayerID
	Tick   proto.Tick
}
type Audience struct {
	Player              proto.PlayerID
	Players, Spectators bool
}
type Outlet struct{}
type Inlet struct{}
type Trail struct{}
type GridSize struct{ Columns, Rows int }

func Pointer[T any](p *T) unsafe.Pointer                { return unsafe.Pointer(p) }
func (*Table) Add(proto.PlayerID) (ID, unsafe.Pointer)  { return 0, nil }
func (*Table) Remove(ID)                                {}
func (*Table) Clear()                                   {}
func (*Table) Get(ID) unsafe.Pointer                    { return nil }
func (*Table) Find(ID) *Row                             { return nil }
func (*Table) IDOf(proto.PlayerID) ID                   { return 0 }
func (*Table) Owner(ID) proto.PlayerID                  { return 0 }
func (*Table) SetOwner(ID, proto.PlayerID)              {}
func (*Table) Len() int                                 { return 0 }
func (*Table) Cap() int                                 { return 0 }
func (*Table) Rows() []*Row                             { return nil }
func (*Table) Teleport(ID)                              {}
func (*Table) Near(_, _, _ float64, _ func(*Row) bool)  {}
func (*Table) Reindex()                                 {}
func (*Table) Moment(float64) Moment                    { return Moment{} }
func (*Table) Rewind(*Row, Moment, unsafe.Pointer) bool { return false }
func (*View) Filter(*Table, func(*Row) bool)            {}
func (*View) Near(_ *Table, _, _, _ float64)            {}
func (*View) Shown(*Table, ID) bool                     { return false }
func (*Outlet) Send(Audience, unsafe.Pointer)           {}
func (*Inlet) Len() int                                 { return 0 }
func (*Inlet) Read(int, unsafe.Pointer) proto.PlayerID  { return 0 }
func (*Trail) Append(_, _ float64)                      {}
func (*Trail) Trim(int)                                 {}
func (*Trail) Len() int                                 { return 0 }
func (*Trail) At(int) (x, y float64)                    { return }
func (*Trail) Near(_, _, _ float64, _ func(int) bool)   {}
