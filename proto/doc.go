// Package proto holds the values that a gateway and its clients exchange: the
// bodies of the HTTP API, a room's welcome, error codes, and the parts of a
// snapshot that are the same in every game. Package client takes and returns them.
//
// The bytes on the wire are a promise, which docs/protocol.md, docs/snapshots.md
// and the golden files in testdata spell out. The Go code that reads and writes
// them is not, so it is in internal/wire (messages) and internal/wire/codec (schema,
// quantizer and snapshots).
package proto
