package recording

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// expand replaces a lone folder with the files of its latest room.
func expand(paths []string) ([]string, error) {
	if info, err := os.Stat(paths[0]); len(paths) > 1 || err != nil || !info.IsDir() {
		return paths, nil //nolint:nilerr // reading the file gives the error
	}
	entries, err := os.ReadDir(paths[0])
	if err != nil {
		return nil, err
	}
	var latest string
	var written time.Time
	rooms := map[string][]string{}
	for _, entry := range entries {
		// A file is named GAME-ROOM-TIME.
		name := entry.Name()
		end := strings.LastIndexByte(name, '-')
		info, err := entry.Info()
		if err != nil || info.IsDir() || end < 0 || !strings.HasSuffix(name, Extension) {
			continue
		}
		room := name[:end]
		if rooms[room] = append(rooms[room], filepath.Join(paths[0], name)); !info.ModTime().Before(written) {
			latest, written = room, info.ModTime()
		}
	}
	if latest == "" {
		return nil, fmt.Errorf("%s holds no file named GAME-ROOM-TIME%s, as --record writes them", paths[0], Extension)
	}
	return rooms[latest], nil
}
