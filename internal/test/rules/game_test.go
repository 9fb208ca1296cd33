package rules

import (
	"testing"

	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func TestTypesAndRulesAreCurrent(t *testing.T) { gametest.CheckTypes(t, Game, "web/types.gen.ts") }
