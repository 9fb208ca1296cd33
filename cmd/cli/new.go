package cli

import (
	"fmt"
	"strings"

	"github.com/roomtide/roomtide/internal/tool/scaffold"
)

type newCommand struct {
	Dir     string `arg:"" help:"The folder to write. The game is named after it."`
	Replace string `placeholder:"PATH" help:"Build against this checkout of Roomtide, instead of a copy inside the game."`
}

func (n *newCommand) Run(c *invocation) error {
	name, err := scaffold.Write(n.Dir, n.Replace)
	if err != nil {
		return err
	}
	dir := n.Dir
	if strings.ContainsAny(dir, " '&();") {
		dir = `"` + dir + `"`
	}
	fmt.Fprintf(c.stdout, "Wrote the game %s. Play it with:\n\n  cd %s\n  go run . dev\n\nThe rules are in game.go, and the page in web/main.ts.\n", name, dir)
	return nil
}
