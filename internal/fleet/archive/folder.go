package archive

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// folder is Objects on a disk.
type folder string

func openFolder(path string) (Objects, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	probe, err := os.CreateTemp(path, unfinished)
	if err != nil {
		return nil, err
	}
	return folder(path), errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// unfinished starts the name of a file that is being written.
const unfinished = ".unfinished"

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// Put returns once the file would survive a loss of power, since Redis lets go of its copy then.
func (f folder) Put(_ context.Context, name string, content io.Reader, _ int64) error {
	path := f.path(name)
	parent := filepath.Dir(path)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(parent, unfinished)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = io.Copy(file, content)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	for _, name := range []string{parent, filepath.Dir(parent)} {
		if d, err := os.Open(name); err == nil {
			_, _ = d.Sync(), d.Close() // not every system can sync a folder
		}
	}
	return nil
}

func (f folder) Get(_ context.Context, name string) (io.ReadCloser, error) {
	return os.Open(f.path(name))
}

// List fails if the whole folder has gone, as an unmounted one would.
func (f folder) List(ctx context.Context, beneath string, each func(string) error) error {
	if _, err := os.Stat(string(f)); err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(string(f)), beneath, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil, entry.IsDir(), strings.HasPrefix(entry.Name(), unfinished):
			return cmp.Or(err, ctx.Err())
		}
		return each(name)
	})
}

func (f folder) Delete(_ context.Context, name string) error {
	if err := os.Remove(f.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = os.Remove(filepath.Dir(f.path(name))) // if that is empty now
	return nil
}
