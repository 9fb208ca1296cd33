// Package site serves the lobby and each game's page. Pages are bundled once, at
// start-up, from TypeScript source that is embedded in the binary.
package site

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	sdk "github.com/roomtide/roomtide/client/web"
	"github.com/roomtide/roomtide/internal/web/page"
)

// Build returns a short hash of everything that a page and a room must agree
// on: the schema, the game's web files and the SDK. The files include the translated
// rules, so a new speed or level is a new build. Tests do not count, and neither do
// the comments that generated files take from Go.
func Build(p page.Spec) string {
	h := sha256.New()
	fmt.Fprintf(h, "%x %d %s", sdkHash(), len(p.Schema), p.Schema)
	if p.Files != nil {
		hashTree(h, root(p))
	}
	return hex.EncodeToString(h.Sum(nil)[:6])
}

// generated ends the names of the files that are made from a game's Go.
const generated = ".gen.ts"

var commentLine = regexp.MustCompile(`(?m)^ *(//|/\*\*|\* |\*/).*\n`)

// HasPage reports whether a game's files are a page. A game whose page is hosted elsewhere
// may still give its generated files, so that its build follows its rules.
func HasPage(files fs.FS) bool {
	if files == nil {
		return false
	}
	names, _ := fs.Glob(files, "*") // the pattern is well formed
	return len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !strings.HasSuffix(name, generated) })
}

var sdkHash = sync.OnceValue(func() []byte {
	h := sha256.New()
	hashTree(h, sdk.Source)
	return h.Sum(nil)
})

// root returns the folder that holds main.ts.
func root(p page.Spec) fs.FS {
	if info, err := fs.Stat(p.Files, "web/"+entryFile); err == nil && !info.IsDir() {
		if sub, err := fs.Sub(p.Files, "web"); err == nil {
			return sub
		}
	}
	return p.Files
}

// hashTree passes over files that it cannot read: if the page needs one,
// bundling reports it.
func hashTree(h io.Writer, files fs.FS) {
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			if entry.Name() == "testdata" {
				return fs.SkipDir
			}
		case !strings.HasSuffix(name, ".test.ts") && !strings.HasSuffix(name, ".testkit.ts"):
			if data, err := fs.ReadFile(files, name); err == nil {
				if strings.HasSuffix(name, generated) {
					data = commentLine.ReplaceAll(data, nil)
				}
				fmt.Fprintf(h, "%q %d %s", name, len(data), data)
			}
		}
		return nil
	})
}
