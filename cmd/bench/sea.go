package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
)

type seaCommand struct {
	Ticks int  `default:"4000" help:"Ticks in each run."`
	Runs  int  `default:"5" help:"Runs of each row, of which the median is given."`
	JSON  bool `help:"Print one JSON object."`
}

// seaResult is one world with one number of viewers. Times are for the whole
// room, and snapshot and keyframe sizes for one viewer.
type seaResult struct {
	Size            int     `json:"size"`
	Viewers         int     `json:"viewers"`
	TickUS          float64 `json:"tick_us"`
	SnapshotsUS     float64 `json:"snapshots_us"`
	Allocations     float64 `json:"allocations"`
	SnapshotBytes   float64 `json:"snapshot_bytes"`
	KeyframeBytes   float64 `json:"keyframe_bytes"`
	CheckpointBytes float64 `json:"checkpoint_bytes"`
	HeapBytes       float64 `json:"heap_bytes"`
}

func (c *seaCommand) Run(ctx context.Context, out io.Writer) error {
	if c.Ticks < 1 || c.Runs < 1 {
		return errors.New("--ticks and --runs must be positive")
	}
	measured, err := goBenchmarks(ctx, "./games/sea", "^BenchmarkTick$", fmt.Sprintf("-benchtime=%dx", c.Ticks), fmt.Sprint("-count=", c.Runs))
	if err != nil {
		return err
	}
	var rows []seaResult
	for _, viewers := range []int{1, 24} {
		for _, size := range []int{1, 10} {
			m := measured[fmt.Sprintf("Tick/size=%d/viewers=%d", size, viewers)]
			rows = append(rows, seaResult{size, viewers, m["tick_us"], m["snapshots_us"], m["allocs/op"],
				m["snapshot_bytes"], m["keyframe_bytes"], m["checkpoint_bytes"], m["heap_bytes"]})
		}
	}
	if c.JSON {
		return json.NewEncoder(out).Encode(map[string]any{"rows": rows})
	}

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Size\tViewers\tTick (µs)\tSnapshots (µs)\tAllocations\tSnapshot (B)\tKeyframe (B)\tCheckpoint (KB)\tHeap (KB)")
	for i, r := range rows {
		fmt.Fprintf(table, "%dx\t%d\t%.1f\t%.1f\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\n", r.Size, r.Viewers, r.TickUS, r.SnapshotsUS,
			r.Allocations, r.SnapshotBytes, r.KeyframeBytes, r.CheckpointBytes/1000, r.HeapBytes/1000)
		if r.Size > 1 {
			b := rows[i-1]
			fmt.Fprintf(table, "growth\t\t%.1fx\t%.1fx\t\t%.1fx\t%.1fx\t%.1fx\t%.1fx\n", r.TickUS/b.TickUS, r.SnapshotsUS/b.SnapshotsUS,
				r.SnapshotBytes/b.SnapshotBytes, r.KeyframeBytes/b.KeyframeBytes, r.CheckpointBytes/b.CheckpointBytes, r.HeapBytes/b.HeapBytes)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err = fmt.Fprint(out, `
1x is 24 motes on 32 x 32 cells, and 10x is 240 on 102 x 102. Every viewer plays a
mote and sees everything; bots play the rest. The field is saturated every 10 s.
A tick takes in the inputs, runs the rules and builds every viewer's snapshot.
"Snapshots" is that last part: averaging, quantizing and coding, for all viewers.
`)
	return err
}
