package sea

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
)

const (
	breakTicks = 7 * tickRate
	// tide is the speed of the lane round the circuit with which a round opens.
	tide = 130.0
)

// enter adds a mote, in the first colour that nobody wears. A bot is named after its colour.
func (w *race) enter(r *game.Room, p game.Player, name string) {
	var worn [256]bool
	for _, m := range w.motes.All() {
		worn[m.Color] = true
	}
	m := mote{Name: name}
	for worn[m.Color] {
		m.Color++
	}
	if p == game.Nobody {
		m.Name, m.Mind = botNames[m.Color%len(botNames)], newMind(r)
	}
	w.launch(r, w.motes.Add(p, m), w.bestStart(r))
}

// bestStart finds water that runs towards the gate, so that a newcomer's first
// seconds are spent riding a lane.
func (w *race) bestStart(r *game.Room) (best game.Vec) {
	fastest := math.Inf(-1)
	for range 48 {
		p := w.onCircuit(2*math.Pi*r.Rand().Float64(), 0.6+0.7*r.Rand().Float64())
		way := minus(w.place(), p)
		distance := max(length(way), 1)
		if speed := dot(w.water.at(p), way)/distance - math.Abs(distance-380)/4; speed > fastest {
			best, fastest = p, speed
		}
	}
	return best
}

// launch sets a mote adrift at a point.
func (w *race) launch(r *game.Room, id game.ID, at game.Vec) {
	m := w.motes.Get(id)
	m.X, m.Y, m.Vel, m.Stun, m.SafeUntil = at.X, at.Y, game.Vec{}, 0, r.Tick()+safeTicks
	m.Flow, m.AtGate = w.water.at(at), w.local(at, polar(w.GateAngle, 1))
	w.motes.Teleport(id)
}

// seatBots adds or removes bots until there are so many. The lowest score goes
// first, so that a rivalry is not cut short.
func (w *race) seatBots(r *game.Room, wanted int) {
	for {
		bots, last := 0, game.ID(0)
		for id, m := range w.motes.All() {
			if w.motes.Owner(id) == game.Nobody {
				if bots++; last == 0 || m.Score <= w.motes.Get(last).Score {
					last = id
				}
			}
		}
		switch {
		case bots < wanted:
			w.enter(r, game.Nobody, "")
		case bots > max(wanted, 0):
			w.motes.Remove(last)
		default:
			return
		}
	}
}

// startRound calms the sea but for one lane round the circuit, which runs the
// other way from the last round's, and lines everyone up in it.
func (w *race) startRound(r *game.Room) {
	w.Round++
	w.Playing, w.TicksLeft = true, r.Option("minutes")*60*tickRate
	w.Clock = w.TicksLeft / tickRate
	w.Lap = float64(w.Round%2*2 - 1)
	start := 2 * math.Pi * r.Rand().Float64()
	w.Bearing = start
	w.moveGate(r)
	w.moveGate(r)

	ring := circuit * w.water.side
	for i := range w.water.cells {
		cell := game.Vec{X: float64(i%w.water.columns) + 0.5, Y: float64(i/w.water.columns) + 0.5}
		out := minus(times(cell, cellSize), w.water.centre())
		off := (length(out) - ring) / (2.5 * cellSize)
		w.water.cells[i] = times(game.Vec{X: -out.Y, Y: out.X}, w.Lap*tide*max(1-off*off, 0)/length(out))
	}

	const abreast, spacing = 4, 3.5 * radius
	place, n := r.Rand().IntN(max(w.motes.Len(), 1)), w.motes.Len()
	for id, m := range w.motes.All() {
		m.Score, place = 0, (place+1)%n
		rank, file := float64(place/abreast), float64(place%abreast)-(abreast-1)/2.0
		w.launch(r, id, w.onCircuit(start-w.Lap*rank*spacing/ring, 1+file*spacing/ring))
	}
}

func (w *race) runClock(r *game.Room) {
	if w.TicksLeft--; w.TicksLeft <= 0 {
		if w.Playing {
			w.Playing, w.TicksLeft, w.Closing = false, breakTicks, 0
			w.fixResults()
		} else {
			w.startRound(r)
		}
	}
	w.Clock = (w.TicksLeft + tickRate - 1) / tickRate
}
