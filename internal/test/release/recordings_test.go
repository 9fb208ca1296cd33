package release

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/roomtide/roomtide/internal/test/cluster"
)

func TestAReleasesRecordingsReplayExactly(t *testing.T) {
	eachRelease(t, func(t *testing.T, released version) {
		binary := cluster.Build(t, "./cmd/roomtide")
		for _, game := range bundledGames {
			path := filepath.Join(t.TempDir(), game+".rtrec")
			must(t, os.WriteFile(path, decompress(t, readFile(t, released.file(game+".rtrec.gz"))), 0o600))
			// A damaged recording verifies as far as it can be read, so its length must be the same too.
			first, last := verify(t, binary, path)
			if want := readLines(t, released.file("recordings.txt")); !slices.Contains(want, describeRecording(game, first, last)) {
				t.Errorf("%s has ticks %d to %d, want %q", game, first, last, want)
			}
		}
	})
}

var recordedTicks = regexp.MustCompile(`ticks (\d+) to (\d+)`)

// verify replays a recording, and returns its first and last ticks.
func verify(t *testing.T, binary, path string) (first, last int) {
	t.Helper()
	out := run(t, ".", binary, "replay", "--verify", path)
	match := recordedTicks.FindStringSubmatch(out)
	if match == nil {
		t.Fatalf("replay names no ticks:\n%s", out)
	}
	first, _ = strconv.Atoi(match[1])
	last, _ = strconv.Atoi(match[2])
	return first, last
}

func describeRecording(game string, first, last int) string {
	return fmt.Sprintf("%s has ticks %d to %d", game, first, last)
}
