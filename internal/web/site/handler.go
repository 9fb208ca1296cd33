package site

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"

	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/web/page"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

var (
	//go:embed lobby
	source embed.FS
	//go:embed templates/lobby.html
	lobbyBody string
	//go:embed templates/missing.html
	missingBody string
	//go:embed templates/cover.svg
	defaultCover []byte
)

const (
	entryFile = "main.ts"
	ownFolder = "internal/web/site/"
)

// site is read-only once Handler has returned.
type site struct {
	lobby, missing *page.Document
	games          map[string]gamePage
}

type gamePage struct {
	build string
	page  *page.Document // nil if the game has no page
}

// card is a game in the lobby.
type card struct {
	proto.GameInfo
	Cover template.URL
}

// Handler bundles the pages and serves /, /play/GAME and /v1/builds/GAME, and a
// "not found" page for any other path. With dev, scripts have source maps,
// the net graph can slow the link, and a game's page shows its own mistake.
// Otherwise that is an error, which names the game, file and line.
func Handler(pages []page.Spec, dev bool) (http.Handler, error) {
	s := &site{games: make(map[string]gamePage, len(pages))}
	var cards []card
	for _, p := range pages {
		if _, taken := s.games[p.Info.Name]; taken {
			return nil, fmt.Errorf("two games are named %s", p.Info.Name)
		}
		p.Info.Title = cmp.Or(p.Info.Title, p.Info.Name)
		g := gamePage{build: Build(p)}
		if HasPage(p.Files) {
			var err error
			if g.page, err = renderGame(p, g.build, dev); err != nil {
				return nil, fmt.Errorf("bundle the page of %s: %w", p.Info.Name, err)
			}
			cover, err := fs.ReadFile(root(p), "cover.svg")
			if err != nil {
				cover = defaultCover
			}
			cards = append(cards, card{p.Info, page.SVGURL(cover)})
		}
		s.games[p.Info.Name] = g
	}
	if err := s.renderLobby(cards, dev); err != nil {
		return nil, fmt.Errorf("bundle the lobby: %w", err)
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { s.lobby.Serve(w, r, http.StatusOK) })
	mux.HandleFunc("GET /play/{game}", s.play)
	mux.Handle("GET /v1/builds/{game}", httpjson.Handle(s.build))
	mux.HandleFunc("GET /favicon.ico", serveIcon)
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) { s.missing.Serve(w, r, http.StatusNotFound) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	}), nil
}

func renderGame(p page.Spec, build string, dev bool) (*page.Document, error) {
	g := page.Game{Info: p.Info, Build: build, Files: root(p), Dev: dev}
	document, err := g.Render()
	if err != nil && dev {
		return g.RenderProblem(err)
	}
	return document, err
}

func (s *site) renderLobby(cards []card, dev bool) error {
	b, err := page.Sources{ownFolder: source}.Bundle(dev, ownFolder+"lobby/"+entryFile)
	if err != nil {
		return err
	}
	f := page.Frame{Title: "Roomtide", Description: "Pick a game and play it in your browser.", Body: cards}
	if s.lobby, err = page.Render(lobbyBody, f, b); err != nil {
		return err
	}
	f.Title = "Not found · Roomtide"
	s.missing, err = page.Render(missingBody, f, page.Bundle{Style: b.Style})
	return err
}

func (s *site) play(w http.ResponseWriter, r *http.Request) {
	g := s.games[r.PathValue("game")]
	switch want := r.URL.Query().Get("build"); {
	case g.page == nil:
		s.missing.Serve(w, r, http.StatusNotFound)
	case want != "" && want != g.build:
		// A running page is reloading to match its room, and reached a gateway
		// of another build. On 204 a browser keeps the page that it has.
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(http.StatusNoContent)
	default:
		g.page.Serve(w, r, http.StatusOK)
	}
}

func (s *site) build(r *http.Request) (any, error) {
	g, ok := s.games[r.PathValue("game")]
	if !ok {
		return nil, wire.Errorf(proto.CodeUnknownGame, "this gateway has no game %.40q", r.PathValue("game"))
	}
	return map[string]string{"build": g.build}, nil
}

func serveIcon(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "image/svg+xml")
	w.Header().Set("Cache-Control", "max-age=86400")
	_, _ = w.Write(page.Icon)
}
