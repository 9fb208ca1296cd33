package persist

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/cockroachdb/datadriven"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

// TestTranscripts runs testdata/transcripts against a fake core and the real store, whose scripts
// judge each write. Every line above a "----" is a command, and below it is what they led to.
// After a change, rewrite the expectations with -rewrite and read the difference.
//
//	new [stagger=D] [trial=true]    a new room, and an empty Redis. It ticks at 30 Hz, with checkpoints every 5 s.
//	tick N              run N ticks, and show what each leaves to be saved
//	play D              run for D with a saver that never fails, and show the checkpoints and the journal's pace
//	set KEY=VALUE...    shown, redis-up, unsaveable, state-bytes, tick-bytes
//	join S, leave S     change the roster. The answer to a leave is held.
//	take                the saver takes a write
//	deliver             Redis runs that write
//	answer, timeout     the saver hears Redis's answer, or gives up
//	save                take, deliver and answer
//	overtake            save, and keep the write before it on its way to Redis
//	move                stop, and hand the room over
//	redis               show what Redis holds
//	flush, sit-elsewhere S, damage KEY [chunk=N] [version=N]     change what Redis holds
//	restore [crashes=N] [moved=true] [rejects=TICK] [diverges=true]
func TestTranscripts(t *testing.T) {
	datadriven.Walk(t, "testdata/transcripts", func(t *testing.T, path string) {
		redis := miniredis.RunT(t)
		db, err := store.Open(t.Context(), store.Config{URL: "redis://" + redis.Addr(), Prefix: "t"}, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
		must(t, err)
		defer db.Close()
		s := &script{t: t, redis: redis, db: db}
		datadriven.RunTest(t, path, func(_ *testing.T, d *datadriven.TestData) string {
			s.out.Reset()
			first := d.Cmd
			for _, arg := range d.CmdArgs {
				first += " " + arg.String()
			}
			for line := range strings.Lines(first + "\n" + d.Input) {
				s.run(strings.Fields(line))
			}
			if s.out.Len() == 0 {
				return "nothing"
			}
			return s.out.String()
		})
	})
}

const (
	start  = time.Hour
	period = time.Second / 30
)

var (
	stateNames = []string{NeedsCheckpoint: "needs a checkpoint", CheckpointWaiting: "checkpoint waiting", Appending: "appending", SeatsOnly: "seats only"}
	claim      = store.Claim{Spec: store.Spec{Game: "g", Seats: 4, Options: []byte("{}")}, Fence: ident.Fence{Epoch: 1, Nonce: 1}}
)

type script struct {
	t     *testing.T
	redis *miniredis.Miniredis
	db    *store.Store
	out   strings.Builder
	muted bool

	core           *fakeCore
	seats          *fakeSeats
	cutter         *Cutter
	queue          *Queue
	shown, redisUp bool
	inFlight       Save
	outcome        store.Outcome
}

func (s *script) printf(format string, args ...any) {
	if !s.muted {
		fmt.Fprintf(&s.out, format+"\n", args...)
	}
}

func (s *script) now() time.Duration { return start + time.Duration(s.core.tick)*time.Second/30 }

func (s *script) log() *slog.Logger {
	return slog.New(slog.NewTextHandler(&s.out, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}}))
}

func (s *script) run(words []string) {
	args := map[string]string{}
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		args[key] = value
	}
	switch words[0] {
	case "new":
		s.redis.FlushAll()
		s.core, s.seats, s.shown, s.redisUp = &fakeCore{}, &fakeSeats{}, true, true
		s.queue = NewQueue(start, "r", claim, 0, true)
		s.cutter = &Cutter{
			Core: s.core, Seats: s.seats, Header: func() Header { return Header{Timeline: "t1", Position: s.core.Position()} }, Log: s.log(),
			OnCut: func(time.Duration, []byte) {}, Trial: args["trial"] == "true",
			Started: start, Every: 5 * time.Second, Stagger: duration(args["stagger"]),
		}
	case "set":
		s.set(args)
	case "tick":
		for range number(words[1]) {
			s.tick()
		}
	case "play":
		s.play(duration(words[1]))
	case "join":
		s.seats.Seats = append(s.seats.Seats, store.Seat{Profile: wire.Profile{Session: words[1]}, Generation: 1})
		s.seats.changed = true
	case "leave":
		s.seats.Seats = slices.DeleteFunc(s.seats.Seats, func(seat store.Seat) bool { return seat.Profile.Session == words[1] })
		s.seats.Departed = map[string]uint64{words[1]: 1}
		s.seats.Held = []roster.Effect{{Kind: roster.Close, To: roster.Route{Gateway: bus.Peer(words[1])}}}
		s.seats.changed = true
	case "take":
		s.take()
	case "deliver":
		s.deliver()
	case "answer":
		s.answer(s.outcome)
	case "timeout":
		s.answer(store.Outcome{Behind: true})
	case "save":
		s.save()
	case "overtake":
		late := s.inFlight
		late.Journal = slices.Clone(late.Journal)
		s.save()
		s.inFlight = late
	case "move":
		s.move()
	case "redis":
		s.showRedis()
	case "flush":
		s.redis.FlushAll()
	case "sit-elsewhere":
		other := store.Write{Room: "other", Claim: claim, Seq: 1, Checkpoint: []byte("x"), Roster: &store.Roster{
			Seats: []store.Seat{{Profile: wire.Profile{Session: words[1]}, Generation: 2}},
		}}
		_, err := s.db.RoomState.Save(s.t.Context(), "w", time.Minute, []store.Write{other})
		must(s.t, err)
	case "damage":
		s.damage("t:room:r:"+words[1], number(args["chunk"]), number(args["version"]))
	case "restore":
		s.restore(args)
	default:
		s.t.Fatalf("unknown command %q", words)
	}
}

func (s *script) set(args map[string]string) {
	for key, value := range args {
		switch key {
		case "set":
		case "shown":
			s.shown = value == "true"
		case "redis-up":
			s.redisUp = value == "true"
		case "unsaveable":
			s.core.unsaveable = value == "true"
		case "state-bytes":
			s.core.stateBytes = number(value)
		case "tick-bytes":
			s.core.tickBytes = number(value)
		default:
			s.t.Fatalf("unknown setting %q", key)
		}
	}
}

func (s *script) tick() Ready {
	s.core.tick++
	if s.shown {
		s.cutter.Cut(s.now())
	}
	ready := s.cutter.Step(s.now(), s.queue.State(), s.redisUp)
	var update *store.Roster
	if ready.Roster != nil {
		update = &ready.Roster.Roster
	}
	parts := describe(ready.Journal, ready.Checkpoint, update)
	if ready.Err != nil {
		parts = append(parts, "checkpoint failed")
	}
	if s.queue.Put(ready) {
		parts = append(parts, "wake the saver")
	}
	if len(parts) > 0 {
		s.printf("tick %d: %s (%s)", s.core.tick, strings.Join(parts, ", "), stateNames[s.queue.State()])
	}
	return ready
}

// play saves after every third tick, as the worker's saver does.
func (s *script) play(d time.Duration) {
	gaps, lastCut := map[int]int{}, s.core.cut
	for range d / period {
		s.muted = true
		ready := s.tick()
		if s.core.tick%3 == 0 {
			s.save()
		}
		s.muted = false
		at := (s.now() - start).Round(time.Millisecond)
		switch {
		case ready.Err != nil:
			s.printf("%v: checkpoint failed", at)
		case ready.Trial:
			s.printf("%v: checkpoint on trial", at)
		case ready.Checkpoint != nil && ready.Roster != nil:
			s.printf("%v: checkpoint and roster", at)
		case ready.Checkpoint != nil:
			s.printf("%v: checkpoint", at)
		}
		if len(ready.Journal) > 0 {
			gaps[s.core.tick-lastCut]++
			lastCut = s.core.tick
		}
	}
	for _, gap := range slices.Sorted(maps.Keys(gaps)) {
		s.printf("cuts of %d ticks: %d", gap, gaps[gap])
	}
}

func (s *script) save() {
	s.take()
	if s.inFlight.Seq != 0 {
		s.deliver()
		s.answer(s.outcome)
	}
}

func (s *script) take() {
	s.inFlight = s.queue.Take(s.now())
	if s.inFlight.Seq == 0 {
		s.printf("no write; lag %v", s.inFlight.Lag.Round(time.Millisecond))
		s.release(s.inFlight)
	} else {
		s.printf("%s; lag %v", s.describeWrite(s.inFlight.Write), s.inFlight.Lag.Round(time.Millisecond))
	}
}

func (s *script) deliver() {
	outcomes, err := s.db.RoomState.Save(s.t.Context(), "w", time.Minute, []store.Write{s.inFlight.Write})
	must(s.t, err)
	s.outcome = outcomes[0]
	switch {
	case s.outcome.Lost:
		s.printf("Redis refuses write %d: the room has another owner", s.inFlight.Seq)
	case s.outcome.Behind:
		s.printf("Redis refuses write %d: it does not follow on", s.inFlight.Seq)
	default:
		s.printf("Redis takes write %d", s.inFlight.Seq)
	}
}

func (s *script) answer(outcome store.Outcome) {
	s.release(s.inFlight)
	s.queue.Done(s.inFlight, outcome)
	for _, seat := range s.queue.TakeElsewhere() {
		s.printf("%s sits elsewhere", seat.Profile.Session)
	}
	s.printf("now: %s", stateNames[s.queue.State()])
}

func (s *script) release(save Save) {
	for _, e := range save.Held {
		s.printf("answer the leave of %s", string(e.To.Gateway))
	}
}

func (s *script) move() {
	final := s.cutter.Whole(s.now())
	last, ok := s.queue.TakeWhole(s.now(), final)
	if !ok {
		s.printf("cannot move: %v", final.Err)
		return
	}
	s.printf("last %s", s.describeWrite(last.Write))
	s.release(last)
	_, err := s.db.RoomState.Handover(s.t.Context(), "w", time.Minute, last.Write, store.Destination{MayWait: true})
	must(s.t, err)
}

func (s *script) load(which store.Copy) store.Saved {
	owner := store.Claim{Fence: ident.Fence{Nonce: uint32(number(s.redis.HGet("t:room:r", "token")))}}
	saved, err := s.db.RoomState.Load(s.t.Context(), "r", owner, which)
	must(s.t, err)
	return saved
}

func (s *script) showRedis() {
	for i, name := range []string{"previous", "latest"} {
		saved := s.load([]store.Copy{store.Previous, store.Latest}[i])
		parts := describe(nil, saved.Checkpoint, nil)
		for _, chunk := range saved.Journal {
			parts = append(parts, describe(s.unseal(chunk), nil, nil)...)
		}
		s.printf("%s: %s", name, cmp.Or(strings.Join(parts, ", "), "empty"))
	}
}

// damage flips a bit of a checkpoint or of a chunk of journal, or gives it another version and a sound checksum.
func (s *script) damage(key string, chunk, version int) {
	spoil := func(text string) string {
		data := []byte(text)
		if version == 0 {
			data[2] ^= 1
			return string(data)
		}
		data = data[:len(data)-crc32.Size]
		data[0] = byte(version)
		return string(binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))))
	}
	if text, err := s.redis.Get(key); err == nil {
		must(s.t, s.redis.Set(key, spoil(text)))
		return
	}
	chunks, err := s.redis.List(key)
	must(s.t, err)
	chunks[chunk-1] = spoil(chunks[chunk-1])
	s.redis.Del(key)
	_, err = s.redis.Push(key, chunks...)
	must(s.t, err)
}

func (s *script) restore(args map[string]string) {
	chunks := 0
	r := Restorer{
		Game:  fakeGame{rejects: number(args["rejects"]), diverges: args["diverges"] == "true"},
		Claim: store.Claim{Spec: claim.Spec, Crashes: number(args["crashes"]), Moved: args["moved"] == "true"},
		Log:   s.log(), Progress: func() { chunks++ },
	}
	err := r.FromLatest(s.load(store.Latest))
	if errors.Is(err, ErrNeedsPrevious) {
		s.printf("load the previous checkpoint")
		err = r.FromPrevious(s.load(store.Previous))
	}
	if err != nil {
		s.printf("failed: %v", err)
		return
	}
	s.printf("%s at tick %d: timeline %q, %d chunks read, %d ticks diverged", r.Origin, r.Core.Tick(), r.Header.Timeline, chunks, r.Diverged)
}

func (s *script) unseal(sealed []byte) []byte {
	if len(sealed) == 0 {
		return nil
	}
	content, err := unseal(sealed)
	must(s.t, err)
	return content
}

func (s *script) describeWrite(w store.Write) string {
	parts := describe(s.unseal(w.Journal), w.Checkpoint, w.Roster)
	if w.SeatsOnly {
		parts = append(parts, "seats only")
	}
	if w.Stable {
		parts = append(parts, "stable")
	}
	return fmt.Sprintf("write %d: %s", w.Seq, strings.Join(parts, ", "))
}

func describe(journal, checkpoint []byte, update *store.Roster) (parts []string) {
	if len(journal) > 0 {
		parts = append(parts, "journal "+strings.Join(strings.Fields(string(journal)), " "))
	}
	if _, state, err := unsealCheckpoint(checkpoint); err == nil {
		parts = append(parts, "checkpoint of "+strings.TrimSpace(string(state)))
	}
	if update != nil {
		var sessions []string
		for _, seat := range update.Seats {
			sessions = append(sessions, seat.Profile.Session)
		}
		parts = append(parts, fmt.Sprint("roster ", sessions))
		if len(update.Departed) > 0 {
			parts = append(parts, fmt.Sprint("departed ", slices.Sorted(maps.Keys(update.Departed))))
		}
	}
	return parts
}

// number and duration read an argument. One that is missing is zero.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func duration(text string) time.Duration {
	d, _ := time.ParseDuration(text)
	return d
}
