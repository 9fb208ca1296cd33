package cluster

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

var builds sync.Map // by package and tags: func() (string, error)

// Build compiles a main package, given by import path or from the module's root
// as in "./cmd/roomtide", once per process, and returns the binary's path.
func Build(t T, pkg string, tags ...string) string {
	t.Helper()
	joined := strings.Join(tags, ",")
	once, _ := builds.LoadOrStore(pkg+" "+joined, sync.OnceValues(func() (string, error) { return build(pkg, joined) }))
	path, err := once.(func() (string, error))()
	check(t, err)
	return path
}

func build(pkg, tags string) (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return "", fmt.Errorf("find the Roomtide checkout with go list: %w", err)
	}
	root := strings.TrimSpace(string(out))
	dependOnSources(root)

	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	key := sha256.Sum256([]byte(root + " " + pkg + " " + tags))
	shared := filepath.Join(cache, "roomtide-builds", fmt.Sprintf("%x", key[:6]), "roomtide")
	if err := os.MkdirAll(filepath.Dir(shared), 0o755); err != nil {
		return "", err
	}
	// Other processes may be running or building the shared file, so build under
	// another name. Starting from the last binary saves the link if nothing changed.
	private := fmt.Sprintf("%s.%d", shared, os.Getpid())
	_ = os.Link(shared, private)
	defer os.Remove(private)
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-tags="+tags, "-o", private, pkg)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", pkg, err, out)
	}
	return shared, os.Rename(private, shared)
}

// dependOnSources lists the module's directories. The go command reruns a cached
// test when a directory that it listed has changed, but cannot see what a child read.
func dependOnSources(root string) {
	_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && path != root && (d.Name() == "node_modules" || d.Name()[0] == '.') {
			return filepath.SkipDir
		}
		return nil
	})
}
