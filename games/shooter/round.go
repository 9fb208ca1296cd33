package shooter

import (
	"math"
	"slices"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

const (
	breakTicks   = 8 * tickRate
	respawnTicks = 5 * tickRate / 2
	shieldTicks  = 2 * tickRate
	// aimHold keeps a new body's facing until a snapshot has carried it to its
	// player, whose inputs still hold the aim of its last life.
	aimHold = 4
)

// enter adds a fighter, in the first free seat.
func (w *world) enter(r *game.Room, p game.Player, name string, team int) game.ID {
	seat := w.freeSeat()
	id := w.Bodies.Add(p, body{Seat: seat, Team: team})
	color := seat
	if team > 0 {
		color = team - 1
	}
	w.Bodies.Get(id).Score = w.Scores.Add(p, score{Body: id, Name: name, Color: color})
	w.spawn(r, id)
	return id
}

func (w *world) freeSeat() int {
	var taken [maxSeats]bool
	for _, b := range w.Bodies.All() {
		taken[b.Seat] = true
	}
	return slices.Index(taken[:], false)
}

func (w *world) remove(id game.ID) {
	w.Scores.Remove(w.Bodies.Get(id).Score)
	w.Bodies.Remove(id)
}

// seatBots adds or removes bots until they fill exactly the empty seats. The
// one with the fewest kills goes first, so that a rivalry is not cut short,
// from the team that a player is joining if that has a bot.
func (w *world) seatBots(r *game.Room, joining int) {
	empty := r.Seats() - r.NumPlayers()
	if r.Choice("bots") == "none" {
		empty = 0
	}
	for len(w.Bots) > empty {
		last := 0
		for i, b := range w.Bots {
			mate, lastMate := w.Bodies.Get(b.Body).Team == joining, w.Bodies.Get(w.Bots[last].Body).Team == joining
			if mate && !lastMate || mate == lastMate && w.scoreOf(b.Body).Kills <= w.scoreOf(w.Bots[last].Body).Kills {
				last = i
			}
		}
		w.remove(w.Bots[last].Body)
		w.Bots = slices.Delete(w.Bots, last, last+1)
	}
	for len(w.Bots) < empty {
		w.Bots = append(w.Bots, newBot(r, w.enter(r, game.Nobody, botName(w.freeSeat()), w.smallestTeam(r))))
	}
}

// smallestTeam is zero in a room without teams.
func (w *world) smallestTeam(r *game.Room) int {
	if r.Teams() == 0 {
		return 0
	}
	sizes := make([]int, r.Teams()+1)
	for _, b := range w.Bodies.All() {
		sizes[b.Team]++
	}
	return 1 + slices.Index(sizes[1:], slices.Min(sizes[1:]))
}

func (b *body) allied(other *body) bool { return b.Team > 0 && b.Team == other.Team }

func (w *world) scoreOf(id game.ID) *score { return w.Scores.Get(w.Bodies.Get(id).Score) }

func (w *world) startRound(r *game.Room) {
	w.Round++
	w.Playing, w.TicksLeft = true, r.Option("minutes")*60*tickRate
	w.Pickups.Clear()
	for id := range w.Bodies.All() {
		s := w.scoreOf(id)
		s.Kills, s.Deaths = 0, 0
		w.spawn(r, id)
	}
	w.countTeams(r)
}

func (w *world) runClock(r *game.Room) {
	if w.TicksLeft--; w.TicksLeft <= 0 {
		if w.Playing {
			w.Playing, w.TicksLeft = false, breakTicks
			w.fixResults()
		} else {
			w.startRound(r)
		}
	}
	w.Clock = (w.TicksLeft + tickRate - 1) / tickRate
}

// respawn brings back the fallen, except a dropped player, who would be a free kill.
func (w *world) respawn(r *game.Room) {
	for id, b := range w.Bodies.All() {
		if r.Tick() >= b.Born+shieldTicks {
			b.Shielded = false
		}
		owner := w.Bodies.Owner(id)
		if b.Health == 0 && r.Tick() >= b.Fell+respawnTicks && (owner == game.Nobody || r.Connected(owner)) {
			w.spawn(r, id)
		}
	}
}

// spawn puts a body at a spawn point that is far from the others, with enough
// chance in the choice that nobody can wait for it there.
func (w *world) spawn(r *game.Room, id game.ID) {
	var best spawn
	furthest := -1.0
	for _, s := range w.level.spawns {
		room := math.Inf(1)
		for other, b := range w.Bodies.All() {
			if other != id && b.Health > 0 {
				room = min(room, b.feet().Sub(s.at).Len())
			}
		}
		if room = min(room, 20) * (1 + r.Rand().Float64()); room > furthest {
			best, furthest = s, room
		}
	}
	b := w.Bodies.Get(id)
	*b = body{Seat: b.Seat, Team: b.Team, Score: b.Score, Shots: b.Shots, Life: (b.Life + 1) % 16}
	b.Health, b.Shielded, b.Born = fullHealth, true, r.Tick()
	w.place(r, id, best.at, best.yaw)
}

func (w *world) place(r *game.Room, id game.ID, at geom.Vec, yaw float64) {
	b := w.Bodies.Get(id)
	b.motion, b.Yaw = motion{X: at.X, Y: at.Y, Z: at.Z, Grounded: true}, yaw
	b.arrive(r)
	w.Bodies.Teleport(id)
}

// arrive marks a body that has jumped. Whoever saw it leave must not learn where it went.
func (b *body) arrive(r *game.Room) { b.Arrived, b.Watchers = r.Tick(), watchers{} }
