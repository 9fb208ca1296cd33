package room_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/roomd/game"
)

// typing plays inputs that repeat, change, skip numbers and come in bursts that are partly dropped.
func typing(t *testing.T) (r *rig[ledger, serial], checkpoint, journal []byte) {
	r, p := newLedger(t, 30)
	r.SetRoundTrip(p.id, 100*time.Millisecond)
	checkpoint = r.checkpoint()
	random := rand.New(rand.NewPCG(1, 2))
	for tick := range 200 {
		for range []int{1, 1, 1, 1, 1, 1, 0, 2, 1, 1, 1, 1, 1, 12}[random.IntN(14)] {
			p.input += uint32(random.IntN(20) / 19)
			p.send(p.next(serial{N: tick / 3}, float64(tick)-4*random.Float64()))
		}
		if r.tick(1); tick%4 == 3 {
			journal = r.AppendJournal(journal)
		}
	}
	return r, checkpoint, journal
}

func TestReplayRepeatsEveryInputWithWhatItsSenderSaw(t *testing.T) {
	r, checkpoint, journal := typing(t)
	sample, err := os.ReadFile("testdata/typing.v1") // version 1's journal of the same play, never written again
	must(t, err)
	for name, journal := range map[string][]byte{"fresh": journal, "stored": sample} {
		twin := restore(t, engine.Define(r.game), checkpoint)
		diverged, err := twin.Replay(journal)
		if steps := (*ledger)(twin.World()).Steps; err != nil || diverged > 0 || len(steps) < 190 || !slices.Equal(steps, r.world().Steps) {
			t.Errorf("%s: error %v, %d divergences, %d steps of %d", name, err, diverged, len(steps), len(r.world().Steps))
		}
	}
}

func TestATicksJournalIsWholeBeforeItsFramesAreSent(t *testing.T) {
	for _, options := range []string{"", `{"interval":2,"spectator_delay":1}`} {
		r, random := newArena(t, options), rand.New(rand.NewPCG(6, 6))
		r.watch()
		for range 100 {
			wander(r, random)
		}
		twin := restore(t, arenaGame, r.checkpoint())
		for n := range 20 {
			last := r.peers[len(r.peers)-1]
			last.press(steer{DX: 1})
			last.say(n)
			sent := len(last.frames)
			r.now += r.period()
			r.Step(r.now)
			diverged, err := twin.Replay(r.AppendJournal(nil))
			if diff := r.Diff(twin); err != nil || diverged > 0 || diff != "" || twin.Tick() != r.Tick() || len(last.frames) > sent {
				t.Fatalf("tick %d: error %v, %d divergences, %d frames before Emit: %s", r.Tick(), err, diverged, len(last.frames)-sent, diff)
			}
			if r.emit(); len(r.AppendJournal(nil)) > 0 {
				t.Fatalf("tick %d: sending frames added to the journal", r.Tick())
			}
		}
	}
}

type wider struct{ N, Held, Added int }

type widerLedger struct{ Inputs, Fillers int }

func (w *widerLedger) Apply(_ *game.Room, c game.Cmd[wider]) {
	if c.Filler {
		w.Fillers++
	} else {
		w.Inputs++
	}
}

func TestInputsOfAnotherLayoutAreReplayedAsFillers(t *testing.T) {
	r, checkpoint, journal := typing(t)
	twin := restore(t, game.Define[widerLedger, wider](game.Config{Name: "ledger", TickRate: 30, Seats: 2}), checkpoint)
	_, err := twin.Replay(journal)
	if w := (*widerLedger)(twin.World()); err != nil || w.Inputs > 0 || w.Fillers != len(r.world().Steps) {
		t.Errorf("error %v, and %+v for %d steps", err, w, len(r.world().Steps))
	}
	if got, want := twin.Attach(9, 1).Input, r.Attach(9, 1).Input; got == 0 || got > want || want-got > 12 {
		t.Errorf("the player goes on from input %d, and had reached %d", got, want)
	}
}

func TestAnInputThatRepeatsCostsTheJournalThreeBytes(t *testing.T) {
	r, p := newLedger(t, 30)
	r.AppendJournal(nil)
	for range 100 {
		p.press(serial{N: 7})
		r.tick(1)
	}
	const perTick, wholeInputAndBatch = 2, 40
	if size := len(r.AppendJournal(nil)); size > 100*(3+perTick)+wholeInputAndBatch {
		t.Errorf("100 ticks took %d bytes", size)
	}
}
