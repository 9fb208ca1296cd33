package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/modfile"
)

const (
	roomtide = "github.com/roomtide/roomtide"
	// copyDir is where a game keeps its copy of Roomtide.
	copyDir = "third_party/roomtide"
	// ArchiveDir is where a release archive has the source, beside the binary.
	ArchiveDir = "source"
)

// copied is what a game needs to build, deploy and look things up.
var copied = []string{
	"go.mod", "go.sum", "LICENSE", "client", "cmd/cli", "gateway", "internal", "matchmaker", "proto", "roomd",
	"deploy", "docs", "games/dots",
}

// readModule returns the go.mod of Roomtide's source in dir.
func readModule(dir string) (*modfile.File, error) {
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil || modfile.ModulePath(text) != roomtide {
		return nil, fmt.Errorf("%s is not a checkout of Roomtide: it has no go.mod for %s", dir, roomtide)
	}
	return modfile.Parse("go.mod", text, nil)
}

// findSource looks for the source that this program was built from.
func findSource() (string, error) {
	var places []string
	around := func(dir string) {
		for ; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			places = append(places, dir, filepath.Join(dir, copyDir))
		}
	}
	program, _ := os.Executable()
	if program, err := filepath.EvalSymlinks(program); err == nil {
		places = append(places, filepath.Join(filepath.Dir(program), ArchiveDir))
		around(filepath.Dir(program))
	}
	if _, file, _, ok := runtime.Caller(0); ok { // a real path, unless the build had -trimpath
		around(filepath.Dir(file))
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" { // installed by version
		places = append(places, filepath.Join(moduleCache(), roomtide+"@"+info.Main.Version))
	}
	here, _ := os.Getwd()
	around(here)
	for _, dir := range places {
		if _, err := readModule(dir); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("a game builds against Roomtide's source, which is neither beside this program nor around the working directory: " +
		"run this in a checkout, or add --replace PATH with a checkout or a release archive's " + ArchiveDir + " folder")
}

func moduleCache() string {
	if dir := os.Getenv("GOMODCACHE"); dir != "" {
		return dir
	}
	home, _ := os.UserHomeDir()
	roots := append(filepath.SplitList(os.Getenv("GOPATH")), filepath.Join(home, "go"))
	return filepath.Join(roots[0], "pkg", "mod")
}

// SourceFiles lists the files beneath some entries of a source tree, without what tools leave there.
func SourceFiles(tree fs.FS, entries ...string) (names []string, err error) {
	for _, top := range entries {
		err = fs.WalkDir(tree, top, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case errors.Is(err, fs.ErrNotExist):
			case err != nil:
				return err
			case entry.IsDir() && (entry.Name() == "node_modules" || name == "client/web/dist" || name != top && entry.Name()[0] == '.'):
				return fs.SkipDir
			case entry.Type().IsRegular():
				names = append(names, name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

func isTest(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(name, "internal/test/") || strings.Contains(name, "/testdata/") || strings.HasSuffix(base, "_test.go") || strings.Contains(base, ".test")
}

// copySource adds a copy of the source, without its tests, to files.
func copySource(dir string, files map[string][]byte) error {
	tree := os.DirFS(dir)
	names, err := SourceFiles(tree, copied...)
	for _, name := range names {
		if err == nil && !isTest(name) {
			files[copyDir+"/"+name], err = fs.ReadFile(tree, name)
		}
	}
	return err
}
