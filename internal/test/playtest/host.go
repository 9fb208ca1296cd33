// Package playtest is the rig that the bundled games' tests and benchmarks
// share: it hosts a game's test variants, and plays them on real processes.
package playtest

import (
	"os"
	"strings"

	"github.com/roomtide/roomtide/cmd/cli"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/netcode"
	"github.com/roomtide/roomtide/roomd/game"
)

// Main is a whole TestMain. A game's variants need its unexported types, so the
// test binary itself hosts them: for netcode tests, and as the services of a Fleet.
func Main(tests interface{ Run() int }, games ...game.Definition) {
	switch {
	case os.Getenv("ROOMTIDE_NETCODE") != "":
		netcode.Serve(games...)
	case len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-"):
		cli.Main(games...)
	default:
		tests.Run()
	}
}

// Fleet starts a cluster whose services are this test binary. See Main.
func Fleet(t cluster.T, config cluster.Config) *cluster.Cluster {
	t.Helper()
	var err error
	if config.Binary, err = os.Executable(); err != nil {
		t.Fatalf("finding the test binary: %v", err)
	}
	return cluster.New(t, config)
}

// Dev starts this test binary's dev command, and returns its URL. See Main.
func Dev(t cluster.T) string {
	t.Helper()
	return Fleet(t, cluster.Config{Cold: true}).Start(cluster.Dev).URL
}
