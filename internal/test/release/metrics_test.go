package release

import (
	"fmt"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/roomtide/roomtide/internal/test/cluster"
)

func TestReleasedMetricsKeepTheirTypesAndLabels(t *testing.T) {
	t.Parallel()
	checkKept(t, "metrics.txt", metrics(t, today))
}

// metrics lists what each service of an idle fleet serves. The other go_ and
// process_ metrics vary with Go and the system, so one of each stands for them.
func metrics(t *testing.T, v version) (lines []string) {
	f := startFleet(t, v, 1)
	cluster.Eventually(t, "the matchmaker to learn the games, which label one series", func() bool {
		_, text := f.first(cluster.Matchmaker).Get("/metrics")
		return strings.Contains(text, "game=")
	})
	for _, kind := range kinds {
		_, text := f.first(kind).Get("/metrics")
		parser := expfmt.NewTextParser(model.UTF8Validation)
		families, err := parser.TextToMetricFamilies(strings.NewReader(text))
		must(t, err)
		for name, family := range families {
			if !strings.HasPrefix(name, "roomtide_") && name != "go_goroutines" && name != "process_cpu_seconds_total" {
				continue
			}
			lines = append(lines, fmt.Sprintf("%s %s is a %s", kind, name, strings.ToLower(family.GetType().String())))
			for _, label := range family.GetMetric()[0].GetLabel() {
				lines = append(lines, fmt.Sprintf("%s %s has the label %s", kind, name, label.GetName()))
			}
		}
	}
	return sorted(lines)
}
