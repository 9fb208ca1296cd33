package release

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/need"
)

// version is the commit of a release, or today.
type version string

// today is the code in this checkout.
const today version = "today"

const checkout = "../../.."

var commitName = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// releases lists the versions that have a folder under testdata.
func releases(t *testing.T) (all []version) {
	entries, err := os.ReadDir("testdata")
	must(t, err)
	for _, entry := range entries {
		if commitName.MatchString(entry.Name()) {
			all = append(all, version(entry.Name()))
		}
	}
	if len(all) == 0 {
		t.Fatal("testdata holds no release")
	}
	return all
}

// eachRelease runs a test in parallel for every release.
func eachRelease(t *testing.T, test func(t *testing.T, released version)) {
	t.Parallel()
	for _, released := range releases(t) {
		t.Run(string(released), func(t *testing.T) {
			t.Parallel()
			test(t, released)
		})
	}
}

// file returns the path of a file in a release's folder.
func (v version) file(name string) string { return filepath.Join("testdata", string(v), name) }

// source returns the root of a version's source.
func (v version) source(t *testing.T) string {
	if v == today {
		dependOnCheckout()
		return absolute(t, checkout)
	}
	return cached(t, filepath.Join(string(v), "source"), func(path string) {
		if _, err := exec.LookPath("git"); err != nil {
			need.Skip(t, "git", "apt-get install git")
		}
		if exec.Command("git", "-C", checkout, "cat-file", "-e", string(v)+"^{commit}").Run() != nil {
			need.Skip(t, "the released commit "+string(v), "test in a full clone, or run git fetch --unshallow")
		}
		must(t, unpack(strings.NewReader(run(t, checkout, "git", "archive", "--format=tar", string(v))), path))
	})
}

// program builds testdata/NAME/main.go with a version's packages, as a user's program is built.
func (v version) program(t *testing.T, name string) string {
	pkg := "./internal/test/release/testdata/" + name
	if v == today {
		return cluster.Build(t, pkg)
	}
	source, main := v.source(t), absolute(t, filepath.Join("testdata", name, "main.go"))
	settings := run(t, source, "go", "env", "GOVERSION", "GOOS", "GOARCH", "GOFLAGS", "CGO_ENABLED")
	key := sha256.Sum256(append(readFile(t, main), settings...))
	return cached(t, filepath.Join(string(v), fmt.Sprintf("%s-%x", name, key[:6])), func(path string) {
		// The overlay gives the program the same place in the release's module as it has in today's.
		text, err := json.Marshal(map[string]any{"Replace": map[string]string{filepath.Join(pkg, "main.go"): main}})
		must(t, err)
		overlay := filepath.Join(t.TempDir(), "overlay.json")
		must(t, os.WriteFile(overlay, text, 0o600))
		run(t, source, "go", "build", "-buildvcs=false", "-ldflags=-w", "-overlay="+overlay, "-o", path, pkg)
	})
}

// server returns a version's binary with every subcommand. It hosts the bundled games and tally.
func (v version) server(t *testing.T) string { return v.program(t, "server") }

var filling sync.Map // by name in the cache: *sync.Mutex

// cached returns the path of a file or folder in the user's cache, which fill makes if it is not there.
func cached(t *testing.T, name string, fill func(path string)) string {
	lock, _ := filling.LoadOrStore(name, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()

	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	path := filepath.Join(cache, "roomtide-releases", name)
	if exists(path) {
		return path
	}
	// Another process may be filling it too, so it takes its name only when it is whole.
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	private := fmt.Sprintf("%s.%d", path, os.Getpid())
	defer os.RemoveAll(private)
	fill(private)
	if err := os.Rename(private, path); !exists(path) {
		t.Fatal(err)
	}
	return path
}

// unpack writes an archive's regular files into a folder.
func unpack(archive io.Reader, dir string) error {
	files := tar.NewReader(archive)
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg || !filepath.IsLocal(header.Name) {
			continue
		}
		content, err := io.ReadAll(files)
		if err != nil {
			return err
		}
		path := filepath.Join(dir, header.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil {
			return err
		}
	}
}

// dependOnCheckout lists the checkout's folders. The go command reruns a cached test
// when a folder that it listed has changed, but cannot see what a child read.
var dependOnCheckout = sync.OnceFunc(func() {
	_ = filepath.WalkDir(checkout, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != checkout && (entry.Name() == "node_modules" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		return nil
	})
})

// run returns what a program printed on stdout. The program sees no ROOMTIDE_ variable.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	for _, variable := range cmd.Environ() {
		if !strings.HasPrefix(variable, "ROOMTIDE_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%.4000s%.4000s", filepath.Base(program), strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}
