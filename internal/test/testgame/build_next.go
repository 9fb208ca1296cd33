//go:build nextbuild

package testgame

const level = "canyon"

// Added holds the fields that only this build has.
type Added struct {
	// NewSteps counts the ticks that this build has run.
	NewSteps int `net:"min=0,max=1000000000"`
}

func (a *Added) step() { a.NewSteps++ }
