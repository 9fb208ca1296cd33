// Package browser drives Chromium from Go tests, through playwright-core.
//
// Whatever goes wrong is fatal to the test, so call methods from its goroutine.
// A page's console errors and uncaught exceptions fail the test when it ends.
// If ROOMTIDE_SHOTS names a folder, Page.Shot writes there, and so does every
// page of a test that has failed.
package browser

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/test/need"
)

// patience is the deadline of every wait, far above what any should take.
const patience = 40 * time.Second

//go:embed driver.mjs
var driver string

// Screen is a device that a page is opened on. Sizes are in CSS pixels.
type Screen struct {
	Width, Height int
	Scale         float64
	Touch         bool
}

// Chromium draws in software here, so a test that takes no picture is quickest on Small.
var (
	Small     = Screen{Width: 640, Height: 540}
	Desktop   = Screen{Width: 1280, Height: 800}
	Phone     = Screen{Width: 390, Height: 780, Scale: 2, Touch: true}
	PhoneWide = Screen{Width: 780, Height: 390, Scale: 2, Touch: true}
)

// Browser is one Chromium. Parallel tests may share it, but its requests run one at a time.
type Browser struct {
	mu       sync.Mutex
	requests io.Writer
	answers  *json.Decoder
	// stop ends the driver and returns what it wrote to stderr.
	stop func() string
}

// Launch starts Chromium until t ends. It skips t if Node, Chromium or playwright-core is missing.
func Launch(t testing.TB) *Browser {
	t.Helper()
	node, chromium := need.Program(t, "node"), need.Program(t, "chromium")
	tools := filepath.Join(moduleRoot(t), "client", "web")
	if _, err := os.Stat(filepath.Join(tools, "node_modules", "playwright-core")); err != nil {
		need.Skip(t, "playwright-core", "run npm ci in client/web")
	}
	cmd := exec.Command(node, "--input-type=module", "--eval", driver)
	cmd.Dir = tools
	cmd.Env = append(os.Environ(), "CHROMIUM="+chromium, fmt.Sprint("PATIENCE_MS=", patience.Milliseconds()))
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatalf("start node: %v", err)
	}
	b := &Browser{requests: stdin, answers: json.NewDecoder(stdout), stop: sync.OnceValue(func() string {
		_ = stdin.Close() // The driver closes Chromium when its input ends.
		stuck := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
		defer stuck.Stop()
		_ = cmd.Wait()
		return stderr.String()
	})}
	t.Cleanup(func() { b.stop() })
	// Wait here, so that Chromium's time to start never runs beside a Go build of the test.
	if err := b.answers.Decode(new(bool)); err != nil {
		t.Fatalf("start Chromium: %v\n%s", err, b.stop())
	}
	return b
}

// call runs script for a tab and decodes its value into result, if that is not nil. An empty script opens a tab.
func (b *Browser) call(tab int, script string, args []any, result any) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	hung := time.AfterFunc(2*patience, func() { b.stop() })
	defer hung.Stop()
	var answer struct {
		Value json.RawMessage
		Error string
	}
	err := json.NewEncoder(b.requests).Encode(map[string]any{"tab": tab, "script": script, "args": args})
	if err == nil {
		err = b.answers.Decode(&answer)
	}
	switch {
	case err != nil:
		return fmt.Errorf("the driver stopped: %w\n%s", err, b.stop())
	case answer.Error != "":
		return fmt.Errorf("%s", answer.Error)
	case result == nil:
		return nil
	}
	return json.Unmarshal(answer.Value, result)
}

func moduleRoot(t testing.TB) string {
	dir, err := os.Getwd()
	for err == nil && dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	t.Fatal("the test does not run inside the module")
	return ""
}
