package persist

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

// tail is a witness's answer with a piece for each tick from first to last, from the owner of epoch 5.
func tail(first, last int, change ...func(*bus.Tail, *Summary)) func(*Recovery) {
	t := bus.Tail{Epoch: 5, Position: uint64(last)}
	s := Summary{Timeline: "t1", Release: "a", Gateways: []bus.Peer{"g1"}, Roster: roster.Memory{Seats: map[string]roster.RememberedSeat{"ann": {}}}}
	for tick := first; tick <= last; tick++ {
		t.Journal = append(t.Journal, fmt.Appendf(nil, "%d-%d ", tick, tick))
	}
	for _, f := range change {
		f(&t, &s)
	}
	t.Summary, _ = json.Marshal(s)
	data, _ := json.Marshal(t)
	return func(r *Recovery) { r.Recalled(data) }
}

func shown(gateway bus.Peer, epoch, position uint64) func(*Recovery) {
	return func(r *Recovery) { r.Shown(gateway, epoch, position) }
}

func TestATimelineGoesOnOnlyIfTheRoomHasAllThatWasShown(t *testing.T) {
	type answers = []func(*Recovery)
	for name, c := range map[string]struct {
		answers answers
		tick    int
		want    Break
	}{
		"all agree":                     {answers{tail(9, 13), shown("g1", 5, 13)}, 13, Unbroken},
		"the gateway answers first":     {answers{shown("g1", 5, 12), tail(11, 13)}, 13, Unbroken},
		"two witnesses, each with half": {answers{tail(11, 12), tail(13, 14), shown("g1", 5, 14)}, 14, Unbroken},
		"the owner lived on for a tick": {answers{tail(11, 12), shown("g1", 5, 13), tail(11, 13)}, 13, Unbroken},
		"Redis is ahead of the bus":     {answers{tail(7, 8), shown("g1", 5, 8)}, 10, Unbroken},
		"a gateway saw an older owner":  {answers{tail(11, 13), shown("g1", 4, 99)}, 13, Unbroken},

		"no witness answers":             {answers{shown("g1", 5, 10)}, 10, TailLost},
		"the tail has a gap":             {answers{tail(12, 13), shown("g1", 5, 10)}, 10, TailLost},
		"a gateway saw more":             {answers{tail(11, 13), shown("g1", 5, 14)}, 13, TailLost},
		"an unlisted gateway saw more":   {answers{tail(11, 13), shown("g1", 5, 13), shown("g2", 5, 14)}, 13, TailLost},
		"a gateway saw a later owner":    {answers{tail(11, 13), shown("g1", 6, 1)}, 13, TailLost},
		"the tail is an older owner's":   {answers{tail(11, 13, func(t *bus.Tail, _ *Summary) { t.Epoch = 4 }), shown("g1", 4, 13)}, 10, TailLost},
		"the tail is another timeline's": {answers{tail(11, 13, func(_ *bus.Tail, s *Summary) { s.Timeline = "t2" }), shown("g1", 5, 9)}, 10, TailLost},
		"the summary is stale":           {answers{tail(11, 13, func(t *bus.Tail, _ *Summary) { t.Stale = true }), shown("g1", 5, 13)}, 13, TailLost},
		"a gateway is silent":            {answers{tail(11, 13), shown("g2", 5, 13)}, 13, Unconfirmed},
		"another release":                {answers{tail(11, 13, func(_ *bus.Tail, s *Summary) { s.Release = "b" }), shown("g1", 5, 13)}, 13, OtherRelease},
		"another build":                  {answers{tail(11, 13, func(_ *bus.Tail, s *Summary) { s.Build = "b" }), shown("g1", 5, 13)}, 13, OtherRelease},
		"the hashes differ":              {answers{func(r *Recovery) { r.From.Diverged++ }, tail(11, 13), shown("g1", 5, 13)}, 13, Diverged},
		"release 6278f7a wrote last":     {answers{func(r *Recovery) { r.From.Header.Epoch = 0 }, tail(7, 8), shown("g1", 5, 8)}, 10, TailLost},
	} {
		r := &Recovery{Release: "a", From: &Restorer{Core: &fakeCore{tick: 10}, Header: Header{Timeline: "t1", Epoch: 5}, Progress: func() {}}}
		for _, answer := range c.answers {
			answer(r)
		}
		why, mayMend := r.Break()
		if why != c.want || int(r.From.Core.Tick()) != c.tick || mayMend != (why == TailLost || why == Unconfirmed) {
			t.Errorf("%s: %q at tick %d, want %q at %d", name, why, r.From.Core.Tick(), c.want, c.tick)
		}
		if pieces := len(strings.Fields(string(r.Journal))); pieces != c.tick-10 {
			t.Errorf("%s: Redis would be given %q", name, r.Journal)
		}
		if remembers := len(r.Memory().Seats) > 0; why != TailLost && !remembers || name == "the tail has a gap" && remembers {
			t.Errorf("%s: the roster's memory is %v", name, r.Memory())
		}
	}
}

func TestASummaryIsNotUsedOnceAnotherWitnesssJournalHasGoneFurther(t *testing.T) {
	r := &Recovery{Release: "a", From: &Restorer{Core: &fakeCore{tick: 10}, Header: Header{Timeline: "t1", Epoch: 5}, Progress: func() {}}}
	tail(7, 8)(r)
	shown("g1", 5, 14)(r)
	before := r.Memory()
	if tail(11, 13)(r); len(before.Seats) == 0 || len(r.Memory().Seats) > 0 {
		t.Errorf("the roster's memory went from %v to %v", before, r.Memory())
	}
}

type fakeRoster struct{ revision uint64 }

func (r *fakeRoster) Revision() uint64                   { return r.revision }
func (*fakeRoster) Acknowledged() uint64                 { return 0 }
func (*fakeRoster) Remember(time.Duration) roster.Memory { return roster.Memory{} }

func TestWitnessesHearOfAGatewayAndOfTheRosterBeforeAnyFrame(t *testing.T) {
	var sent []string
	seats := &fakeRoster{}
	f := Feed{Roster: seats, Send: func(position uint64, item bus.Item) {
		var s Summary
		if item.Kind == bus.Summary {
			must(t, json.Unmarshal(item.Data, &s))
			sent = append(sent, fmt.Sprintf("summary %d %v", item.Stream, s.Gateways))
		} else {
			sent = append(sent, fmt.Sprintf("%q to %d, saved %d, version %d", item.Data, position, item.Number, item.Stream))
		}
	}}
	show := func(now time.Duration, to bus.Peer, piece string, position, saved uint64, want ...string) {
		t.Helper()
		if sent = nil; f.Showing(now, to, position) {
			f.Put(now, []byte(piece), position, Progress{Position: saved})
		}
		if fmt.Sprint(sent) != fmt.Sprint(want) {
			t.Errorf("at %v witnesses got %q, want %q", now, sent, want)
		}
	}
	show(start, "g1", "a", 1, 0, "summary 1 [g1]", `"a" to 1, saved 0, version 1`)
	show(start, "g1", "", 1, 0)
	show(start, "g2", "", 1, 0, "summary 2 [g1 g2]", `"" to 1, saved 0, version 2`)
	show(start+period, "g2", "b", 2, 0, `"b" to 2, saved 0, version 2`)
	seats.revision++
	show(start+period, "g2", "", 2, 0, "summary 3 [g1 g2]", `"" to 2, saved 0, version 3`)
	// A gateway that has been sent nothing for a second is dropped once Redis has all that it showed.
	show(start+2*time.Second, "g2", "c", 3, 0, "summary 3 [g1 g2]", `"c" to 3, saved 0, version 3`)
	show(start+3*time.Second, "g2", "d", 4, 1, "summary 3 [g2]", `"d" to 4, saved 1, version 3`)
}

func TestAReturnedRoomReplaysEverythingOnTheStateThatWasKept(t *testing.T) {
	saved := func(tick int, journal ...string) (s store.Saved) {
		s.Checkpoint, _ = beginCheckpoint(Header{Timeline: fmt.Sprint("at", tick), Epoch: uint64(tick), Position: uint64(tick)}, 0)
		s.Checkpoint = endSeal(fmt.Append(s.Checkpoint, "tick ", tick), 0)
		for _, piece := range journal {
			s.Journal = append(s.Journal, seal(nil, []byte(piece)))
		}
		return s
	}
	// This release cannot read the latest checkpoint, and need not.
	r := Restorer{Game: fakeGame{rejects: 20}, Claim: store.Claim{FailedEpoch: 20}, Log: discard, Progress: func() {}}
	if !r.FromKept(saved(10, "11-15", "16-20"), saved(20, "21-22")) || r.Core.Tick() != 22 || r.Origin != Returned || r.Header.Timeline != "at20" {
		t.Errorf("came back as %s at tick %d, with %+v", r.Origin, r.Core.Tick(), r.Header)
	}
	for name, copies := range map[string][2]store.Saved{
		"a gap":            {saved(10, "11-15"), saved(20, "21-22")},
		"a gap at the end": {saved(10, "11-15"), saved(20)},
		"nothing kept":     {{}, saved(20)},
		"a later owner":    {saved(10, "11-21"), saved(21)},
	} {
		if r.FromKept(copies[0], copies[1]) {
			t.Errorf("with %s, it would go back to tick %d", name, r.Core.Tick())
		}
	}
}

var discard = slog.New(slog.DiscardHandler)
