package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sort"
	"strings"

	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/proto"
)

// Cursor runs a recording through a game's rules.
type Cursor struct {
	// Room is another after a Seek, and after a Step that met a checkpoint which it
	// had to take. It has no viewers then.
	Room *room.Room

	recording *Recording
	game      *room.Game
	next      int // in the entries

	hasher   *room.Hasher
	file     *Header
	recorded []uint32 // the file's hashes
	place    []int    // of each in hasher.Names, or -1
}

// PanicError is a panic of the rules.
type PanicError struct {
	Tick  proto.Tick
	Value any
	Stack []byte
}

func (e *PanicError) Error() string {
	return fmt.Sprintf("the rules panic at tick %d: %v", e.Tick, e.Value)
}

func caught(err *error, tick proto.Tick) {
	if p := recover(); p != nil {
		*err = &PanicError{tick, p, debug.Stack()}
	}
}

// Open returns a cursor at the start of the recording.
func (r *Recording) Open(g *room.Game) (*Cursor, error) {
	c := &Cursor{recording: r, game: g, hasher: g.NewHasher()}
	return c, c.restore(0)
}

func (c *Cursor) restore(i int) (err error) {
	e := &c.recording.entries[i]
	defer caught(&err, e.tick)
	restored, err := c.game.Restore(e.checkpoint)
	if err != nil {
		return fmt.Errorf("at tick %d: %w", e.tick, err)
	}
	c.Room, c.next = restored.(*room.Room), i+1
	if c.file != e.file {
		c.file, c.recorded, c.place = e.file, make([]uint32, len(e.file.HashNames)), nil
		for _, name := range e.file.HashNames {
			c.place = append(c.place, slices.Index(c.hasher.Names, name))
		}
	}
	clear(c.recorded)
	return nil
}

// Tick returns where the cursor is. That is the room's tick, unless other rules have ended the room early.
func (c *Cursor) Tick() proto.Tick { return c.recording.entries[c.next-1].tick }

// Done reports whether the cursor is at the end.
func (c *Cursor) Done() bool { return c.next == len(c.recording.entries) }

// Seek goes to a tick, or to the last one before it that was recorded.
func (c *Cursor) Seek(tick proto.Tick) error {
	entries := c.recording.entries
	end := max(sort.Search(len(entries), func(i int) bool { return entries[i].tick > tick }), 1)
	start := end - 1
	for entries[start].checkpoint == nil {
		start--
	}
	err := c.restore(start)
	for err == nil && c.next < end {
		err = c.replay()
	}
	return err
}

// Step runs the next tick. Where that differs from the recording, the next checkpoint sets it right.
func (c *Cursor) Step() error {
	for !c.Done() {
		switch e := &c.recording.entries[c.next]; {
		case e.checkpoint == nil:
			return c.replay()
		case e.follows && c.differences() == nil:
			c.pass()
		default:
			if err := c.restore(c.next); err != nil {
				return err
			}
		}
	}
	return nil
}

// pass goes by a checkpoint without taking it.
func (c *Cursor) pass() {
	c.next++
	clear(c.recorded)
}

func (c *Cursor) replay() (err error) {
	e := &c.recording.entries[c.next]
	c.next++
	defer caught(&err, e.tick)
	applyHashes(c.recorded, e.hashes)
	_, err = c.Room.Replay(e.journal)
	return err
}

// differences names the hashes of the last tick that are not as recorded. A field
// that only one of the two builds has does not count.
func (c *Cursor) differences() (names []string) {
	hashes := c.hasher.Hashes(c.Room)
	for i, at := range c.place {
		if at >= 0 && hashes[at] != c.recorded[i] {
			names = append(names, c.file.HashNames[i])
		}
	}
	return names
}

// Verify runs the whole recording again, and fails at the first tick that comes
// out differently, naming the fields. Otherwise it says how much it checked.
func (r *Recording) Verify(g *room.Game, out io.Writer) error {
	c, err := r.Open(g)
	ticks := 0
	for err == nil && !c.Done() {
		switch e := &r.entries[c.next]; {
		case e.follows:
			c.pass()
		case e.checkpoint != nil:
			err = c.restore(c.next)
		default:
			if err = c.replay(); err != nil || e.fatal {
				continue
			}
			if names := c.differences(); names != nil {
				return fmt.Errorf("tick %d differs from the recording in %s%s", e.tick, strings.Join(names, ", "), c.example())
			}
			ticks++
		}
	}
	if panicked, ok := errors.AsType[*PanicError](err); ok {
		fmt.Fprintf(out, "%s\n", panicked.Stack)
	}
	if err == nil && ticks == 0 {
		err = cmp.Or(r.damage, errors.New("the recording has no tick to verify"))
	}
	if err = cmp.Or(err, r.damage); err == nil {
		fmt.Fprintf(out, "All %d ticks come out as recorded.\n", ticks)
	}
	return err
}

// example runs on to the next checkpoint, because only that has values to show.
func (c *Cursor) example() string {
	entries := c.recording.entries
	for !c.Done() && entries[c.next].checkpoint == nil {
		if c.replay() != nil {
			return ""
		}
	}
	again := c.Room
	if c.Done() || !entries[c.next].follows || c.restore(c.next) != nil {
		return ""
	}
	if diff := c.Room.Diff(again); diff != "" {
		return fmt.Sprintf("; by tick %d, recorded and replayed, %s", c.Tick(), diff)
	}
	return ""
}
