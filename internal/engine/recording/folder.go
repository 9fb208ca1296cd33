package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxFile is the size in bytes of the largest recording. A replay holds it in memory.
	maxFile = 512 << 20
	// maxWaiting is how much of a room's recording may wait for the disk. Past it
	// ticks are dropped, and the recording goes on from a new checkpoint.
	maxWaiting = 8 << 20
	// writeEvery bounds what a crash loses.
	writeEvery = 250 * time.Millisecond
	// measureEvery is how soon the folder notices files that others removed or wrote.
	measureEvery = 10 * time.Second
)

var errFull = errors.New("the recording is at a limit")

// Folder is where one worker's recordings go.
type Folder struct {
	path    string
	limit   int64
	moves   bool // see MoveTo
	log     *slog.Logger
	logs    *rate.Limiter
	writers sync.WaitGroup
	writing sync.Map // has the paths of the files that this worker began: true until it is done with them

	mu       sync.Mutex // never taken by a room
	used     int64
	measured time.Time
}

// OpenFolder makes the folder if need be. Recording stops while the recordings in it take limit bytes.
func OpenFolder(path string, limit int64, log *slog.Logger) (*Folder, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	probe, err := os.CreateTemp(path, ".probe")
	if err != nil {
		return nil, err
	}
	return &Folder{path: path, limit: limit, log: log, logs: rate.NewLimiter(0.1, 5)}, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Wait finishes the recordings of closed rooms. One whose room hangs is left as it is after a few seconds.
func (f *Folder) Wait() {
	done := make(chan struct{})
	go func() { f.writers.Wait(); close(done) }()
	select {
	case <-done:
	case <-time.After(5 * time.Second):
	}
}

func (f *Folder) reserve(size int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.measured) > measureEvery {
		entries, _ := os.ReadDir(f.path) // a write will meet the same error
		f.used, f.measured = 0, time.Now()
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), Extension) {
				f.used += info.Size()
			}
		}
	}
	if f.used+int64(size) > f.limit {
		return false
	}
	f.used += int64(size)
	return true
}

// file carries one room's chunks to the goroutine that writes them.
type file struct {
	closed chan struct{}

	mu      sync.Mutex
	waiting []byte
	end     string // once set, nothing is added
	dropped bool
}

func (f *Folder) open(h Header) *file {
	out := &file{closed: make(chan struct{})}
	path := filepath.Join(f.path, fmt.Sprintf("%s-%s-%s%s", h.Game, h.Room, h.Started.Format("20060102T150405.000"), Extension))
	f.writing.Store(path, true)
	f.writers.Go(func() {
		err := f.write(path, h, out)
		if f.moves {
			f.writing.Store(path, false)
		} else {
			f.writing.Delete(path)
		}
		out.close(endFull)
		if errors.Is(err, errFull) {
			err = fmt.Errorf("a file may take %d MiB, and the folder what --record-limit allows", maxFile>>20)
		}
		if err != nil && f.logs.Allow() {
			f.log.Warn("the room is no longer recorded", "room", h.Room, "file", path, "error", err)
		}
	})
	return out
}

// add reports false if it dropped the chunk.
func (f *file) add(kind byte, content []byte) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.end != "" || len(f.waiting) > maxWaiting {
		f.dropped = true
		return false
	}
	f.waiting = appendChunk(f.waiting, kind, content)
	return true
}

// caughtUp reports whether the file is open and has room.
func (f *file) caughtUp() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.end == "" && len(f.waiting) == 0
}

func (f *file) close(why string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.end == "" {
		f.end = why
		close(f.closed)
	}
}

// take swaps the waiting chunks for an empty buffer.
func (f *file) take(empty []byte) (chunks []byte, end string, dropped bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	chunks, end, dropped = f.waiting, f.end, f.dropped
	f.waiting, f.dropped = empty, false
	return chunks, end, dropped
}

func (f *Folder) write(path string, h Header, from *file) (err error) {
	h.Program = program()
	header, err := json.Marshal(h)
	if err != nil {
		return err
	}
	chunks := appendChunk([]byte(magic+version+"\n"), kindHeader, header)
	if !f.reserve(len(chunks)) {
		return errFull
	}
	disk, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, disk.Close()) }()
	f.log.Info("recording", "room", h.Room, "file", path)

	ticker := time.NewTicker(writeEvery)
	defer ticker.Stop()
	size, end := 0, ""
	for end == "" {
		if len(chunks) > 0 {
			if _, err := disk.Write(chunks); err != nil {
				return err
			}
		}
		select {
		case <-ticker.C:
		case <-from.closed:
		}
		var dropped bool
		if chunks, end, dropped = from.take(chunks[:0]); dropped && f.logs.Allow() {
			f.log.Warn("the disk is too slow, so the recording has a gap", "room", h.Room, "file", path)
		}
		if size += len(chunks); size > maxFile || len(chunks) > 0 && !f.reserve(len(chunks)) {
			chunks, end, err = nil, endFull, errFull
		}
	}
	_, last := disk.Write(appendChunk(chunks, kindEnd, []byte(end)))
	if last != nil {
		return last
	}
	return err
}
