package room

import (
	"context"
	"log/slog"

	"github.com/roomtide/roomtide/internal/engine"
)

// A room may log logBurst lines at once, and regains logsPerSecond.
const logBurst, logsPerSecond = 100, 10

// Logging returns g, which must not be wrapped yet, with rooms whose rules log to a handler. Without one they are silent.
func Logging(g engine.Game, to slog.Handler) engine.Game {
	logging := *g.(*Game)
	logging.log = to
	return &logging
}

// Log returns the rules' logger.
func (h Host) Log() *slog.Logger {
	if h.log == nil {
		h.log = slog.New(slog.DiscardHandler)
		if to := h.game.log; to != nil {
			h.log = slog.New(rulesLog{to, &logLimit{sim: h.simulation}}).With("game", h.game.spec.Info.Name, "room", h.setup.ID)
		}
	}
	return h.log
}

// rulesLog adds the tick to each line, and drops those of a replay and those past the limit.
type rulesLog struct {
	slog.Handler
	*logLimit
}

type logLimit struct {
	sim *simulation
	// paidUntil is the second of the room's time up to which its lines have used their allowance.
	paidUntil float64
}

func (l rulesLog) Enabled(ctx context.Context, level slog.Level) bool {
	return !l.sim.replaying && l.Handler.Enabled(ctx, level)
}

func (l rulesLog) Handle(ctx context.Context, line slog.Record) error {
	now := Host{l.sim}.Time().Seconds()
	paid := max(l.paidUntil, now) + 1.0/logsPerSecond
	if paid > now+(logBurst+0.5)/logsPerSecond {
		Host{l.sim}.warn("Log", "the rules log over %d lines a second, so some are left out", logsPerSecond)
		return nil
	}
	l.paidUntil = paid
	line.AddAttrs(slog.Uint64("tick", uint64(l.sim.tick)))
	return l.Handler.Handle(ctx, line)
}

func (l rulesLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return rulesLog{l.Handler.WithAttrs(attrs), l.logLimit}
}

func (l rulesLog) WithGroup(name string) slog.Handler {
	return rulesLog{l.Handler.WithGroup(name), l.logLimit}
}
