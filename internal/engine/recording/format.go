// Package recording writes a room's checkpoints and journal to a file, reads them
// back, and runs them again.
package recording

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/proto"
)

// A file is the line "roomtide recording 1" and then chunks:
//
//	kind      1 byte
//	content   uvarint length, and that many bytes
//	checksum  4 bytes: CRC-32C of the above
//
// A reader skips kinds that it does not know. The header is first, and a
// checkpoint comes before any tick that does not follow the one before it.
const (
	magic   = "roomtide recording "
	version = "1"
	// Extension ends the name of every recording.
	Extension = ".rtrec"
)

const (
	kindHeader     = 'H' // a Header, as JSON
	kindCheckpoint = 'C' // a uvarint tick, and the core's checkpoint after it
	// A uvarint tick, the journal up to its end as a length and bytes, and then each
	// hash that changed, as a uvarint index and 4 bytes. A checkpoint zeroes all hashes.
	kindTick = 'T'
	kindEnd  = 'E' // an engine.Exit, or endFull
)

// endFull ends a recording that reached a limit.
const endFull = "full"

// Header says what a file is a recording of.
type Header struct {
	Game     string    `json:"game"`
	Room     string    `json:"room"`
	TickRate int       `json:"tick_rate"`
	Started  time.Time `json:"started"`
	// Program is a hash of the executable, since a game's build does not cover its rules.
	Program string `json:"program"`
	// HashNames names what each of a tick's hashes covers.
	HashNames []string `json:"marks"`
}

func appendChunk(dst []byte, kind byte, content []byte) []byte {
	w := save.Writer{Buf: append(dst, kind)}
	w.Bytes(content)
	w.Fixed32(save.Checksum(w.Buf[len(dst):]))
	return w.Buf
}

// nextChunk reports false if data does not start with a whole, sound chunk.
func nextChunk(data []byte) (kind byte, content, rest []byte, ok bool) {
	in := save.Reader{Buf: data}
	_, content, sum := in.Take(1), in.Bytes(), in.Fixed32()
	if in.Err != nil || sum != save.Checksum(data[:len(data)-len(in.Buf)-4]) {
		return 0, nil, nil, false
	}
	return data[0], content, in.Buf, true
}

// cutShort reports whether the rest of a file, which has no sound chunk at its start, is what a writer leaves
// that stops in the middle of one. A damaged length looks the same, but then the file still ends with a sound chunk.
func cutShort(rest []byte) bool {
	if chunkSize(rest) <= uint64(len(rest)) {
		return false
	}
	for ; len(rest) > 0; rest = rest[1:] {
		if chunkSize(rest) == uint64(len(rest)) {
			if kind, _, _, sound := nextChunk(rest); sound && (kind == kindTick || kind == kindCheckpoint || kind == kindEnd) {
				return false
			}
		}
	}
	return true
}

// chunkSize returns the size that the chunk at the start of data claims, or more than any file's if that cannot be read.
func chunkSize(data []byte) uint64 {
	length, n := binary.Uvarint(data[1:])
	if n <= 0 || length > maxFile {
		return math.MaxUint64
	}
	return 1 + uint64(n) + length + 4
}

// appendTick also brings last up to hashes.
func appendTick(dst []byte, tick proto.Tick, journal []byte, last, hashes []uint32) []byte {
	w := save.Writer{Buf: dst}
	w.Uint(uint64(tick))
	w.Bytes(journal)
	for i, hash := range hashes {
		if hash != last[i] {
			w.Uint(uint64(i))
			w.Fixed32(hash)
			last[i] = hash
		}
	}
	return w.Buf
}

// applyHashes brings hashes up to a tick's changes.
func applyHashes(hashes []uint32, changes []byte) {
	for in := (save.Reader{Buf: changes}); len(in.Buf) > 0; {
		if i, hash := in.Uint(), in.Fixed32(); in.Err == nil && i < uint64(len(hashes)) {
			hashes[i] = hash
		}
	}
}

// program is replaced in tests.
var program = ident.Program
