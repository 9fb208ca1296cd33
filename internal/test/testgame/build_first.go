//go:build !nextbuild

package testgame

const level = "meadow"

// Added holds the fields that only the build with the tag nextbuild has.
type Added struct{}

func (*Added) step() {}
