package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"text/tabwriter"
	"time"
)

type serpentCommand struct {
	Ticks  int  `default:"400" help:"Ticks in each run."`
	Runs   int  `default:"3" help:"Runs of each row, of which the median is given."`
	Gaps   bool `help:"Instead, drain and kill the largest world's worker, and measure the wait for a snapshot."`
	Trials int  `default:"10" help:"Trials for --gaps."`
	JSON   bool `help:"Print one JSON object."`
}

// serpentResult is one world with one number of viewers. Rows and snapshot bytes are a viewer's means.
type serpentResult struct {
	Size            int     `json:"size"`
	Viewers         int     `json:"viewers"`
	TickMS          float64 `json:"tick_ms"`
	Allocations     float64 `json:"allocations"`
	RowsInView      float64 `json:"rows_in_view"`
	SnapshotBytes   float64 `json:"snapshot_bytes"`
	CheckpointBytes float64 `json:"checkpoint_bytes"`
	HeapBytes       float64 `json:"heap_bytes"`
}

func (c *serpentCommand) Run(ctx context.Context, out io.Writer) error {
	if c.Ticks < 1 || c.Runs < 1 {
		return errors.New("--ticks and --runs must be positive")
	}
	if c.Gaps {
		return c.gaps(ctx, out)
	}
	measured, err := goBenchmarks(ctx, "./games/serpent", "^BenchmarkLargest$", fmt.Sprintf("-benchtime=%dx", c.Ticks), fmt.Sprint("-count=", c.Runs))
	if err != nil {
		return err
	}
	sizes, err := goBenchmarks(ctx, "./games/serpent", "^BenchmarkBytes$", "-benchtime=1x")
	if err != nil {
		return err
	}
	var rows []serpentResult
	for _, world := range [][2]int{{1, 50}, {10, 50}, {10, 500}} {
		m := measured[fmt.Sprintf("Largest/size=%d/viewers=%d", world[0], world[1])]
		rows = append(rows, serpentResult{world[0], world[1], m["ns/op"] / 1e6, m["allocs/op"],
			m["rows_in_view"], m["snapshot_bytes"], m["checkpoint_bytes"], m["heap_bytes"]})
	}
	still, giant := sizes["Bytes"]["still_bytes"], sizes["Bytes"]["giant_bytes"]
	if c.JSON {
		return json.NewEncoder(out).Encode(map[string]any{"rows": rows, "still_pellet_bytes_per_tick": still, "giant_body_bytes": giant})
	}

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Size\tViewers\tTick (ms)\tAllocations\tRows in view\tSnapshot (B)\tCheckpoint (KB)\tHeap (MB)")
	for _, r := range rows {
		fmt.Fprintf(table, "%dx\t%d\t%.2f (%.1fx)\t%.0f\t%.0f\t%.0f\t%.0f\t%.1f (%.1fx)\n", r.Size, r.Viewers, r.TickMS, r.TickMS/rows[0].TickMS,
			r.Allocations, r.RowsInView, r.SnapshotBytes, r.CheckpointBytes/1e3, r.HeapBytes/1e6, r.HeapBytes/rows[0].HeapBytes)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, `
Still pellets cost %.2f bytes a tick in all, and an 8,000-vertex body %.0f bytes, once.

1x is 50 serpents, five of them with 8,000 vertices, and 5,000 pellets. 10x has ten
times each, and ten times the area. Every viewer plays a serpent; bots play the rest.
A tick takes in the inputs, runs the rules and builds every viewer's snapshot.
Collisions are sought but burst nobody, so that the world keeps its size.
`, still, giant)
	return err
}

// gaps runs the game's test binary as the services, because only that has the largest world.
func (c *serpentCommand) gaps(ctx context.Context, out io.Writer) error {
	dir, err := os.MkdirTemp("", "roomtide-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "serpent.test")
	if output, err := exec.CommandContext(ctx, "go", "test", "-c", "-o", binary, "github.com/roomtide/roomtide/games/serpent").CombinedOutput(); err != nil {
		return fmt.Errorf("build the serpent's tests: %w\n%s", err, output)
	}
	gaps := gapsCommand{Game: "serpent", Options: `{"scene":"largest"}`, Players: 50, Warm: 3 * time.Second, Trials: c.Trials, Binary: binary, JSON: c.JSON}
	return gaps.Run(ctx, out)
}
