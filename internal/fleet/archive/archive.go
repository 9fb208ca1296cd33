// Package archive keeps sleeping rooms and recordings in a folder or an S3 bucket. It never
// overwrites a room: each sleep is a new object, and the one with the highest version counts.
package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

// Objects is a store of named files. Names have slashes.
type Objects interface {
	// Put stores all of the content, or none.
	Put(ctx context.Context, name string, content io.Reader, size int64) error
	Get(ctx context.Context, name string) (io.ReadCloser, error)
	// List names every object beneath a folder, until each returns an error.
	List(ctx context.Context, folder string, each func(name string) error) error
	// Delete accepts a name that is missing.
	Delete(ctx context.Context, name string) error
}

// Archive is safe for concurrent use.
type Archive struct{ objects Objects }

// New returns an archive on some objects.
func New(objects Objects) *Archive { return &Archive{objects} }

// Open takes the value of --archive. It does not wait for a bucket to answer.
func Open(location string) (*Archive, error) {
	open := openFolder
	if strings.Contains(location, "://") {
		open = openBucket
	}
	objects, err := open(location)
	if err != nil {
		return nil, fmt.Errorf("--archive: %w", err)
	}
	return New(objects), nil
}

const roomsFolder, recordingsFolder = "rooms", "recordings"

func nameOf(v store.Version) string { return fmt.Sprintf("%s/%s/%d", roomsFolder, v.Room, v.Version) }

// eachVersion skips what others have put in the folder.
func (a *Archive) eachVersion(ctx context.Context, folder string, each func(store.Version) error) error {
	return a.objects.List(ctx, folder, func(name string) error {
		version, err := strconv.ParseUint(path.Base(name), 10, 64)
		if v := (store.Version{Room: path.Base(path.Dir(name)), Version: version}); err == nil && ident.Valid(v.Room) && nameOf(v) == name {
			return each(v)
		}
		return nil
	})
}

// Rooms calls each for every version of every room.
func (a *Archive) Rooms(ctx context.Context, each func(store.Version) error) error {
	return a.eachVersion(ctx, roomsFolder, each)
}

func (a *Archive) versions(ctx context.Context, room string) (versions []uint64, err error) {
	err = a.eachVersion(ctx, roomsFolder+"/"+room, func(v store.Version) error {
		versions = append(versions, v.Version)
		return nil
	})
	return versions, err
}

// Put stores a room, and then removes its earlier versions.
func (a *Archive) Put(ctx context.Context, b store.Bundle) error {
	var file bytes.Buffer
	if err := Encode(&file, b); err != nil {
		return err
	}
	if err := a.objects.Put(ctx, nameOf(store.Version{Room: b.Room, Version: b.Version}), bytes.NewReader(file.Bytes()), int64(file.Len())); err != nil {
		return err
	}
	return a.DeleteBefore(ctx, b.Room, b.Version)
}

// DeleteBefore removes a room's versions that are lower than one.
func (a *Archive) DeleteBefore(ctx context.Context, room string, version uint64) error {
	versions, err := a.versions(ctx, room)
	slices.Sort(versions) // so that a failure leaves the latest
	for _, v := range versions {
		if v < version && err == nil {
			err = a.objects.Delete(ctx, nameOf(store.Version{Room: room, Version: v}))
		}
	}
	return err
}

// ErrNoRoom means that the archive has no version of a room.
var ErrNoRoom = errors.New("the archive does not have the room")

// Get returns the latest version of a room. With headOnly that lacks its state. It may return ErrNoRoom or ErrDamaged.
func (a *Archive) Get(ctx context.Context, room string, headOnly bool) (b store.Bundle, err error) {
	versions, err := a.versions(ctx, room)
	if err != nil {
		return b, err
	} else if len(versions) == 0 {
		return b, ErrNoRoom
	}
	file, err := a.objects.Get(ctx, nameOf(store.Version{Room: room, Version: slices.Max(versions)}))
	if err != nil {
		return b, err
	}
	defer file.Close()
	if b, err = decode(file, headOnly); err == nil && b.Room != room {
		err = fmt.Errorf("%w: it is of the room %s", ErrDamaged, b.Room)
	}
	return b, err
}

// PutRecording stores a file of a room's recording.
func (a *Archive) PutRecording(ctx context.Context, room, file string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return a.objects.Put(ctx, path.Join(recordingsFolder, room, info.Name()), f, info.Size())
}

// FetchRecording copies all the files of a room's recording into a folder, and returns their paths.
func (a *Archive) FetchRecording(ctx context.Context, room, into string) (files []string, err error) {
	if !ident.Valid(room) {
		return nil, fmt.Errorf("%.64q is not a room's id", room)
	}
	err = a.objects.List(ctx, recordingsFolder+"/"+room, func(name string) error {
		content, err := a.objects.Get(ctx, name)
		if err != nil {
			return err
		}
		defer content.Close()
		files = append(files, filepath.Join(into, path.Base(name)))
		return folder(into).Put(ctx, path.Base(name), content, -1)
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("the archive has no recording of the room %s: %w", room, fs.ErrNotExist)
	}
	return files, err
}
