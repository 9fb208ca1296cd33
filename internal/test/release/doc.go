// Package release holds only tests, which keep the promise of every release: a program
// written against it works in every later one, and what was stored with it opens whole.
//
// Each release has a folder under testdata, named for its commit, with lists of what it
// offered and data that it stored. Today's code may add to those lists, and nothing
// rewrites them. To make the folder of a new release:
//
//	ROOMTIDE_FREEZE=COMMIT go test ./internal/test/release -run TestFreeze
//
// Tests that run a release take its source from git, and build it in the user's cache
// folder. They see either version only from outside, so moving internal code changes nothing here.
package release
