package site

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/roomtide/roomtide/internal/web/page"
	"github.com/roomtide/roomtide/proto"
)

func tree(files map[string]string) fstest.MapFS {
	made := fstest.MapFS{}
	for name, text := range files {
		made[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return made
}

func pageOf(name string, files map[string]string) page.Spec {
	return page.Spec{Info: proto.GameInfo{Name: name, Title: name, Seats: 4}, Schema: []byte("{}"), Files: tree(files)}
}

func TestBuildFollowsWhatAPageAndARoomShare(t *testing.T) {
	const rules = "/** speed is quick. */\nexport const speed: number = 240;\n"
	files := map[string]string{"main.ts": "1", "map.json": "[]", "rules.gen.ts": rules}
	with := func(name, text string) page.Spec {
		changed := maps.Clone(files)
		changed[name] = text
		return pageOf("g", changed)
	}
	base := Build(pageOf("g", files))
	for name, c := range map[string]struct {
		page page.Spec
		same bool
	}{
		"a test":                  {with("main.test.ts", "x"), true},
		"a test's data":           {with("testdata/trace.json", "x"), true},
		"the same under web/":     {pageOf("g", map[string]string{"web/main.ts": "1", "web/map.json": "[]", "web/rules.gen.ts": rules, "rules.go": ""}), true},
		"a comment on a rule":     {with("rules.gen.ts", "/**\n * speed is\n * slow.\n */\nexport const speed: number = 240;\n  // So.\n"), true},
		"a speed in a rule":       {with("rules.gen.ts", strings.Replace(rules, "240", "250", 1)), false},
		"another map":             {with("map.json", "[1]"), false},
		"a new file":              {with("art/tile.svg", ""), false},
		"bytes moved among files": {pageOf("g", map[string]string{"main.ts": "1[", "map.json": "]", "rules.gen.ts": rules}), false},
		"another schema":          {page.Spec{Schema: []byte(`{"a":1}`), Files: tree(files)}, false},
		"no files":                {page.Spec{Schema: []byte("{}")}, false},
	} {
		if got := Build(c.page); (got == base) != c.same || len(got) != 12 {
			t.Errorf("%s: build %s against %s, want same = %v", name, got, base, c.same)
		}
	}
}

func TestTheBuildOfAPageHostedElsewhereFollowsItsRules(t *testing.T) {
	get := func(speed, path string) *httptest.ResponseRecorder {
		handler, err := Handler([]page.Spec{pageOf("g", map[string]string{"types.gen.ts": "", "rules.gen.ts": speed})}, false)
		if err != nil {
			t.Fatal(err)
		}
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		return w
	}
	if slow, quick := get("240", "/v1/builds/g"), get("250", "/v1/builds/g"); slow.Body.String() == quick.Body.String() {
		t.Errorf("both speeds give %s", slow.Body)
	}
	if code := get("240", "/play/g").Code; code != http.StatusNotFound {
		t.Errorf("its page is answered with %d", code)
	}
}
