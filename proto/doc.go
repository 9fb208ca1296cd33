// Package proto is Roomtide's wire: the schema, the quantizer, the snapshot
// codec and the messages between a client and a gateway. It does no I/O.
//
// docs/protocol.md and docs/snapshots.md describe the same bytes in prose.
package proto

// Subprotocol is the WebSocket subprotocol that a client must offer.
const Subprotocol = "roomtide.v1"

// Tick counts a room's fixed steps.
type Tick uint32

// PlayerID names a player within one room. It is never reused there, and zero
// means nobody: a spectator's id, or the owner of a row that has none.
type PlayerID uint32
