// Package site serves the lobby and each game's page. Pages are bundled once, at
// start-up, from TypeScript source that is embedded in the binary.
package site

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	sdk "github.com/roomtide/roomtide/client/web"
	"github.com/roomtide/roomtide/internal/web/page"
)

// Build returns a short hash of everything that a page and a room must agree
// on: the schema, the game's web files and the SDK. Tests do not count.
func Build(p page.Spec) string {
	h := sha256.New()
	fmt.Fprintf(h, "%x %d %s", sdkHash(), len(p.Schema), p.Schema)
	if p.Files != nil {
		hashTree(h, root(p))
	}
	return hex.EncodeToString(h.Sum(nil)[:6])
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
				fmt.Fprintf(h, "%q %d %s", name, len(data), data)
			}
		}
		return nil
	})
}
