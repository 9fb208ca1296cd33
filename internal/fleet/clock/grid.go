package clock

import "time"

// SyncRate is how many instants a second all processes share, counted on Now. Workers
// tick on them where a game's rate allows, and a busy gateway sends its inputs just
// before each. Clocks that disagree cost an input up to one such interval, and no more.
const SyncRate = 240

// Grid is the instants Phase + n/Rate on Now. Each is computed from n alone, so
// neither rounding nor lateness makes the period drift.
type Grid struct {
	Rate  int64
	Phase time.Duration
}

// Round returns the number of the last instant at or before now.
func (g Grid) Round(now time.Duration) int64 {
	t := int64(now - g.Phase)
	return t/1e9*g.Rate + t%1e9*g.Rate/1e9
}

// Due returns the instant of a round.
func (g Grid) Due(round int64) time.Duration {
	return g.Phase + time.Duration(round/g.Rate*1e9+(round%g.Rate*1e9+g.Rate-1)/g.Rate)
}
