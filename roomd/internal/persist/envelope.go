package persist

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/roomtide/roomtide/internal/engine/save"
)

// What a worker stores in Redis is sealed: a version byte, the content, and a
// little-endian CRC-32C of both. A journal chunk's content is the core's entries.
// A checkpoint's is a uvarint length, a JSON header of that length, and the
// core's checkpoint.
const envelopeVersion = 1

func seal(dst []byte, parts ...[]byte) []byte {
	start := len(dst)
	dst = append(dst, envelopeVersion)
	for _, part := range parts {
		dst = append(dst, part...)
	}
	return endSeal(dst, start)
}

func endSeal(dst []byte, start int) []byte {
	return binary.LittleEndian.AppendUint32(dst, save.Checksum(dst[start:]))
}

func unseal(sealed []byte) ([]byte, error) {
	end := len(sealed) - crc32.Size
	if end < 1 || save.Checksum(sealed[:end]) != binary.LittleEndian.Uint32(sealed[end:]) {
		return nil, errors.New("its checksum does not match")
	}
	if sealed[0] != envelopeVersion {
		return nil, fmt.Errorf("it has version %d, and this release reads %d", sealed[0], envelopeVersion)
	}
	return sealed[1:end], nil
}

// Header is the worker's part of a checkpoint.
type Header struct {
	Timeline string `json:"timeline"`
	Build    string `json:"build"`
	// Epoch is the writer's, and Position the core's. Release 6278f7a neither writes nor reads them.
	Epoch    uint64 `json:"epoch,omitempty"`
	Position uint64 `json:"position,omitempty"`
	// LastTick is when the last tick was due, by the wall clock of the writer.
	LastTick time.Time `json:"last_tick"`
	// Away is the grace that each absent player has used, by session, in nanoseconds.
	Away map[string]time.Duration `json:"away,omitempty"`
}

// beginCheckpoint returns the start of a sealed checkpoint, with space for a state of some size. The
// core appends to it, so that a large state is not copied, and endSeal finishes it.
func beginCheckpoint(h Header, size int) ([]byte, error) {
	text, err := json.Marshal(h)
	out := save.Writer{Buf: append(make([]byte, 0, len(text)+size+16), envelopeVersion)}
	out.Bytes(text)
	return out.Buf, err
}

func unsealCheckpoint(sealed []byte) (h Header, state []byte, err error) {
	content, err := unseal(sealed)
	if err != nil {
		return h, nil, err
	}
	in := save.Reader{Buf: content}
	text := in.Bytes()
	if in.Err != nil {
		return h, nil, errors.New("its header is cut short")
	}
	return h, in.Buf, json.Unmarshal(text, &h)
}
