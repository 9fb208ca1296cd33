//go:build unix

package rules

import (
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/test/browser"
)

func TestEveryBrowserGivesTheSameBits(t *testing.T) {
	trials := map[string]trial{"programs": programsTrial(t)}
	for _, g := range bundled {
		trials[engine.GameOf(g.Definition).Info().Name] = gameTrial(g.Definition, g.ranges, *steps/40)
	}
	for name, start := range map[string]func(*testing.T) func(expression string) string{
		"Chromium": func(t *testing.T) func(string) string {
			page := browser.Launch(t).Open(t, "", browser.Small)
			return func(expression string) string { return page.Text(expression) }
		},
		"Firefox": func(t *testing.T) func(string) string { return browser.Firefox(t).Text },
		"WebKit":  func(t *testing.T) func(string) string { return browser.WebKit(t).Text },
	} {
		t.Run(name, func(t *testing.T) {
			evaluate := start(t)
			for name, tr := range trials {
				lines := strings.Split(evaluate(tr.script), "\n")
				t.Run(name, func(t *testing.T) { tr.check(t, lines) })
			}
		})
	}
}
