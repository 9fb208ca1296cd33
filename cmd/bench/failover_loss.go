package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// failoverLoss is what a failure cost.
type failoverLoss struct {
	TicksUndone int `json:"ticks_undone"`
	TicksNotRun int `json:"ticks_not_run"`
	Inputs      int `json:"inputs_lost"`
	Commands    int `json:"commands_unanswered"`
	Events      int `json:"events_lost"`
	Sockets     int `json:"sockets_lost"`
	Seats       int `json:"seats_lost"`
	// Timelines counts the bots that got a new one, and Deaths the workers that were declared dead.
	Timelines int `json:"new_timelines"`
	Deaths    int `json:"declared_dead"`
}

func (l *failoverLoss) add(m failoverLoss) {
	l.TicksUndone, l.TicksNotRun = max(l.TicksUndone, m.TicksUndone), max(l.TicksNotRun, m.TicksNotRun)
	l.Inputs, l.Events, l.Sockets, l.Seats = l.Inputs+m.Inputs, l.Events+m.Events, l.Sockets+m.Sockets, l.Seats+m.Seats
	l.Commands, l.Timelines, l.Deaths = l.Commands+m.Commands, l.Timelines+m.Timelines, l.Deaths+m.Deaths
}

// lossKind is a loss that a failure may cause only if its row says so. Time and inputs are only reported.
type lossKind string

const (
	lostTicks     lossKind = "ticks"
	lostCommands  lossKind = "commands"
	lostEvents    lossKind = "events"
	lostSockets   lossKind = "sockets"
	lostSeats     lossKind = "seats"
	lostTimelines lossKind = "timelines"
)

// beyond lists what was lost besides the allowed kinds.
func (l *failoverLoss) beyond(allowed []lossKind) (losses []string) {
	for kind, count := range map[lossKind]int{
		lostTicks: l.TicksUndone, lostCommands: l.Commands, lostEvents: l.Events, lostSockets: l.Sockets,
		lostSeats: l.Seats, lostTimelines: l.Timelines,
	} {
		if count > 0 && !slices.Contains(allowed, kind) {
			losses = append(losses, fmt.Sprintf("%s: %d", kind, count))
		}
	}
	slices.Sort(losses)
	return losses
}

var errLostTooMuch = errors.New("lost more than it may")

// checkLosses returns an error for each result that lost what its row does not allow.
func checkLosses(rows []failoverRow, results []failoverResult) (err error) {
	for i, result := range results {
		losses := result.beyond(rows[i].mayLose)
		if extra := result.Deaths - rows[i].deaths*len(result.Trials); extra > 0 {
			losses = append(losses, fmt.Sprintf("sound workers declared dead: %d", extra))
		}
		if len(losses) > 0 {
			err = errors.Join(err, fmt.Errorf("%s %w (%s)", rows[i].name, errLostTooMuch, strings.Join(losses, ", ")))
		}
	}
	return err
}
