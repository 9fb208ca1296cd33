package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/test/need"
)

func TestTheCommittedDashboardsAreCurrent(t *testing.T) {
	for path, want := range files() {
		if got, _ := os.ReadFile(path); string(got) != string(want) {
			t.Errorf("%s is stale: run go generate ./deploy/dashboards", path)
		}
	}
}

func TestEveryPanelHasAUnitADescriptionAndAQuery(t *testing.T) {
	for _, r := range slices.Concat(overview.rows, processes.rows) {
		for _, p := range slices.Concat(r.stats, r.graphs) {
			if p.unit == "" || p.about == "" || len(p.queries) == 0 {
				t.Errorf("panel %q is incomplete", p.title)
			}
		}
	}
}

// The dashboards become TypeScript literals, in which the compiler refuses unknown
// keys as well as wrong values. Misspelt copies show that it does.
func TestTheDashboardsFitGrafanasPublishedTypes(t *testing.T) {
	node := need.Program(t, "node")
	modules, _ := filepath.Abs("../../client/web/node_modules")
	if _, err := os.Stat(filepath.Join(modules, "@grafana/schema")); err != nil {
		need.Skip(t, "@grafana/schema", "run npm ci in client/web")
	}
	source, err := os.ReadFile("testdata/types.ts")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range files() {
		source = fmt.Appendf(source, "check(%s);\n", text)
	}
	line, _ := json.Marshal(overview.model())
	for right, wrong := range map[string]string{
		`"graphTooltip"`: `"graphToolTip"`, `"drawStyle":"line"`: `"drawStyle":"lines"`, `"colorMode"`: `"colourMode"`, `"refresh":2`: `"refresh":7`,
	} {
		source = fmt.Appendf(source, "// @ts-expect-error\ncheck(%s);\n", strings.Replace(string(line), right, wrong, 1))
	}

	dir := t.TempDir()
	if err := os.Symlink(modules, filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "check.ts"), source, 0o644); err != nil {
		t.Fatal(err)
	}
	tsc := exec.Command(node, "node_modules/typescript/bin/tsc", "check.ts",
		"--noEmit", "--strict", "--skipLibCheck", "--lib", "es2022", "--module", "esnext", "--moduleResolution", "bundler")
	tsc.Dir = dir
	if out, err := tsc.CombinedOutput(); err != nil {
		t.Errorf("%v\n%.4000s", err, out)
	}
}
