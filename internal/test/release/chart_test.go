package release

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/roomtide/roomtide/internal/test/need"
)

func TestReleasedChartValuesKeepTheirTypes(t *testing.T) {
	t.Parallel()
	checkKept(t, "chart.txt", chartValues(t, today))
}

func TestTheChartRendersWithAReleasesValues(t *testing.T) {
	eachRelease(t, func(t *testing.T, released version) {
		helm, theirs := need.Program(t, "helm"), filepath.Join(released.source(t), "deploy")
		defaults := "--values=" + filepath.Join(theirs, "chart/values.yaml")
		samples, err := filepath.Glob(filepath.Join(theirs, "testdata/*.yaml"))
		must(t, err)
		render := []string{"template", "roomtide", "deploy/chart", "--kube-version=1.33.0", defaults}
		run(t, today.source(t), helm, render...)
		for _, sample := range samples {
			if !strings.HasSuffix(sample, "_test.yaml") { // that one is for promtool
				run(t, today.source(t), helm, append(render, "--values="+sample)...)
			}
		}
	})
}

// schema is the part of JSON Schema that names values and their types.
type schema struct {
	Ref         string `json:"$ref"`
	Type        any    // a name, or a list of them
	Enum        []any
	Items       *schema
	Properties  map[string]schema
	Definitions map[string]schema
}

// chartValues lists each value that the chart's schema allows, with a line for each type or choice.
func chartValues(t *testing.T, v version) []string {
	var root schema
	must(t, yaml.Unmarshal(readFile(t, filepath.Join(v.source(t), "deploy/chart/values.schema.json")), &root))
	var lines []string
	var walk func(path string, s schema)
	walk = func(path string, s schema) {
		if name, local := strings.CutPrefix(s.Ref, "#/definitions/"); local {
			walk(path, root.Definitions[name])
		} else if pointer, local := strings.CutPrefix(s.Ref, "#/properties/"); local {
			target := root
			for name := range strings.SplitSeq(pointer, "/properties/") {
				target = target.Properties[name]
			}
			walk(path, target)
		}
		types, several := s.Type.([]any)
		if !several && s.Type != nil {
			types = []any{s.Type}
		}
		for _, name := range types {
			lines = append(lines, fmt.Sprintf("%s takes the type %v", path, name))
		}
		for _, choice := range s.Enum {
			lines = append(lines, fmt.Sprintf("%s takes the choice %v", path, choice))
		}
		if s.Items != nil {
			walk(path+"[]", *s.Items)
		}
		for name, property := range s.Properties {
			walk(path+"."+name, property)
		}
	}
	for name, property := range root.Properties {
		walk(name, property)
	}
	return sorted(lines)
}
