package persist

import (
	"bytes"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/roomd/game"
)

type still struct {
	Ticks int `net:"min=0,max=1000000"`
}

func (s *still) Step(*game.Room) { s.Ticks++ }

var stillGame = game.Define[still, struct{}](game.Config{Name: "still", TickRate: 30, Seats: 2})

// Stored checkpoints must open in every later release, so this sample is never rewritten.
func TestAVersion1CheckpointAndJournalStillOpen(t *testing.T) {
	checkpoint, err := os.ReadFile("testdata/v1.checkpoint")
	must(t, err)
	journal, err := os.ReadFile("testdata/v1.journal")
	must(t, err)
	r := Restorer{Game: engine.GameOf(stillGame), Log: slog.New(slog.DiscardHandler), Progress: func() {}}
	must(t, r.FromLatest(store.Saved{Checkpoint: checkpoint, Journal: [][]byte{journal}}))
	if r.Header.Timeline != "timeline" || r.Header.Away["s"] != time.Second || r.Core.Tick() != 2 || r.Core.Players()[0].Name != "Zoë" {
		t.Fatalf("opened as %+v at tick %d with %v", r.Header, r.Core.Tick(), r.Core.Players())
	}

	for i := range checkpoint {
		damaged := bytes.Clone(checkpoint)
		damaged[i] ^= 0x10
		for _, sample := range [][]byte{damaged, checkpoint[:i]} {
			if err := r.restore(sample, nil); err == nil || !strings.Contains(err.Error(), "damaged") || r.Core.Tick() != 2 {
				t.Fatalf("damage at byte %d gave %v, and tick %d", i, err, r.Core.Tick())
			}
		}
	}
}

func FuzzSealedCheckpoint(f *testing.F) {
	f.Add([]byte("\x02{}state"))
	f.Add([]byte("\x09{}"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, state, err := unsealCheckpoint(seal(nil, content)); err == nil && !bytes.HasSuffix(content, state) {
			t.Fatal("the state is not the end of the content")
		}
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
