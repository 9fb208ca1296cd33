package archive

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

// A room file, in the archive or from an export, is gzip. That holds a line of JSON,
// and then the room's checkpoint and the chunks of its journal, as Redis had them.
const fileVersion = 1

const (
	// MaxFile is the size in bytes of the largest room file, before or after its compression.
	MaxFile = 64 << 20
	maxHead = 1 << 20
)

type head struct {
	Format  int           `json:"roomtide_room"`
	Room    string        `json:"room"`
	Sleeper store.Sleeper `json:"sleeper"`
	// Sizes has the checkpoint's, and then each chunk's.
	Sizes []int `json:"sizes"`
}

// ErrDamaged means that reading a file again would not help.
var ErrDamaged = errors.New("not a sound room file")

// Encode writes a room file.
func Encode(to io.Writer, b store.Bundle) error {
	parts := append([][]byte{b.Checkpoint}, b.Journal...)
	h := head{Format: fileVersion, Room: b.Room, Sleeper: b.Sleeper}
	h.Sleeper.Archived = false
	for _, part := range parts {
		h.Sizes = append(h.Sizes, len(part))
	}
	zipped, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // the level is valid
	err := json.NewEncoder(zipped).Encode(h)
	for _, part := range parts {
		_, _ = zipped.Write(part) // Close repeats the error
	}
	return errors.Join(err, zipped.Close())
}

// Decode reads a room file. An error is the reader's own, or ErrDamaged.
func Decode(from io.Reader) (store.Bundle, error) { return decode(from, false) }

// source tells a reader's failure from a fault in what it has read.
type source struct {
	io.Reader
	failure error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil && err != io.EOF {
		s.failure = err
	}
	return n, err
}

func decode(from io.Reader, headOnly bool) (store.Bundle, error) {
	in := &source{Reader: from}
	b, err := parse(in, headOnly)
	if err != nil && in.failure != nil {
		return b, in.failure
	} else if err != nil {
		return b, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return b, nil
}

func parse(from io.Reader, headOnly bool) (b store.Bundle, err error) {
	in, err := gzip.NewReader(from)
	if err != nil {
		return b, err
	}
	content := &io.LimitedReader{R: in, N: maxHead}
	var h head
	line := json.NewDecoder(content)
	switch err := line.Decode(&h); {
	case err != nil:
		return b, err
	case h.Format != fileVersion:
		return b, fmt.Errorf("it has version %d, and this release reads %d", h.Format, fileVersion)
	case !ident.Valid(h.Room) || len(h.Sizes) == 0 || h.Sizes[0] == 0:
		return b, errors.New("it names no room, or has no checkpoint")
	}
	b = store.Bundle{Room: h.Room, Sleeper: h.Sleeper}
	if err := b.Check(); err != nil || headOnly {
		return b, err
	}
	content.N = MaxFile
	rest, err := io.ReadAll(io.MultiReader(line.Buffered(), content))
	if err != nil {
		return b, err
	}
	rest = rest[min(len(rest), 1):] // the line's end
	parts := make([][]byte, len(h.Sizes))
	for i, size := range h.Sizes {
		if size < 0 || size > len(rest) {
			return b, errors.New("it is cut short")
		}
		parts[i], rest = rest[:size], rest[size:]
	}
	if len(rest) > 0 {
		return b, errors.New("it is longer than its first line says")
	}
	b.Checkpoint, b.Journal = parts[0], parts[1:]
	return b, nil
}
