package rules

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func TestTypesAndRulesAreCurrent(t *testing.T) { gametest.CheckTypes(t, Game, "web/types.gen.ts") }

func TestTheGuideQuotesThisCode(t *testing.T) {
	var code string
	for _, name := range []string{"game.go", "game_test.go", "web/rules.gen.ts", "web/main.ts"} {
		code += string(must(os.ReadFile(name)))
	}
	quotes := regexp.MustCompile("(?s)```(?:go|ts)\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile("../../../docs/prediction.md"))), -1)
	for _, quote := range quotes {
		if !strings.Contains(code, quote[1]) {
			t.Errorf("docs/prediction.md quotes code that is not here:\n%s", quote[1])
		}
	}
	if len(quotes) == 0 {
		t.Error("docs/prediction.md quotes no code")
	}
}
