package persist

import (
	"errors"
	"fmt"
	"strings"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

// fakeCore counts ticks, and saves them as text: a checkpoint is "tick 7", and a piece of
// journal is "5-7". Spaces pad both to the sizes that a transcript asks for.
type fakeCore struct {
	engine.Room
	tick, cut             int
	stateBytes, tickBytes int
	unsaveable, diverges  bool
}

func (c *fakeCore) Position() uint64 { return uint64(c.tick) }

func (c *fakeCore) Tick() proto.Tick { return proto.Tick(c.tick) }

func (c *fakeCore) AppendCheckpoint(dst []byte) ([]byte, error) {
	if c.unsaveable {
		return nil, errors.New("the state holds a channel")
	}
	return append(fmt.Appendf(dst, "tick %d", c.tick), strings.Repeat(" ", c.stateBytes)...), nil
}

func (c *fakeCore) AppendJournal(dst []byte) []byte {
	if c.cut < c.tick {
		dst = fmt.Appendf(dst, "%d-%d %s", c.cut+1, c.tick, strings.Repeat(" ", (c.tick-c.cut)*c.tickBytes))
		c.cut = c.tick
	}
	return dst
}

// Replay skips what the room already includes and stops at a gap, as the real core does.
func (c *fakeCore) Replay(journal []byte) (diverged int, err error) {
	for piece := range strings.FieldsSeq(string(journal)) {
		var first, last int
		if _, err := fmt.Sscanf(piece, "%d-%d", &first, &last); err != nil || first > c.tick+1 {
			return diverged, fmt.Errorf("%s does not follow tick %d", piece, c.tick)
		}
		if c.diverges {
			diverged += max(last-c.tick, 0)
		}
		c.tick = max(c.tick, last)
	}
	return diverged, nil
}

type fakeGame struct {
	engine.Game
	rejects  int // the tick of a checkpoint that this build cannot read
	diverges bool
}

func (fakeGame) NewRoom(engine.Setup) (engine.Room, error) { return &fakeCore{}, nil }

func (g fakeGame) Restore(checkpoint []byte) (engine.Room, error) {
	c := &fakeCore{diverges: g.diverges}
	if _, err := fmt.Sscanf(string(checkpoint), "tick %d", &c.tick); err != nil || c.tick == g.rejects {
		return nil, errors.New("this build cannot read it")
	}
	return c, nil
}

type fakeSeats struct {
	roster.Update
	changed bool
}

func (s *fakeSeats) Changed() bool { return s.changed }

func (s *fakeSeats) TakeUpdate() *roster.Update {
	update := s.Update
	*s = fakeSeats{}
	s.Seats = append(s.Seats, update.Seats...)
	return &update
}
