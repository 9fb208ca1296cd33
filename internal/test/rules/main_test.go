package rules

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/roomtide/roomtide/internal/test/need"
	"github.com/roomtide/roomtide/internal/test/netcode"
)

var (
	seed     = flag.Uint64("seed", 1, "seeds the random programs, rows and inputs")
	programs = flag.Int("programs", 40, "how many random programs to run")
	steps    = flag.Int("steps", 1_050_000, "how many steps each game's rule takes in Node")
)

func TestMain(m *testing.M) {
	if os.Getenv("ROOMTIDE_NETCODE") != "" {
		netcode.Serve(Game)
		return
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// trial is a script, and a check of the lines that it gives.
type trial struct {
	// script is a JavaScript expression.
	script string
	check  func(t *testing.T, lines []string)
}

// script bundles a driver in testdata with translated rules, as a gateway bundles a page.
func script(driver, rules string, job any) string {
	source := fmt.Sprintf("import { run } from %q; import { rules } from %q; export const text = run(rules, %s).join('\\n');",
		"./testdata/"+driver, filepath.ToSlash(must(filepath.Abs(rules))), must(json.Marshal(job)))
	result := api.Build(api.BuildOptions{
		Stdin:  &api.StdinOptions{Contents: source, ResolveDir: must(os.Getwd())},
		Bundle: true, Format: api.FormatIIFE, GlobalName: "bundle", Target: api.ES2022, Banner: map[string]string{"js": `"use strict";`},
		MinifySyntax: true, MinifyIdentifiers: true, MinifyWhitespace: true,
	})
	if len(result.Errors) > 0 {
		panic(strings.Join(api.FormatMessages(result.Errors, api.FormatMessagesOptions{}), ""))
	}
	return "(() => {" + string(result.OutputFiles[0].Contents) + "return bundle.text; })()"
}

func (tr trial) inNode(t *testing.T) {
	node := exec.Command(need.Program(t, "node"))
	node.Stdin, node.Stderr = strings.NewReader("process.stdout.write("+tr.script+")"), t.Output()
	tr.check(t, strings.Split(string(must(node.Output())), "\n"))
}
