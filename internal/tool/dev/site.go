package dev

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/loop"
)

// Site is dev's pages: the inspector, and each game's whose files are found in the
// project. Everything else falls through to the gateway's usual pages.
type Site struct {
	http.Handler
	// Watched lists the folders whose changes reload a page.
	Watched []string
	// Stop ends the watching, and the pages' sockets.
	Stop func()
}

// NewSite starts watching. builds gives each game's build by name.
func NewSite(p Project, games []engine.Game, builds map[string]string, inspector *Inspector, usual http.Handler, log *slog.Logger) *Site {
	life, end := context.WithCancel(context.Background())
	mux := http.NewServeMux()
	mux.Handle("/", usual)
	inspector.route(mux)
	s := &Site{Handler: mux}
	var loops []func(context.Context)
	for _, g := range games {
		if dir, name := p.webFolder(g), g.Info().Name; dir != "" {
			live := newLivePage(g, builds[name], dir, log)
			mux.HandleFunc("GET /play/"+name, live.servePage)
			mux.HandleFunc("GET /play/"+name+"/news", live.serveStatus(life))
			s.Watched, loops = append(s.Watched, dir), append(loops, loop.Every(clock.System(), checkEvery, live.refresh))
		}
	}
	stopChecking := loop.Start(life, loops...)
	s.Stop = func() {
		end()
		stopChecking()
	}
	return s
}
