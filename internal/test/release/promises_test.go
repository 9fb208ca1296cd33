package release

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them fit than there are cores. The command line still wins.
	_ = flag.Set("test.parallel", "4")
	os.Exit(m.Run())
}

// lists names the files of promises in a release's folder, and what makes each.
// A line is one promise, so that a version which only adds things has all the earlier lines.
var lists = map[string]func(*testing.T, version) []string{
	"go.txt":         goNames,
	"typescript.txt": typeScriptNames,
	"flags.txt":      commandLine,
	"routes.txt":     routes,
	"metrics.txt":    metrics,
	"chart.txt":      chartValues,
	"bots.txt":       botsFields,
}

// checkKept fails for each line of any release's list that today's lacks.
func checkKept(t *testing.T, list string, todays []string) {
	t.Helper()
	for _, released := range releases(t) {
		for _, line := range missing(readLines(t, released.file(list)), todays) {
			t.Errorf("release %s promised this, which is gone or changed: %s", released, line)
		}
	}
}

// missing returns the lines of want that are not in got.
func missing(want, got []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(line string) bool { return slices.Contains(got, line) })
}

func sorted(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }

// jsonFields lists the path and type of everything in a decoded JSON value.
func jsonFields(path string, value any) (lines []string) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			lines = append(lines, jsonFields(path+"."+name, field)...)
		}
	case []any:
		lines = append(lines, path+" array")
		for _, item := range value {
			lines = append(lines, jsonFields(path+"[]", item)...)
		}
	case float64:
		lines = append(lines, path+" number")
	case string, bool:
		lines = append(lines, fmt.Sprintf("%s %T", path, value))
	}
	return lines
}
