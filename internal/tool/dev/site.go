package dev

import (
	"context"
	"embed"
	"fmt"
	"hash/fnv"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/tool/translate"
	"github.com/roomtide/roomtide/internal/web/page"
	"github.com/roomtide/roomtide/internal/web/site"
)

//go:embed web
var source embed.FS

const (
	ownFolder = "internal/tool/dev/"
	// checkEvery is how often a web folder is checked for changes, in its first mostFiles files.
	checkEvery = 150 * time.Millisecond
	mostFiles  = 5000
)

var ownSources = page.Sources{ownFolder: source}

// Site is dev's pages: the way to the inspector, and each game's whose files are found in the
// project. Everything else falls through to the gateway's usual pages.
type Site struct {
	http.Handler
	// Watched lists the folders whose changes reload a page.
	Watched []string
	// Stop ends the watching, and the pages' sockets.
	Stop func()

	pages map[string]*livePage
}

// Editing reports whether a game's page is open in some browser, even if it has failed to start.
func (s *Site) Editing(game string) bool {
	page := s.pages[game]
	return page != nil && page.open.Load() > 0
}

// NewSite starts watching. builds gives each game's build by name.
func NewSite(p Project, games []engine.Game, builds map[string]string, opsURL string, usual http.Handler, log *slog.Logger) *Site {
	life, end := context.WithCancel(context.Background())
	mux := http.NewServeMux()
	mux.Handle("/", usual)
	mux.Handle("/inspect", onlyLocal(redirectTo(opsURL)))
	mux.Handle("/inspect/", onlyLocal(redirectTo(opsURL)))
	s := &Site{Handler: mux, pages: map[string]*livePage{}}
	var loops []func(context.Context)
	for _, g := range games {
		dir, name := p.webFolder(g), g.Info().Name
		if dir == "" {
			continue
		}
		log := log.With("game", name)
		updateTypes(g, dir, log)
		if !site.HasPage(g.Web()) {
			loops = append(loops, func(ctx context.Context) { p.updateRules(ctx, g, dir, log) }) //nolint:errcheck // it logs them
			continue
		}
		live := newLivePage(g, builds[name], dir, log)
		s.pages[name] = live
		mux.HandleFunc("GET /play/"+name, live.servePage)
		mux.HandleFunc("GET /play/"+name+"/news", live.serveStatus(life))
		s.Watched = append(s.Watched, dir)
		loops = append(loops, func(ctx context.Context) {
			live.start(ctx, p.updateRules(ctx, g, dir, log))
			loop.Every(clock.System(), checkEvery, live.refresh)(ctx)
		})
	}
	stopChecking := loop.Start(life, loops...)
	s.Stop = func() {
		end()
		stopChecking()
	}
	return s
}

// livePage is a game's page, bundled from disk whenever its files change. It keeps the
// build that the room announces, so only its own script reloads it.
type livePage struct {
	game page.Game
	log  *slog.Logger
	seen uint64       // the files' names, sizes and times
	open atomic.Int32 // how many browsers listen for changes
	// started is closed once the rules are translated, which the rest of dev does not wait for.
	started chan struct{}
	// refused is why the page cannot follow the room's rules. It stands until dev is started again.
	refused translate.Refusals

	mu       sync.Mutex
	document *page.Document
	status   status
	changed  chan struct{} // closed and replaced with status
}

// status is what an open page is told.
type status struct {
	// Revision is that of the last page that could be bundled, if any.
	Revision string `json:"revision"`
	Problem  string `json:"problem"`
	// Warnings are about that page.
	Warnings string `json:"warnings"`
}

func newLivePage(g engine.Game, build, dir string, log *slog.Logger) *livePage {
	return &livePage{log: log, started: make(chan struct{}), changed: make(chan struct{}), game: page.Game{
		Info: g.Info(), Build: build, Files: os.DirFS(dir), Dev: true, Companion: ownFolder + "web/reload.ts", Beside: ownSources,
	}}
}

func (p *livePage) start(ctx context.Context, refused translate.Refusals) {
	p.refused = refused
	p.refresh(ctx)
	close(p.started)
}

func (p *livePage) refresh(context.Context) {
	now := fingerprint(p.game.Files)
	if now == p.seen {
		return
	}
	p.seen = now
	document, err := p.game.Render()
	if p.refused != nil {
		err = p.refused
	} else if err != nil {
		p.log.Error("the page has a mistake", "error", err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		p.document, p.status = document, status{Revision: document.Revision}
		if document.Warnings != nil {
			p.log.Warn("the page has a mistake", "error", document.Warnings)
			p.status.Warnings = document.Warnings.Error()
		}
	} else if p.status.Problem = err.Error(); p.status.Revision == "" {
		p.document, _ = p.game.RenderProblem(err) // nil is answered in plain text
	}
	close(p.changed)
	p.changed = make(chan struct{})
}

func fingerprint(files fs.FS) uint64 {
	h, count := fnv.New64a(), 0
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if count++; err != nil || count > mostFiles {
			return fs.SkipAll
		}
		if entry.IsDir() && name != "." && skipped(entry.Name()) {
			return fs.SkipDir
		}
		if info, err := fs.Stat(files, name); err == nil && !info.IsDir() {
			fmt.Fprintln(h, name, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return h.Sum64()
}

func (p *livePage) current() (*page.Document, status, <-chan struct{}) {
	<-p.started
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.document, p.status, p.changed
}

func (p *livePage) servePage(w http.ResponseWriter, r *http.Request) {
	if document, status, _ := p.current(); document != nil {
		document.Serve(w, r, http.StatusOK)
	} else {
		http.Error(w, status.Problem, http.StatusInternalServerError)
	}
}

// serveStatus uses a WebSocket, because a browser allows a site only six open requests.
func (p *livePage) serveStatus(life context.Context) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer socket.CloseNow() //nolint:errcheck // the page reconnects
		p.open.Add(1)
		defer p.open.Add(-1)
		for ctx := socket.CloseRead(life); ; {
			_, status, changed := p.current()
			if wsjson.Write(ctx, socket, status) != nil {
				return
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}
}
