package deploy

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/test/need"
	"github.com/roomtide/roomtide/internal/tool/bots"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

// write makes a file, with its folders, and returns its path.
func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// tool is a program with its first arguments and its extra environment.
type tool struct {
	t         *testing.T
	path      string
	args, env []string
}

func newTool(t *testing.T, name string, args ...string) tool {
	t.Helper()
	return tool{t: t, path: need.Program(t, name), args: args}
}

func (c tool) try(args ...string) (stdout, stderr string, err error) {
	cmd := exec.CommandContext(c.t.Context(), c.path, c.args...)
	cmd.Args, cmd.Env = append(cmd.Args, args...), append(os.Environ(), c.env...)
	var problems bytes.Buffer
	cmd.Stderr = &problems
	out, err := cmd.Output()
	return string(out), problems.String(), err
}

func (c tool) run(args ...string) string {
	c.t.Helper()
	out, problems, err := c.try(args...)
	if err != nil {
		c.t.Fatalf("%s %q: %v\n%s%s", filepath.Base(c.path), args, err, out, problems)
	}
	return out
}

func (c tool) refuses(cause string, args ...string) {
	c.t.Helper()
	if _, problems, err := c.try(args...); err == nil || !strings.Contains(problems, cause) {
		c.t.Errorf("%s %q: %v %s; want a failure that says %q", filepath.Base(c.path), args, err, problems, cause)
	}
}

var direct = &http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// get returns a status of 0 if there was no answer.
func get(client *http.Client, url string) (status int, body string) {
	response, err := client.Get(url)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func answers(url string) bool {
	status, _ := get(direct, url)
	return status == http.StatusOK
}

// startBots plays dots until the returned function is called, which fails the test
// unless all got in and kept their seats.
func startBots(t *testing.T, players, spectators int, urls ...string) (stop func() bots.Summary) {
	ctx, cancel := context.WithCancel(t.Context())
	var out bytes.Buffer
	done := make(chan error, 1)
	go func() {
		done <- bots.Run(ctx, bots.Config{URL: urls, Game: "dots", Players: players, Spectators: spectators, JSON: true}, &out, io.Discard)
	}()
	return func() (s bots.Summary) {
		t.Helper()
		cancel()
		check(t, <-done)
		check(t, json.Unmarshal(out.Bytes(), &s))
		t.Logf("bots: %s", &out)
		if s.PlayersJoined != players || s.SpectatorsJoined != spectators || s.SeatsLost+s.DecodeErrors > 0 || s.SnapshotHz == 0 {
			t.Errorf("%d players and %d spectators did not all play to the end", players, spectators)
		}
		return s
	}
}
