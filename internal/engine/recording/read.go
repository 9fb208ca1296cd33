package recording

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/proto"
)

// Recording is one room's history, from one file or from one for each of its workers.
type Recording struct {
	// Header is that of the first file.
	Header
	// Notes say what a viewer should know, such as where a file is cut short.
	Notes []string
	// Ending says how the last file ends.
	Ending string

	entries []entry // by tick; the first is a checkpoint
	damage  error   // of the first file that has any
}

// entry is a checkpoint or a tick.
type entry struct {
	file       *Header
	tick       proto.Tick
	checkpoint []byte
	// follows is set on a checkpoint that the entries before it lead to.
	follows         bool
	journal, hashes []byte
	// fatal is set on what a room consumed as it failed, which has no hashes.
	fatal bool
}

// part is one file.
type part struct {
	Header
	path    string
	entries []entry
	end     string // empty if the file is cut short or damaged
	unread  int
	damaged bool // what is unread is more than a chunk that was cut short
}

// Read reads the files of one room, given in any order. A folder on its own stands
// for the room in it that was written to last.
func Read(paths ...string) (*Recording, error) {
	paths, err := expand(paths)
	if err != nil {
		return nil, err
	}
	var parts []*part
	for _, path := range paths {
		p, err := readPart(path)
		if err != nil {
			return nil, err
		}
		if len(parts) > 0 && p.Room != parts[0].Room {
			return nil, fmt.Errorf("%s is of room %.64q and %s of room %.64q: replay one room at a time", paths[0], parts[0].Room, path, p.Room)
		}
		parts = append(parts, p)
	}
	slices.SortFunc(parts, func(a, b *part) int {
		return cmp.Or(cmp.Compare(a.entries[0].tick, b.entries[0].tick), a.Started.Compare(b.Started))
	})
	r := &Recording{Header: parts[0].Header}
	for i, p := range parts {
		if p.damaged && r.damage == nil {
			r.damage = fmt.Errorf("%s is damaged after tick %d, so its last %d bytes cannot be verified", p.path, p.entries[len(p.entries)-1].tick, p.unread)
		}
		// After a crash the next worker starts from before the last ticks, and undoes them.
		kept := sort.Search(len(r.entries), func(i int) bool { return r.entries[i].tick > p.entries[0].tick })
		r.entries = append(r.entries[:kept], p.entries...)
		if r.Ending = p.ending(); i < len(parts)-1 && p.end != string(engine.Moved) {
			if p.end == string(engine.Dropped) { // and it had not emptied, since it went on
				r.Ending = fmt.Sprintf("Its worker lost the room at tick %d.", r.Last())
			}
			r.Notes = append(r.Notes, fmt.Sprintf("%s The next file starts at tick %d.", r.Ending, parts[i+1].entries[0].tick))
		}
	}
	for i, e := range r.entries[1:] {
		if before := r.entries[i]; e.checkpoint != nil && e.tick > before.tick && e.file == before.file {
			r.Notes = append(r.Notes, fmt.Sprintf("Ticks %d to %d were not recorded.", before.tick+1, e.tick))
		}
	}
	if here := program(); slices.ContainsFunc(parts, func(p *part) bool { return p.Program != here }) {
		r.Notes = append(r.Notes, "Another build made this recording. If the rules have changed since, it plays differently between checkpoints.")
	}
	return r, nil
}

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

// First returns the tick at which the recording starts.
func (r *Recording) First() proto.Tick { return r.entries[0].tick }

// Last returns the last tick.
func (r *Recording) Last() proto.Tick { return r.entries[len(r.entries)-1].tick }

func (p *part) ending() string {
	last := p.entries[len(p.entries)-1].tick
	switch p.end {
	case "":
		if p.damaged {
			return fmt.Sprintf("The file is damaged after tick %d, and its last %d bytes cannot be read.", last, p.unread)
		}
		damage := ""
		if p.unread > 0 {
			damage = fmt.Sprintf(", and the %d bytes after that are incomplete", p.unread)
		}
		return fmt.Sprintf("The file is cut short at tick %d%s. Its worker may have crashed, or may still be writing.", last, damage)
	case string(engine.Ended):
		return fmt.Sprintf("The room ended at tick %d.", last)
	case string(engine.Failed):
		return fmt.Sprintf("The room failed at tick %d.", last)
	case string(engine.Moved):
		return fmt.Sprintf("The room left this worker at tick %d. To play on, name its later files too.", last)
	case endFull:
		return fmt.Sprintf("The recording reached a size limit at tick %d.", last)
	}
	return fmt.Sprintf("The room emptied, or its worker lost it, at tick %d.", last)
}

func readPart(path string) (*part, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	p := &part{path: path}
	if err := p.read(f); err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return p, nil
}

// read refuses a file of another kind by its first bytes.
func (p *part) read(file io.Reader) error {
	const longestFirstLine = 64
	// Anything past the limit is no part of a recording, and counts as damage.
	in := bufio.NewReader(io.LimitReader(file, maxFile+1<<20))
	start, err := in.Peek(longestFirstLine)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("cannot be read: %w", err)
	}
	if _, err := afterFirstLine(start); err != nil {
		return err
	}
	data, err := io.ReadAll(in)
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	return p.parse(data)
}

var errEmpty = errors.New("is cut short before its first checkpoint, so there is nothing to play")

// afterFirstLine checks the line that names the format, and returns what follows it.
func afterFirstLine(data []byte) ([]byte, error) {
	line, rest, whole := bytes.Cut(data, []byte("\n"))
	switch has, ours := bytes.CutPrefix(line, []byte(magic)); {
	case !whole && bytes.HasPrefix([]byte(magic+version), line):
		return nil, errEmpty
	case !ours:
		return nil, errors.New("is not a Roomtide recording")
	case string(has) != version:
		return nil, fmt.Errorf("has format version %.20q, and this release reads version %s", has, version)
	}
	return rest, nil
}

func (p *part) parse(data []byte) error {
	data, err := afterFirstLine(data)
	if err != nil {
		return err
	}
	kind, content, data, ok := nextChunk(data)
	if !ok || kind != kindHeader || json.Unmarshal(content, &p.Header) != nil || p.TickRate < 1 {
		return errors.New("is cut short or damaged in its header, so there is nothing to play")
	}
	for len(data) > 0 && p.end == "" {
		kind, content, rest, ok := nextChunk(data)
		if !ok || !p.add(kind, content) {
			break
		}
		data = rest
	}
	if p.unread = len(data); len(p.entries) == 0 {
		return errEmpty
	}
	p.damaged = len(data) > 0 && (p.end != "" || !cutShort(data))
	last := &p.entries[len(p.entries)-1]
	last.fatal = p.end == string(engine.Failed) && last.checkpoint == nil && len(last.hashes) == 0
	return nil
}

// add reports false for a chunk that is out of place.
func (p *part) add(kind byte, content []byte) bool {
	if kind == kindEnd {
		p.end = string(content)
	}
	if kind != kindCheckpoint && kind != kindTick {
		return true
	}
	in := save.Reader{Buf: content}
	e, n := entry{file: &p.Header, tick: proto.Tick(in.Uint32())}, len(p.entries)
	if kind == kindCheckpoint {
		e.checkpoint, e.follows = in.Buf, n > 0 && p.entries[n-1].tick == e.tick
	} else {
		e.journal = in.Bytes()
		e.hashes = in.Buf
	}
	if in.Err != nil || n == 0 && kind == kindTick || n > 0 && e.tick < p.entries[n-1].tick {
		return false
	}
	p.entries = append(p.entries, e)
	return true
}
