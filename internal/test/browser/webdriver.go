//go:build unix

package browser

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/need"
)

// Window is a browser other than Chromium, with one page, driven by the WebDriver protocol.
// Playwright drives only its own builds of those.
type Window struct {
	t       testing.TB
	session string // its address
}

type object = map[string]any

// Firefox starts it, without a display, until t ends.
func Firefox(t testing.TB) *Window {
	t.Helper()
	options := object{"binary": need.Program(t, "firefox-esr"), "args": []string{"-headless"}, "prefs": object{
		"network.dns.forceResolve": "127.0.0.1", // so that it calls no other host
	}}
	return startDriver(t, nil, object{"moz:firefoxOptions": options}, need.Program(t, "geckodriver"), "--websocket-port=0")
}

// WebKit starts WebKitGTK's own browser, on a display of its own, until t ends.
func WebKit(t testing.TB) *Window {
	t.Helper()
	driver := need.Program(t, "WebKitWebDriver")
	screen := exec.Command(need.Program(t, "Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1024x768x24")
	out, err := screen.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	startGroup(t, screen)
	display, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("start Xvfb: %v", err)
	}
	return startDriver(t, []string{"DISPLAY=:" + strings.TrimSpace(display), "NO_AT_BRIDGE=1"}, object{}, driver)
}

// startGroup runs a program until t ends, and then ends it and all that it has started.
func startGroup(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		_ = cmd.Wait()
	})
}

func startDriver(t testing.TB, env []string, capabilities object, program string, args ...string) *Window {
	t.Helper()
	address := cluster.FreeAddr(t)
	host, port, _ := net.SplitHostPort(address)
	cmd := exec.Command(program, append(args, "--host="+host, "--port="+port)...)
	cmd.Env = append(os.Environ(), env...)
	startGroup(t, cmd)
	w := &Window{t: t, session: "http://" + address}
	cluster.Eventually(t, program+" to listen", func() bool { return w.call(http.MethodGet, "/status", nil, nil) == nil })
	var session struct{ SessionID string }
	w.post("/session", object{"capabilities": object{"alwaysMatch": capabilities}}, &session)
	w.session += "/session/" + session.SessionID
	t.Cleanup(func() { _ = w.call(http.MethodDelete, "", nil, nil) })
	return w
}

func (w *Window) call(method, path string, body object, result any) error {
	var text []byte
	if body != nil {
		text, _ = json.Marshal(body) // it has only strings, numbers and lists
	}
	request, err := http.NewRequest(method, w.session+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: 2 * patience}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var answer struct{ Value json.RawMessage }
	switch err := json.NewDecoder(response.Body).Decode(&answer); {
	case err != nil || response.StatusCode != http.StatusOK:
		return fmt.Errorf("%s: %s %.500s", path, response.Status, answer.Value)
	case result == nil:
		return nil
	}
	return json.Unmarshal(answer.Value, result)
}

func (w *Window) post(path string, body object, result any) {
	w.t.Helper()
	if err := w.call(http.MethodPost, path, body, result); err != nil {
		w.t.Fatal(err)
	}
}

func script(expression string) object {
	return object{"script": "return " + expression, "args": []any{}}
}

// Go loads an address.
func (w *Window) Go(url string) { w.t.Helper(); w.post("/url", object{"url": url}, nil) }

// Reload does what the browser's button does.
func (w *Window) Reload() { w.t.Helper(); w.post("/refresh", object{}, nil) }

// Back does what the browser's button does.
func (w *Window) Back() { w.t.Helper(); w.post("/back", object{}, nil) }

// Text returns the value of an expression.
func (w *Window) Text(expression string) (s string) {
	w.t.Helper()
	w.post("/execute/sync", script("String("+expression+")"), &s)
	return s
}

// Until is Page.Until.
func (w *Window) Until(expression string, values ...any) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(40 * time.Millisecond) {
		var holds bool
		err := w.call(http.MethodPost, "/execute/sync", script("!!("+fill(expression, values)+")"), &holds)
		if holds {
			return
		}
		if time.Now().After(deadline) {
			w.t.Fatalf("waited in vain for %s (%v), on a page that shows %q", expression, err, w.Text("document.body.innerText"))
		}
	}
}

// Hold keeps the key of a letter down while f runs.
func (w *Window) Hold(letter string, f func()) {
	w.t.Helper()
	key := func(kind string) {
		w.post("/actions", object{"actions": []object{{"type": "key", "id": "keys", "actions": []object{{"type": kind, "value": letter}}}}}, nil)
	}
	key("keyDown")
	f()
	key("keyUp")
}
