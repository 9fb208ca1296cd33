// Package codec turns a game's world, inputs, commands and events into bytes and
// back: the schema, the quantizer and the snapshot codec. It does no I/O.
//
// docs/snapshots.md describes the same bytes in prose.
package codec
