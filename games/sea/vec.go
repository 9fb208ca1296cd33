package sea

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

func plus(a, b game.Vec) game.Vec  { return game.Vec{X: a.X + b.X, Y: a.Y + b.Y} }
func minus(a, b game.Vec) game.Vec { return game.Vec{X: a.X - b.X, Y: a.Y - b.Y} }
func dot(a, b game.Vec) float64    { return a.X*b.X + a.Y*b.Y }
func length(a game.Vec) float64    { return math.Sqrt(dot(a, a)) }

func times(a game.Vec, k float64) game.Vec {
	scaled := geom.Vec{X: a.X, Y: a.Y}.Scale(k)
	return game.Vec{X: scaled.X, Y: scaled.Y}
}

// polar returns the vector of a given angle and length.
func polar(angle, length float64) game.Vec {
	sin, cos := math.Sincos(angle)
	return game.Vec{X: cos * length, Y: sin * length}
}

// limited shortens a vector that is longer than most.
func limited(a game.Vec, most float64) game.Vec {
	if square := dot(a, a); square > most*most {
		return times(a, most/math.Sqrt(square))
	}
	return a
}
