package site

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/web/page"
	"github.com/roomtide/roomtide/proto"
)

func handlerOf(t *testing.T, pages ...page.Spec) http.Handler {
	t.Helper()
	h, err := Handler(pages, false)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func get(h http.Handler, path string, header ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodGet, path, nil)
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestRoutes(t *testing.T) {
	game := pageOf("chase", map[string]string{"main.ts": `import { n } from "./rules.js"; alert(n)`, "rules.ts": `export const n: number = 4711`})
	h := handlerOf(t, game, page.Spec{Info: proto.GameInfo{Name: "elsewhere"}})
	for _, c := range []struct {
		path   string
		status int
		body   string
	}{
		{"/", 200, `action="/play/chase"`},
		{"/play/chase?room=abc", 200, "4711"},
		{"/play/chase?build=" + Build(game), 200, "4711"},
		{"/play/chase?build=000000000000", 204, ""},
		{"/v1/builds/chase", 200, `{"build":"` + Build(game) + `"}`},
		{"/v1/builds/elsewhere", 200, `"build"`},
		{"/v1/builds/chess", 404, `"code":"unknown_game"`},
		{"/favicon.ico", 200, "<svg"},
		{"/play/chess", 404, `href="/play/chase"`},
		{"/play/elsewhere", 404, "no such page"},
		{"/nothing", 404, "no such page"},
	} {
		w := get(h, c.path)
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.body) {
			t.Errorf("GET %s: status %d, want %d with %q", c.path, w.Code, c.status, c.body)
		}
		if w.Header().Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("GET %s allows sniffing", c.path)
		}
	}
	if strings.Contains(get(h, "/").Body.String(), "/play/elsewhere") {
		t.Error("the lobby offers a game that has no page")
	}
}

func TestPagesAreCompressedAndRevalidated(t *testing.T) {
	serve := func(script string) http.Handler {
		return handlerOf(t, pageOf("g", map[string]string{"main.ts": script}))
	}
	h := serve("alert(1)")
	plain, zipped := get(h, "/play/g", "Accept-Encoding", "gzip;q=0, br"), get(h, "/play/g", "Accept-Encoding", "br, gzip")
	reader, err := gzip.NewReader(zipped.Body)
	if err != nil {
		t.Fatal(err)
	}
	if unzipped, _ := io.ReadAll(reader); string(unzipped) != plain.Body.String() || zipped.Header().Get("Content-Encoding") != "gzip" {
		t.Error("the compressed page is not the plain one")
	}
	again := []string{"Accept-Encoding", "gzip", "If-None-Match", zipped.Header().Get("ETag")}
	if w := get(serve("alert(1)"), "/play/g", again...); w.Code != http.StatusNotModified {
		t.Errorf("another gateway of the same build answers %d, want 304", w.Code)
	}
	if w := get(serve("alert(2)"), "/play/g", again...); w.Code != http.StatusOK {
		t.Errorf("a gateway of another build answers %d, want 200", w.Code)
	}
}

func TestAGamesTextCannotBreakOutOfItsElement(t *testing.T) {
	const markup = `</script></style><!--<script><img src=x>`
	p := pageOf("g", map[string]string{
		"main.ts":   `import "./style.css"; alert("` + markup + `")`,
		"style.css": `a::after { content: "</style>" }`,
	})
	p.Info.Title, p.Info.Description = markup, markup
	p.Info.Options = []proto.Option{{Name: "mode", Label: markup, Choices: []string{markup}}}
	h := handlerOf(t, p)
	for path, scripts := range map[string]int{"/": 1, "/play/g": 2} {
		w := get(h, path)
		body := w.Body.String()
		head, _, _ := strings.Cut(body, "<body>")
		if strings.Count(body, "</script") != scripts || strings.Count(head, "</style") != 1 || strings.Contains(body, "<!--") {
			t.Errorf("%s lets markup through:\n%s", path, body)
		}
		if policy := w.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
}

func TestBundlingErrorsNameTheGameAndThePlace(t *testing.T) {
	for _, c := range []struct{ script, want string }{
		{"\nconst = 1", "web/main.ts:2:7: Expected identifier"},
		{`import "./gone"`, "web/main.ts:1:8: no file web/gone"},
		{`import "three"`, `cannot import "three"`},
		{`import "../../go.mod"`, "no file ../go.mod"},
		{`import "./notes.md"`, "cannot import web/notes.md"},
		{`import { plya } from "roomtide/shell"; plya()`, `No matching export in "client/web/src/shell/index.ts" for import "plya"`},
	} {
		_, err := Handler([]page.Spec{pageOf("chase", map[string]string{"main.ts": c.script, "notes.md": ""})}, false)
		if err == nil || !strings.Contains(err.Error(), "page of chase") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.script, err, c.want)
		}
	}
	if _, err := Handler([]page.Spec{pageOf("chase", nil)}, false); err == nil || !strings.Contains(err.Error(), "no file web/main.ts") {
		t.Errorf("no main.ts: got %v", err)
	}
	twin := page.Spec{Info: proto.GameInfo{Name: "chase"}}
	if _, err := Handler([]page.Spec{twin, twin}, false); err == nil {
		t.Error("two games of one name were accepted")
	}
}
