package gametest

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
)

// CheckTypes fails if the file at path, usually web/types.gen.ts, is not the
// TypeScript that the game's Go types generate. With ROOMTIDE_UPDATE=1 in the
// environment it writes the file instead.
func CheckTypes(tb testing.TB, def game.Definition, path string) {
	tb.Helper()
	checkFile(tb, path, compiled(tb, def).TypeScript())
}

func checkFile(tb testing.TB, path string, want []byte) {
	tb.Helper()
	if os.Getenv("ROOMTIDE_UPDATE") == "1" {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, want, 0o644)); err != nil {
			tb.Fatalf("gametest: %v", err)
		}
	}
	const advice = "To write it, run this test with ROOMTIDE_UPDATE=1."
	got, err := os.ReadFile(path)
	if err != nil {
		tb.Fatalf("gametest: %v\n%s", err, advice)
	}
	// Git may have given the file the line endings of Windows.
	gotLines := bytes.Split(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), []byte("\n"))
	wantLines := bytes.Split(want, []byte("\n"))
	for i := range max(len(gotLines), len(wantLines)) {
		if has, should := lineAt(gotLines, i), lineAt(wantLines, i); has != should {
			tb.Fatalf("gametest: %s is out of date at line %d.\n has: %.300s\nwant: %.300s\n%s", path, i+1, has, should, advice)
		}
	}
}

func lineAt(lines [][]byte, i int) string {
	if i < len(lines) {
		return string(lines[i])
	}
	return "the end of the file"
}
