// Package room implements the room core.
package room

import (
	"math/rand/v2"

	"github.com/roomtide/roomtide/internal/core"
	"github.com/roomtide/roomtide/proto"
)

type Host struct{}

func (Host) ID() string                           { return "" }
func (Host) Tick() proto.Tick                     { return 0 }
func (Host) TickRate() int                        { return 1 }
func (Host) Rand() *rand.Rand                     { return nil }
func (Host) Seats() int                           { return 0 }
func (Host) Option(string) int                    { return 0 }
func (Host) Choice(string) string                 { return "" }
func (Host) EachPlayer(func(proto.PlayerID) bool) {}
func (Host) NumPlayers() int                      { return 0 }
func (Host) Profile(proto.PlayerID) core.Profile  { return core.Profile{} }
func (Host) Connected(proto.PlayerID) bool        { return false }
func (Host) Kick(proto.PlayerID, string)          {}
func (Host) End(any)                              {}
func (Host) SetSendInterval(int)                  {}
