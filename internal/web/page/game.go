package page

import (
	_ "embed"
	"io/fs"
	"maps"

	"github.com/roomtide/roomtide/proto"
)

var (
	//go:embed templates/game.html
	gameBody string
	//go:embed templates/problem.html
	problemBody string
)

// gameFolder is where a game's files appear to the bundler, and so in errors and source maps.
const gameFolder = "web/"

// Spec is what a gateway knows of a game.
type Spec struct {
	Info proto.GameInfo
	// Schema is the game's wire schema. It counts towards the build.
	Schema []byte
	// Files holds main.ts, what it imports and perhaps cover.svg, either at the
	// root or in a folder named web. For a game whose page is hosted elsewhere
	// it is nil, or has only generated files.
	Files fs.FS
}

// Game is what a game's page is made from.
type Game struct {
	Info  proto.GameInfo
	Build string
	// Files has main.ts at its root.
	Files fs.FS
	// Dev gives scripts source maps, and lets the net graph slow the link.
	Dev bool
	// Companion names a script among Beside that runs before the game's, if any.
	Companion string
	Beside    Sources
}

// settings reaches the shell as JSON, in the element with the id roomtide-page.
type settings struct {
	Game  proto.GameInfo `json:"game"`
	Build string         `json:"build"`
	Dev   bool           `json:"dev"`
	// Revision changes with the bundle.
	Revision string `json:"revision"`
}

// Render bundles the page. An error names the file and line.
func (g Game) Render() (*Document, error) {
	sources := Sources{gameFolder: g.Files}
	maps.Copy(sources, g.Beside)
	b, err := sources.Bundle(g.Dev, g.Companion, gameFolder+"main.ts")
	if err != nil {
		return nil, err
	}
	return Render(gameBody, g.frame(settings{g.Info, g.Build, g.Dev, b.revision()}), b)
}

// RenderProblem makes the page that stands in for one that Render refused. The companion runs in it.
func (g Game) RenderProblem(problem error) (*Document, error) {
	b, err := g.Beside.Bundle(g.Dev, g.Companion)
	if err != nil {
		return nil, err
	}
	return Render(problemBody, g.frame(problem.Error()), b)
}

func (g Game) frame(body any) Frame {
	return Frame{Title: g.Info.Title + " · Roomtide", Description: g.Info.Description, Body: body}
}
