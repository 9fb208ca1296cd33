package cluster

import (
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/test/need"
)

// Patience is the deadline of every wait. It is far longer than any of them
// should take, so that a busy machine does not fail a test.
const Patience = 40 * time.Second

// T is the part of testing.TB that a cluster needs. Run supplies one outside tests.
type T interface {
	Helper()
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
	Failed() bool
	Cleanup(func())
}

// Run calls f with a T that logs to w, runs its cleanups, and returns what was
// passed to Fatalf, if anything.
func Run(w io.Writer, f func(T)) error {
	r := &runner{w: w}
	isolate(func() { f(r) })
	for _, cleanup := range slices.Backward(r.cleanups) {
		isolate(cleanup)
	}
	return r.err
}

// isolate gives f a goroutine that Fatalf may end.
func isolate(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	<-done
}

type runner struct {
	w        io.Writer
	err      error
	cleanups []func()
}

func (r *runner) Helper()                         {}
func (r *runner) Logf(format string, args ...any) { fmt.Fprintf(r.w, format+"\n", args...) }
func (r *runner) Failed() bool                    { return r.err != nil }
func (r *runner) Cleanup(f func())                { r.cleanups = append(r.cleanups, f) }

func (r *runner) Fatalf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
	runtime.Goexit()
}

// Eventually polls until done returns true. It fails, naming what it waited
// for, after Patience.
func Eventually(t T, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 5 * time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s", Patience, what)
		}
		time.Sleep(pause)
	}
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// program finds a program on PATH. Without it a test is skipped and anything else fails.
func program(t T, name string) string {
	t.Helper()
	if tb, ok := t.(testing.TB); ok {
		return need.Program(tb, name)
	}
	path, err := exec.LookPath(name)
	check(t, err)
	return path
}
