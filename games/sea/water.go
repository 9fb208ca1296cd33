package sea

import "github.com/roomtide/roomtide/roomd/game"

const (
	cellSize   = 32.0
	maxCurrent = 160.0
	// keep is the share of a current that outlasts a tick: it halves in about 12 s.
	keep = 0.997
	// A cell slower than still is set to rest. That is too little to show in any average on the wire.
	still = 1e-3
	// A mote at full thrust adds stirRate of current a second, and as much again
	// for each stirSpeed of its own speed, so that a fast one keeps its lane up.
	stirRate  = 165.0
	stirSpeed = 70.0
	// wakeLag is how far behind a mote its stirring lands: mostly on whoever follows.
	wakeLag = 22.0
)

// water is a square field of currents. A lane stays where it was stirred, and fades.
type water struct {
	cells   []game.Vec
	columns int
	// side is the width of the sea in units.
	side float64
}

func newWater(grid *game.Grid[game.Vec]) water {
	columns, _ := grid.Size()
	return water{cells: grid.Cells(), columns: columns, side: float64(columns) * cellSize}
}

func (w *water) centre() game.Vec { return game.Vec{X: w.side / 2, Y: w.side / 2} }

// within returns the nearest point that is at least margin from every shore.
func (w *water) within(p game.Vec, margin float64) game.Vec {
	return game.Vec{X: min(max(p.X, margin), w.side-margin), Y: min(max(p.Y, margin), w.side-margin)}
}

// around returns the four cells whose centres surround a point, with their shares of it.
func (w *water) around(p game.Vec) (cells [4]int, shares [4]float64) {
	last := float64(w.columns - 1)
	x, y := min(max(p.X/cellSize-0.5, 0), last), min(max(p.Y/cellSize-0.5, 0), last)
	column, row := min(int(x), w.columns-2), min(int(y), w.columns-2)
	x, y = x-float64(column), y-float64(row)
	i := row*w.columns + column
	return [4]int{i, i + 1, i + w.columns, i + w.columns + 1}, [4]float64{(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y}
}

// at returns the current at a point.
func (w *water) at(p game.Vec) (current game.Vec) {
	cells, shares := w.around(p)
	for k, i := range cells {
		current = plus(current, times(w.cells[i], shares[k]))
	}
	return current
}

// push adds to the current at a point.
func (w *water) push(p, current game.Vec) {
	cells, shares := w.around(p)
	for k, i := range cells {
		w.cells[i] = limited(plus(w.cells[i], times(current, shares[k])), maxCurrent)
	}
}

// stir leaves a mote's wake, which flows the way that it thrusts.
func (w *water) stir(m *mote, dt float64) {
	if effort := length(m.Thrust); effort > 0 {
		behind := minus(m.at(), times(m.Thrust, wakeLag/effort))
		w.push(behind, times(m.Thrust, stirRate*(1+length(m.Vel)/stirSpeed)*dt))
	}
}

func (w *water) settle() {
	for i, c := range w.cells {
		if dot(c, c) < still*still {
			w.cells[i] = game.Vec{}
		} else {
			w.cells[i] = times(c, keep)
		}
	}
}
