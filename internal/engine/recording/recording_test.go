package recording

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/game"
)

// meddle stands for a change to the rules. Tests that set it are not parallel.
var meddle = func(*World, game.Tick) {}

func meddleWith(t *testing.T, f func(*World, game.Tick)) {
	old := meddle
	meddle = f
	t.Cleanup(func() { meddle = old })
}

type Walker struct{ X, Y int }

type World struct {
	Walkers game.Table[Walker] `net:"cap=2000"`
	Luck    map[string]int
}

func (w *World) Join(_ *game.Room, p game.Player) { w.Walkers.Add(p, Walker{}) }

func (w *World) Step(r *game.Room) {
	for _, walker := range w.Walkers.All() {
		walker.X++
	}
	w.Luck = map[string]int{"today": r.Rand().IntN(100)}
	meddle(w, r.Tick())
}

var walk = engine.GameOf(game.Define[World, struct{}](game.Config{Name: "walk", TickRate: 2, Seats: 1000})).(*room.Game)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type rig struct {
	*Folder
	game engine.Game
}

func newRig(t testing.TB, limit int64) rig {
	f := must(OpenFolder(t.TempDir(), limit, slog.New(slog.DiscardHandler)))
	return rig{f, f.Wrap(walk)}
}

func (r rig) open(players int) room.Layer {
	opened := must(r.game.NewRoom(engine.Setup{ID: "r1", Seed: 1})).(room.Layer)
	for range players {
		must(opened.Join(wire.Profile{}))
	}
	return opened
}

// play takes the journal as a worker does: now and then, and also just after a join.
func play(r engine.Room, ticks int) (journal []byte) {
	for range ticks {
		if r.Tick()%7 == 3 {
			must(r.Join(wire.Profile{Name: "Ann"}))
			journal = r.AppendJournal(journal)
		}
		r.Step(0)
	}
	return r.AppendJournal(journal)
}

func (r rig) files() []string {
	r.writers.Wait()
	return must(filepath.Glob(filepath.Join(r.path, "*"+Extension)))
}

func record(t *testing.T, players, ticks int) string {
	r := newRig(t, 1<<30)
	opened := r.open(players)
	play(opened, ticks)
	opened.Close(engine.Ended)
	return r.files()[0]
}

func verify(r *Recording) string {
	var out strings.Builder
	if err := r.Verify(walk, &out); err != nil {
		return err.Error()
	}
	return out.String()
}

func TestTheSampleOfVersion1StillVerifies(t *testing.T) {
	const sample = "testdata/v1" + Extension
	if _, err := os.Stat(sample); err != nil && os.Getenv("ROOMTIDE_UPDATE") == "1" {
		must(0, os.WriteFile(sample, must(os.ReadFile(record(t, 0, 40))), 0o644))
	}
	r := must(Read(sample))
	if got := verify(r); got != "All 40 ticks come out as recorded.\n" || r.Ending != "The room ended at tick 40." {
		t.Errorf("%s %s", got, r.Ending)
	}
}

func TestAnotherBuildsRecordingIsNoted(t *testing.T) {
	path, own := record(t, 0, 1), program
	same := must(Read(path)).Notes
	program = func() string { return "other" }
	defer func() { program = own }()
	if other := must(Read(path)).Notes; len(same) != 0 || len(other) != 1 || !strings.HasPrefix(other[0], "Another build") {
		t.Errorf("the notes are %q, and for another build %q", same, other)
	}
}

func TestRecordingLeavesTheWorkersJournalWhole(t *testing.T) {
	r := newRig(t, 1<<30)
	live := r.open(0)
	again := must(walk.Restore(must(live.AppendCheckpoint(nil)))).(*room.Room)
	diverged := must(again.Replay(play(live, 70)))
	live.Close(engine.Ended)
	if diff := again.Diff(live.Bare()); diverged != 0 || diff != "" || len(r.files()) != 1 {
		t.Errorf("%d batches diverged: %s", diverged, diff)
	}
}

func TestVerifyNamesTheFirstTickAndField(t *testing.T) {
	r := must(Read(record(t, 600, 70))) // more rows than the journal's hash samples
	for want, change := range map[string]func(*World){
		"in World.Walkers.Y; by tick 60, recorded and replayed, World.Walkers[500].Y is 0 and 5": func(w *World) { w.Walkers.Get(500).Y = 5 },
		"in World.Luck":                 func(w *World) { w.Luck["today"]++ },
		"in the rows of World.Walkers,": func(w *World) { w.Walkers.Remove(9) },
	} {
		meddleWith(t, func(w *World, tick game.Tick) {
			if tick == 41 {
				change(w)
			}
		})
		if got := verify(r); !strings.HasPrefix(got, "tick 41 differs from the recording "+want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFileCutAnywherePlaysUpToTheCut(t *testing.T) {
	whole, last := must(os.ReadFile(record(t, 1, 35))), proto.Tick(0)
	for size := range len(whole) {
		var p part
		if err := p.parse(whole[:size]); err != nil {
			if last > 0 || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("at %d bytes: %v", size, err)
			}
			continue
		}
		r := &Recording{entries: p.entries}
		if got := verify(r); r.Last() < last || p.damaged || (r.Last() > 0) != (got == fmt.Sprintf("All %d ticks come out as recorded.\n", r.Last())) || !strings.Contains(p.ending(), "cut short") {
			t.Fatalf("at %d bytes: %s %s", size, got, p.ending())
		}
		last = r.Last()
	}
	if last != 35 {
		t.Errorf("all but the last byte gives %d ticks", last)
	}
}

func TestNoFlippedBitPassesVerifyWithTicksUnchecked(t *testing.T) {
	whole, path := must(os.ReadFile(record(t, 1, 12))), filepath.Join(t.TempDir(), "flipped"+Extension)
	for bit := 0; bit < 8*len(whole); bit += 3 {
		flipped := bytes.Clone(whole)
		flipped[bit/8] ^= 1 << (bit % 8)
		var p part
		if p.parse(flipped) != nil || p.damaged {
			continue
		}
		// A longer length in the last chunk, which holds no tick, cannot be told from a cut.
		if last := p.entries[len(p.entries)-1].tick; last != 12 || p.unread == 0 {
			t.Fatalf("with bit %d of %d bytes flipped, it reads to tick %d and finds no damage", bit, len(whole), last)
		}
	}
	whole[len(whole)-40] ^= 1
	must(0, os.WriteFile(path, whole, 0o600))
	if got := verify(must(Read(path))); !strings.Contains(got, "is damaged after tick") || strings.Contains(got, "as recorded") {
		t.Errorf("verifying gives %q", got)
	}
}

func TestAFileOfAnotherKindIsRefusedByItsFirstBytes(t *testing.T) {
	file := bytes.NewReader(make([]byte, 1<<20))
	if err := new(part).read(file); err == nil || !strings.Contains(err.Error(), "not a Roomtide recording") || file.Len() < 1<<20-4096 {
		t.Errorf("%v, with %d bytes unread", err, file.Len())
	}
}

func TestAFileThatIsNoneIsExplained(t *testing.T) {
	for content, want := range map[string]string{
		"PK\x03\x04\n": "is not a Roomtide recording", magic + "2\nH": `has format version "2"`, "": "cut short", magic + "1\nH\xff": "damaged in its header",
	} {
		if err := new(part).parse([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, not %q", content, err, want)
		}
	}
}

func TestSeekingReachesTheStateThatPlayingDoes(t *testing.T) {
	r := must(Read(record(t, 2, 70)))
	playing, seeking := must(r.Open(walk)), must(r.Open(walk))
	for first := playing.Room; !playing.Done(); {
		must(0, playing.Step())
		must(0, seeking.Seek(playing.Tick()))
		if diff := playing.Room.Diff(seeking.Room); diff != "" || seeking.Room.Tick() != playing.Tick() || playing.Room != first {
			t.Fatalf("at tick %d: %s", playing.Tick(), diff)
		}
	}
}

func TestACheckpointSetsOtherRulesRight(t *testing.T) {
	c := must(must(Read(record(t, 1, 40))).Open(walk))
	meddleWith(t, func(w *World, _ game.Tick) { w.Walkers.Get(1).Y++ })
	for !c.Done() {
		must(0, c.Step())
	}
	if y := (*World)(c.Room.World()).Walkers.Get(1).Y; y != 10 {
		t.Errorf("the drift is %d ticks', not the 10 since the checkpoint", y)
	}
}

func TestAMoveAndACrashJoinIntoOneHistory(t *testing.T) {
	var files []string
	var checkpoint []byte
	for _, why := range []engine.Exit{engine.Moved, engine.Dropped, engine.Ended} {
		worker := newRig(t, 1<<30)
		r := worker.open(1)
		if checkpoint != nil {
			r = must(worker.game.Restore(checkpoint)).(room.Layer)
		}
		play(r, 10)
		if checkpoint = must(r.AppendCheckpoint(nil)); why == engine.Dropped {
			must(r.Join(wire.Profile{Name: "never saved"}))
			play(r, 4)
		}
		r.Close(why)
		files = append(worker.files(), files...)
	}
	r := must(Read(files...))
	if got := verify(r); got != "All 30 ticks come out as recorded.\n" || len(r.Notes) != 1 || r.Notes[0] != "Its worker lost the room at tick 24. The next file starts at tick 20." {
		t.Errorf("%s %q", got, r.Notes)
	}
	if alone := must(Read(files[2])).Ending; !strings.Contains(alone, "later files") {
		t.Error(alone)
	}
}

func TestAFolderStandsForEveryFileOfItsLatestRoom(t *testing.T) {
	r := newRig(t, 1<<30)
	if _, err := Read(r.path); err == nil || !strings.Contains(err.Error(), "holds no file") {
		t.Errorf("an empty folder: %v", err)
	}
	first := r.open(1)
	play(first, 10)
	checkpoint := must(first.AppendCheckpoint(nil))
	first.Close(engine.Moved)
	elsewhere := newRig(t, 1<<30)
	second := must(elsewhere.game.Restore(checkpoint)).(room.Layer)
	play(second, 10)
	second.Close(engine.Ended)
	must(0, os.Rename(elsewhere.files()[0], filepath.Join(r.path, walk.Info().Name+"-r1-later"+Extension)))
	older := filepath.Join(r.path, walk.Info().Name+"-r2-earlier"+Extension)
	must(0, os.WriteFile(older, nil, 0o600))
	must(0, os.Chtimes(older, time.Time{}, time.Now().Add(-time.Hour)))
	r.writers.Wait()
	if got := verify(must(Read(r.path))); got != "All 20 ticks come out as recorded.\n" {
		t.Error(got)
	}
}

func TestAReplayMeetsThePanicThatFailedTheRoom(t *testing.T) {
	meddleWith(t, func(w *World, tick game.Tick) {
		if tick == 9 {
			w.Walkers.Get(99).X++
		}
	})
	r := newRig(t, 1<<30)
	live := r.open(1)
	func() {
		defer func() { _ = recover() }()
		play(live, 20)
	}()
	live.Close(engine.Failed)
	recorded := must(Read(r.files()...))
	var out bytes.Buffer
	if err := recorded.Verify(walk, &out); err == nil || !strings.Contains(err.Error(), "panic at tick 9") || !strings.Contains(out.String(), "recording_test.go") {
		t.Errorf("%v\n%s", err, &out)
	}
	meddleWith(t, func(*World, game.Tick) {})
	if err := recorded.Verify(walk, io.Discard); err != nil {
		t.Errorf("with the bug mended: %v", err)
	}
}

func TestAStalledDiskLeavesAGapAndHoldsUpNoTick(t *testing.T) {
	r := newRig(t, 1<<30)
	live := r.open(1)
	r.mu.Lock() // the writer needs it
	play(live, 5)
	out := live.(*recorder).file
	out.add('?', make([]byte, maxWaiting))
	play(live, 5)
	r.mu.Unlock()
	for !out.caughtUp() {
		runtime.Gosched()
	}
	play(live, 5)
	live.Close(engine.Ended)
	got := must(Read(r.files()...))
	if verify(got) != "All 10 ticks come out as recorded.\n" || !slices.Equal(got.Notes, []string{"Ticks 6 to 10 were not recorded."}) {
		t.Errorf("%s %q", verify(got), got.Notes)
	}
}

func TestAFullFolderTakesNoMore(t *testing.T) {
	const limit = 2000
	r := newRig(t, limit)
	live := r.open(1)
	play(live, 500)
	live.Close(engine.Ended)
	if content := must(os.ReadFile(r.files()[0])); len(content) > limit+16 || !bytes.Contains(content, []byte(endFull)) {
		t.Errorf("the file has %d bytes, and ends with %q", len(content), content[len(content)-16:])
	}
}

func FuzzRead(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/v1" + Extension)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var p part
		if p.parse(data) == nil && p.entries[0].checkpoint == nil {
			t.Error("a recording starts without a checkpoint")
		}
	})
}

func BenchmarkTick(b *testing.B) {
	for _, players := range []int{10, 1000} {
		for _, recorded := range []bool{false, true} {
			b.Run(fmt.Sprintf("rows=%d/recorded=%v", players, recorded), func(b *testing.B) {
				r := newRig(b, 1<<30)
				if !recorded {
					r.game = walk
				}
				live, journal := r.open(players), []byte(nil)
				for b.Loop() {
					if live.Step(0); live.Tick()%3 == 0 {
						journal = live.AppendJournal(journal[:0])
					}
				}
				live.Close(engine.Ended)
				r.files()
			})
		}
	}
}
