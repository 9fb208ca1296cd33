package main

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// goBenchmarks runs those of a package's Go benchmarks that match a pattern, with
// any further flags of go test. It is how to measure a game through its unexported
// types. It returns each figure by benchmark and unit, as the median over -count.
func goBenchmarks(ctx context.Context, pkg, pattern string, flags ...string) (map[string]map[string]float64, error) {
	path := "github.com/roomtide/roomtide/" + strings.TrimPrefix(pkg, "./")
	// With -cpu=1, names get no suffix, and the garbage collector no core of its own.
	output, err := exec.CommandContext(ctx, "go", append([]string{"test", path, "-run=^$", "-cpu=1", "-bench=" + pattern}, flags...)...).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("benchmarks of %s: %w\n%s", pkg, err, output)
	}
	results := parseBenchmarks(string(output))
	if len(results) == 0 {
		return nil, fmt.Errorf("%s has no benchmark that matches %q", pkg, pattern)
	}
	return results, nil
}

func parseBenchmarks(output string) map[string]map[string]float64 {
	runs := map[[2]string][]float64{}
	for line := range strings.Lines(output) {
		// A result is the name, the number of iterations, and pairs of a figure and its unit.
		words := strings.Fields(line)
		for i := 2; i+1 < len(words) && strings.HasPrefix(line, "Benchmark"); i += 2 {
			if figure, err := strconv.ParseFloat(words[i], 64); err == nil {
				key := [2]string{strings.TrimPrefix(words[0], "Benchmark"), words[i+1]}
				runs[key] = append(runs[key], figure)
			}
		}
	}
	results := map[string]map[string]float64{}
	for key, figures := range runs {
		if results[key[0]] == nil {
			results[key[0]] = map[string]float64{}
		}
		slices.Sort(figures)
		results[key[0]][key[1]] = figures[(len(figures)-1)/2]
	}
	return results
}
