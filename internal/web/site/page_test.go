package site

import (
	"maps"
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
	files := map[string]string{"main.ts": "1", "map.json": "[]"}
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
		"the same under web/":     {pageOf("g", map[string]string{"web/main.ts": "1", "web/map.json": "[]", "rules.go": ""}), true},
		"another map":             {with("map.json", "[1]"), false},
		"a new file":              {with("art/tile.svg", ""), false},
		"bytes moved among files": {pageOf("g", map[string]string{"main.ts": "1[", "map.json": "]"}), false},
		"another schema":          {page.Spec{Schema: []byte(`{"a":1}`), Files: tree(files)}, false},
		"no files":                {page.Spec{Schema: []byte("{}")}, false},
	} {
		if got := Build(c.page); (got == base) != c.same || len(got) != 12 {
			t.Errorf("%s: build %s against %s, want same = %v", name, got, base, c.same)
		}
	}
}
