package serpent

import "math"

const (
	minGirth, maxGirth = 6, 24
	minLength          = 16
	// maxLength is 8,000 vertices at the greatest girth.
	maxLength = 64000
	maxScore  = 999_999

	minReach = 10
	// lip is how far a head reaches beyond its girth. It covers what a page draws
	// between two steps, and the rounding of a pellet's place.
	lip = 2

	crumbRadius, maxPelletRadius = 2.5, 12
)

// touches is the one contact rule, for eating, merging and collisions: two
// circles, whose centres are (dx, dy) apart, meet or overlap.
func touches(dx, dy, a, b float64) bool { return dx*dx+dy*dy <= (a+b)*(a+b) }

// girthAt is rounded as it is sent, because a page predicts turns from it.
func girthAt(score int) float64 {
	return min(math.Round(16*(minGirth+3.9*math.Log1p(float64(score)/100)))/16, maxGirth)
}

func lengthAt(score int) float64 { return min(minLength+3.9*float64(score), maxLength) }

// spacing is the distance between a body's vertices.
func spacing(girth float64) float64 { return girth / 3 }

// reach is the radius with which a head eats.
func reach(girth float64) float64 { return max(girth+lip, minReach) }

// pelletRadius and sight have twins in web/size.ts.
func pelletRadius(value int) float64 {
	return min(crumbRadius*math.Sqrt(float64(value)), maxPelletRadius)
}

// sight is how far a serpent sees.
func sight(girth float64) float64 { return 460 + 18*(girth-minGirth) }

func (s *serpent) setScore(score int) {
	s.Score = min(score, maxScore)
	s.Girth = girthAt(s.Score)
}
