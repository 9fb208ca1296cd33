package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/roomtide/roomtide/internal/test/cluster"
)

type failoverCommand struct {
	Rows   []string      `placeholder:"ROW" help:"Run only these rows. An unknown name lists them."`
	Trials int           `default:"20" help:"Trials in each row."`
	Bots   int           `default:"300" help:"Players, ten to a room."`
	Outage time.Duration `default:"10s" help:"How long Redis is down."`
	JSON   bool          `help:"Print one JSON object, with every trial."`
}

// failoverResult is one row of the table. Gaps are over the trials' longest gaps.
// Ticks are the most that any room lost in any trial; the other losses are totals.
type failoverResult struct {
	Row         string  `json:"row"`
	Event       string  `json:"event"`
	GapMedianMS float64 `json:"gap_median_ms"`
	GapP95MS    float64 `json:"gap_p95_ms"`
	GapMaxMS    float64 `json:"gap_max_ms"`
	failoverLoss
	Trials []failoverTrial `json:"trials"`
}

func (c *failoverCommand) Run(ctx context.Context, out io.Writer) error {
	rows, err := c.chosenRows()
	if err != nil {
		return err
	}
	var results []failoverResult
	for _, row := range rows {
		var trials []failoverTrial
		err = cluster.Run(os.Stderr, func(t cluster.T) {
			fleet := startFailoverFleet(ctx, t, c, row)
			for len(trials) < c.Trials {
				trial := fleet.trial(row)
				trials = append(trials, trial)
				fmt.Fprintf(os.Stderr, "%s %d/%d: %v\n", row.name, len(trials), c.Trials, trial)
			}
		})
		if len(trials) > 0 {
			results = append(results, summarizeFailover(row, trials))
		}
		if err != nil {
			err = fmt.Errorf("%s, trial %d: %w", row.name, len(trials)+1, err)
			break
		}
	}
	err = errors.Join(err, checkLosses(rows, results))
	// What was measured before a failure or an interrupt is still printed.
	if c.JSON {
		return errors.Join(err, json.NewEncoder(out).Encode(map[string]any{"bots": c.Bots, "rows": results}))
	}
	return errors.Join(err, printFailover(out, c.Bots, results))
}

func (c *failoverCommand) chosenRows() ([]failoverRow, error) {
	if c.Trials < 1 || c.Bots < 1 || c.Bots > 5000 || c.Outage <= 0 {
		return nil, errors.New("--trials and --outage must be positive, and --bots from 1 to 5000")
	}
	all := failoverRows(c.Outage)
	if len(c.Rows) == 0 {
		return all, nil
	}
	var names []string
	for _, row := range all {
		names = append(names, row.name)
	}
	var chosen []failoverRow
	for _, name := range c.Rows {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no row %q; the rows are %s", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func summarizeFailover(row failoverRow, trials []failoverTrial) failoverResult {
	result := failoverResult{Row: row.name, Event: row.event, Trials: trials}
	var gaps []float64
	for _, trial := range trials {
		gaps = append(gaps, trial.GapMS)
		result.add(trial.failoverLoss)
	}
	slices.Sort(gaps)
	nearestRank := func(share float64) float64 { return gaps[int(math.Ceil(share*float64(len(gaps))))-1] }
	result.GapMedianMS, result.GapP95MS, result.GapMaxMS = nearestRank(0.5), nearestRank(0.95), nearestRank(1)
	return result
}

func printFailover(out io.Writer, bots int, results []failoverResult) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\t\tLongest gap (ms)\t\t\tTicks\t\tLost\t\t\t\t\t\t")
	fmt.Fprintln(table, "Event\tTrials\tmedian\tp95\tmax\tundone\tnot run\tinputs\tcommands\tevents\tsockets\tseats\ttimelines\tdeclared dead")
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%d\t%.0f\t%.0f\t%.0f\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n", r.Event, len(r.Trials),
			r.GapMedianMS, r.GapP95MS, r.GapMaxMS, r.TicksUndone, r.TicksNotRun, r.Inputs, r.Commands, r.Events, r.Sockets, r.Seats, r.Timelines, r.Deaths)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, `
%d bots at 30 Hz. A trial's gap is the longest that any bot waited for a snapshot.
Ticks are the most in any room and trial: undone were played and then taken back,
and not run is how far the room's clock fell behind. The rest are totals over all
trials, and inputs include those sent while the room or the gateway was away.
A command is lost if its answer never came.
`, bots)
	return err
}
