package room_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/roomd/game"
)

// recording returns a busy room, its checkpoint of some time ago, and the batches
// of its journal since.
func recording(t testing.TB, seed uint64, ticks int) (r *arenaRig, checkpoint []byte, batches [][]byte) {
	r, random := newArena(t, []string{"", `{"interval":2,"spectator_delay":1}`}[seed%2]), rand.New(rand.NewPCG(seed, 5))
	for range ticks {
		wander(r, random)
	}
	checkpoint = r.checkpoint()
	for tick := range ticks {
		if wander(r, random); tick%3 == 2 {
			batches = append(batches, r.AppendJournal(nil))
		}
	}
	return r, checkpoint, batches
}

func TestReplayReachesTheSameStateRewindsIncluded(t *testing.T) {
	for seed := range uint64(8) {
		r, checkpoint, batches := recording(t, seed, 150)
		twin := restore(t, arenaGame, checkpoint)
		if again, err := twin.AppendCheckpoint(nil); err != nil || !bytes.Equal(again, checkpoint) {
			t.Errorf("seed %d: a restored room saves other bytes (%v)", seed, err)
		}
		diverged, err := twin.Replay(slices.Concat(batches...))
		if diff := r.Diff(twin); err != nil || diverged > 0 || diff != "" || twin.Tick() != r.Tick() {
			t.Errorf("seed %d: at tick %d, error %v, %d divergences: %s", seed, twin.Tick(), err, diverged, diff)
		}
		if !reflect.DeepEqual(twin.Players(), r.Players()) || len(twin.AppendJournal(nil)) > 0 {
			t.Errorf("seed %d: the players differ, or the replay was journaled again", seed)
		}
	}
}

func TestAJournalGoesOnAcrossARecovery(t *testing.T) {
	r, checkpoint, batches := recording(t, 0, 60)
	r.Room = restore(t, arenaGame, checkpoint)
	_, err := r.Replay(slices.Concat(batches...))
	must(t, err)
	r.tick(10)
	twin := restore(t, arenaGame, checkpoint)
	// The batches come twice, as after a write that was retried.
	diverged, err := twin.Replay(r.AppendJournal(slices.Concat(append(batches, batches...)...)))
	if diff := r.Diff(twin); err != nil || diverged > 0 || diff != "" {
		t.Errorf("error %v, %d divergences: %s", err, diverged, diff)
	}
}

func TestADivergenceIsCountedAndReplayGoesOn(t *testing.T) {
	r, checkpoint, batches := recording(t, 0, 60)
	twin := restore(t, arenaGame, checkpoint)
	(*arena)(twin.World()).Clock++
	if diverged, err := twin.Replay(slices.Concat(batches...)); err != nil || diverged != len(batches) || twin.Tick() != r.Tick() {
		t.Errorf("error %v, %d divergences, at tick %d", err, diverged, twin.Tick())
	}
}

func TestReplayStopsAtDamageAndKeepsWhatCameBefore(t *testing.T) {
	_, checkpoint, batches := recording(t, 0, 30)
	damaged := [][]byte{batches[2], batches[1][:len(batches[1])-1]} // a gap, and a cut
	for i := range batches[1] {
		flipped := slices.Clone(batches[1])
		flipped[i] ^= 0x10
		damaged = append(damaged, flipped)
	}
	for i, tail := range damaged {
		twin := restore(t, arenaGame, checkpoint)
		if diverged, err := twin.Replay(slices.Concat(batches[0], tail)); err == nil || diverged > 0 || twin.Tick() != 33 {
			t.Fatalf("damage %d: error %v, %d divergences, at tick %d", i, err, diverged, twin.Tick())
		}
	}
}

func TestACheckpointThatIsCutOrForeignIsRefused(t *testing.T) {
	_, checkpoint, _ := recording(t, 0, 30)
	// A cut just before a section that was added later leaves an earlier release's checkpoint.
	const laterSections = 4
	var restored []int
	for n := range checkpoint {
		if r, err := compiled(arenaGame).Restore(checkpoint[:n]); err == nil || r != nil {
			restored = append(restored, n)
		}
	}
	if len(restored) != laterSections {
		t.Fatalf("restored from %v bytes of %d", restored, len(checkpoint))
	}
	for want, data := range map[string][]byte{
		"version 2":        append([]byte{2}, checkpoint[1:]...),
		`the game "crier"`: newCrier(t).checkpoint(),
	} {
		if _, err := compiled(arenaGame).Restore(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want it to name %s", err, want)
		}
	}
}

// The samples were written by version 1 and are never written again: a later
// format adds its own beside them.
func TestSamplesOfEveryStoredVersionStillRestoreAndReplay(t *testing.T) {
	checkpoint, err := os.ReadFile("testdata/checkpoint.v1")
	must(t, err)
	journal, err := os.ReadFile("testdata/journal.v1")
	must(t, err)
	r := restore(t, arenaGame, checkpoint)
	diverged, err := r.Replay(journal)
	w := (*arena)(r.World())
	if err != nil || diverged > 0 || w.Clock != 120 || w.Bodies.Len() != len(r.Players()) || w.Founded.Unix() != 1e9 || w.Visits["p0"] == 0 {
		t.Errorf("error %v, %d divergences, clock %d, %d bodies, visits %v", err, diverged, w.Clock, w.Bodies.Len(), w.Visits)
	}
}

type (
	oldWorld struct {
		Round   int8 `net:"send"`
		Gone    []string
		Mode    int
		Bans    [2]game.Player
		Units   game.Table[oldUnit] `net:"cap=3,rewind"`
		Retired game.Table[crumb]   `net:"cap=1"`
		Heat    game.Grid[float32]  `net:"size=2x1,min=0,max=9,step=1"`
		Depth   game.Grid[float32]  `net:"size=2x1,min=0,max=9,step=1"`
	}
	oldUnit struct {
		X     float32 `net:"min=0,max=100,step=1"`
		Armor map[string]int
		HP    uint8
	}
	newWorld struct {
		Added game.Table[crumb]   `net:"cap=1"`
		Units game.Table[newUnit] `net:"cap=2,rewind"`
		Heat  game.Grid[float64]  `net:"size=2x1,min=0,max=9,step=0.5"`
		Depth game.Grid[float32]  `net:"size=4x4,min=0,max=9,step=1"`
		Mode  string
		Bans  []game.Player
		Round int `net:"send"`
	}
	vitals  struct{ HP, Mana float64 }
	newUnit struct {
		vitals
		X float64 `net:"min=0,max=1000,step=0.5"`
	}
)

func TestARoomSurvivesADeployThatChangesItsTypesAndTheRollback(t *testing.T) {
	config := game.Config{Name: "evolve", TickRate: 30, Seats: 2}
	oldGame := game.Define[oldWorld, steer](config)
	config.Options = []game.Option{{Name: "added", Choices: []string{"a", "b"}}}
	newGame := game.Define[newWorld, serial](config)

	r := newRig[oldWorld, steer](t, oldGame, "")
	p, old := r.join("a").player, r.world()
	old.Round, old.Gone, old.Mode, old.Bans = 7, []string{"x"}, 3, [2]game.Player{4, 5}
	old.Units.Add(p, oldUnit{X: 12.3, Armor: map[string]int{"head": 1}, HP: 200})
	old.Units.Add(game.Nobody, oldUnit{})
	old.Units.Add(game.Nobody, oldUnit{})
	old.Retired.Add(p, crumb{})
	*old.Heat.At(1, 0), *old.Depth.At(1, 0) = 4, 4
	r.tick(3)

	next := &rig[newWorld, serial]{TB: t, Room: restore(t, newGame, r.checkpoint()), game: compiled(newGame)}
	next.tick(1)
	w := next.world()
	if *w.Units.Of(p) != (newUnit{vitals{HP: 200}, float64(float32(12.3))}) || w.Round != 7 || *w.Heat.At(1, 0) != 4 || *w.Depth.At(1, 0) != 4 ||
		!slices.Equal(w.Bans, []game.Player{4, 5}) || w.Mode != "" || w.Units.Len() != 2 {
		t.Errorf("after the deploy: %+v with %+v", w, w.Units.Of(p))
	}
	for _, want := range []string{"newWorld.Mode has changed", "newWorld.Units was saved with 3 rows"} {
		if !strings.Contains(strings.Join(next.warnings, "\n"), want) {
			t.Errorf("no warning says %q: %q", want, next.warnings)
		}
	}

	w.Round, w.Units.Of(p).HP, w.Bans = 1000, 17.6, append(w.Bans, 6)
	back := (*oldWorld)(restore(t, oldGame, next.checkpoint()).World())
	if back.Round != 127 || back.Units.Of(p).HP != 18 || back.Bans != old.Bans || back.Units.Add(p, oldUnit{}) != 4 {
		t.Errorf("after the rollback: %+v with %+v", back, back.Units.Of(p))
	}
}

type stubborn struct{}

func (stubborn) MarshalBinary() ([]byte, error) { return nil, errors.New("not today") }
func (*stubborn) UnmarshalBinary([]byte) error  { return nil }

func TestATypeThatFailsToSaveItselfFailsTheCheckpoint(t *testing.T) {
	def := game.Define[struct{ S stubborn }, struct{}](game.Config{Name: "stubborn", TickRate: 1, Seats: 1})
	r, err := compiled(def).NewRoom(engine.Setup{})
	must(t, err)
	if saved, err := r.AppendCheckpoint([]byte("kept")); string(saved) != "kept" || err == nil || !strings.Contains(err.Error(), "stubborn: not today") {
		t.Errorf("got %q and %v", saved, err)
	}
}
