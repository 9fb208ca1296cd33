package archive

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/roomtide/roomtide/internal/fleet/store"
)

func sample(version uint64) store.Bundle {
	return store.Bundle{
		Room: "k3v9x2m7q4ab",
		Sleeper: store.Sleeper{
			Record: map[string]string{
				"game": "vault", "pool": "vault:0", "access": "direct", "key": "café\n", "options": "{}", "listing": `{"name":"<b>"}`,
				"seats": "8", "teams": "2", "watchers": "0", "rating": "0", "locks": "1", "created": "1798177675645", "epoch": "1798177699999", "keep": "60000",
			},
			Kept: map[string]string{"u-ann": "2"}, Version: version, Since: 1798177699998, Alarm: 1798177799998,
		},
		Saved: store.Saved{Checkpoint: []byte("\n\x00state"), Journal: [][]byte{[]byte("one"), []byte("two\n")}},
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFileOfVersionOneOpensWhole(t *testing.T) {
	file, err := os.ReadFile("testdata/v1.room")
	must(t, err)
	if got, err := Decode(bytes.NewReader(file)); err != nil || !reflect.DeepEqual(got, sample(9)) {
		t.Errorf("it has %+v, %v", got, err)
	}
}

func TestDamageIsToldFromAFailureToRead(t *testing.T) {
	var sound bytes.Buffer
	must(t, Encode(&sound, sample(9)))
	for size := range sound.Len() {
		if _, err := Decode(bytes.NewReader(sound.Bytes()[:size])); !errors.Is(err, ErrDamaged) {
			t.Fatalf("the first %d bytes give %v", size, err)
		}
		if _, err := Decode(io.MultiReader(bytes.NewReader(sound.Bytes()[:size]), iotest.ErrReader(io.ErrUnexpectedEOF))); err == nil || errors.Is(err, ErrDamaged) {
			t.Fatalf("a connection that breaks after %d bytes gives %v", size, err)
		}
	}
	unzipped, err := gzip.NewReader(&sound)
	must(t, err)
	plain, err := io.ReadAll(unzipped)
	must(t, err)
	for words, edit := range map[string][2]string{
		"version 2": {`_room":1`, `_room":2`}, "no room": {"k3v9", "../"}, "cut short": {"[7,", "[70,"}, "longer": {"[7,", "[6,"},
		`number "seats"`: {`"8"`, `"many"`}, "not JSON": {`"{}"`, `"{"`},
	} {
		var file bytes.Buffer
		zipped := gzip.NewWriter(&file)
		_, _ = zipped.Write(bytes.Replace(plain, []byte(edit[0]), []byte(edit[1]), 1))
		must(t, zipped.Close())
		if _, err := Decode(&file); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), words) {
			t.Errorf("%s in place of %s gives %v", edit[1], edit[0], err)
		}
	}
}

func TestTheHighestVersionCountsInWhateverOrderTheyCome(t *testing.T) {
	dir, room := t.TempDir(), sample(0).Room
	a, err := Open(dir)
	must(t, err)
	for _, version := range []uint64{9, 100, 20} {
		must(t, a.Put(t.Context(), sample(version)))
	}
	must(t, os.WriteFile(filepath.Join(dir, "rooms", room, ".DS_Store"), nil, 0o600))
	if got, err := a.Get(t.Context(), room, false); err != nil || !reflect.DeepEqual(got, sample(100)) {
		t.Errorf("it has %+v, %v", got, err)
	}
	must(t, a.DeleteBefore(t.Context(), room, 101))
	if _, err := a.Get(t.Context(), room, true); !errors.Is(err, ErrNoRoom) {
		t.Errorf("a deleted room gives %v", err)
	}
	must(t, os.RemoveAll(dir))
	if err := a.Rooms(t.Context(), nil); err == nil {
		t.Error("a folder that has gone passes for an empty archive")
	}
}

func TestALocationThatCannotWorkIsRefused(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	for location, words := range map[string]string{
		"gs://bucket": "s3://BUCKET", "s3://": "s3://BUCKET", "s3://games?endpiont=x": `no parameter "endpiont"`,
		"s3://games?endpoint=http://127.0.0.1:1/games": "no path", "s3://games?endpoint=http://127.0.0.1:1": "AWS_ACCESS_KEY_ID", "archive_test.go/x": "not a directory",
	} {
		if _, err := Open(location); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s gives %v", location, err)
		}
	}
}
