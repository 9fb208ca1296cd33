package recording

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	moveEvery = time.Second
	// abandonedAfter is when a file that another process began, and no longer writes to, counts as finished.
	abandonedAfter = 5 * time.Minute
	// moveTimeout is for one pass over the folder, and lastMoveTimeout for the pass before an exit.
	moveTimeout     = 10 * time.Minute
	lastMoveTimeout = 5 * time.Second
)

// MoveTo gives each finished file to put, and removes it once that has succeeded. Call it before any
// room is recorded. The returned function makes a last pass, and leaves the rest to the folder's next worker.
func (f *Folder) MoveTo(put func(ctx context.Context, room, file string) error) (stop func()) {
	f.moves = true
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ticks := time.Tick(moveEvery); ; {
			select {
			case <-ticks:
				f.moveFinished(ctx, moveTimeout, put)
			case <-ctx.Done():
				f.moveFinished(context.Background(), lastMoveTimeout, put)
				return
			}
		}
	}()
	return func() { cancel(); <-done }
}

func (f *Folder) moveFinished(ctx context.Context, limit time.Duration, put func(ctx context.Context, room, file string) error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	entries, _ := os.ReadDir(f.path) // a write will meet the same error
	for _, entry := range entries {
		path, parts := filepath.Join(f.path, entry.Name()), strings.Split(entry.Name(), "-") // GAME-ROOM-TIME
		writing, ours := f.writing.Load(path)
		if len(parts) < 3 || !strings.HasSuffix(path, Extension) || writing == true {
			continue
		} else if info, err := entry.Info(); err != nil || !ours && time.Since(info.ModTime()) < abandonedAfter {
			continue
		}
		err := put(ctx, parts[len(parts)-2], path)
		if err == nil {
			err = os.Remove(path)
		}
		if err != nil {
			if f.logs.Allow() {
				f.log.Warn("a recording could not be archived, and stays in its folder for now", "file", path, "error", err)
			}
			return
		}
		f.writing.Delete(path)
	}
}
