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
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/web/page"
)

//go:embed web
var source embed.FS

const (
	ownFolder = "internal/tool/dev/"
	// lookEvery paces the look at a web folder, of which mostFiles count.
	lookEvery = 150 * time.Millisecond
	mostFiles = 5000
)

var ownSources = page.Sources{ownFolder: source}

// view is a game's page, bundled from disk whenever its files change. It keeps the
// build that the room announces, so only its own script reloads it.
type view struct {
	game page.Game
	log  *slog.Logger
	seen uint64 // the files' names, sizes and times

	mu       sync.Mutex
	document *page.Document
	news     news
	changed  chan struct{} // closed and replaced with news
}

// news is what an open page is told.
type news struct {
	// Revision is that of the last page that could be bundled, if any.
	Revision string `json:"revision"`
	Problem  string `json:"problem"`
}

func newView(g engine.Game, build, dir string, log *slog.Logger) *view {
	v := &view{log: log.With("game", g.Info().Name), changed: make(chan struct{}), game: page.Game{
		Info: g.Info(), Build: build, Files: os.DirFS(dir), Dev: true, Companion: ownFolder + "web/reload.ts", Beside: ownSources,
	}}
	if wrote, err := updateTypes(g, dir); err != nil {
		v.log.Warn("the page's types are out of date", "error", err)
	} else if wrote {
		v.log.Info("wrote the page's types", "file", typesFile)
	}
	v.look(context.Background())
	return v
}

func (v *view) look(context.Context) {
	now := fingerprint(v.game.Files)
	if now == v.seen {
		return
	}
	v.seen = now
	document, err := v.game.Render()
	v.mu.Lock()
	defer v.mu.Unlock()
	if err == nil {
		v.document, v.news = document, news{Revision: document.Revision}
	} else {
		v.log.Error("the page has a mistake", "error", err)
		if v.news.Problem = err.Error(); v.news.Revision == "" {
			v.document, _ = v.game.RenderProblem(err) // nil is answered in plain text
		}
	}
	close(v.changed)
	v.changed = make(chan struct{})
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

func (v *view) current() (*page.Document, news, <-chan struct{}) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.document, v.news, v.changed
}

func (v *view) servePage(w http.ResponseWriter, r *http.Request) {
	if document, news, _ := v.current(); document != nil {
		document.Serve(w, r, http.StatusOK)
	} else {
		http.Error(w, news.Problem, http.StatusInternalServerError)
	}
}

// serveNews uses a WebSocket, because a browser allows a site only six open requests.
func (v *view) serveNews(life context.Context) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer socket.CloseNow() //nolint:errcheck // the page reconnects
		for ctx := socket.CloseRead(life); ; {
			_, news, changed := v.current()
			if wsjson.Write(ctx, socket, news) != nil {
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
