package cluster

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// forking is held while a child is being started.
var forking sync.Mutex

// child is a process whose output goes to a file.
type child struct {
	// Name tells processes apart in messages.
	Name string

	t       T
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

func startChild(t T, name, logPath, path string, args, env []string) *child {
	t.Helper()
	log, err := os.Create(logPath)
	check(t, err)
	defer log.Close()
	cmd := exec.Command(path, args...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, dieWithParent()
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "ROOMTIDE_") }), env...)

	p := &child{Name: name, t: t, cmd: cmd, logPath: logPath, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		defer close(p.exited)
		// To the kernel the parent is this thread, so it must last as long as the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		forking.Lock()
		err := cmd.Start()
		forking.Unlock()
		started <- err
		_ = cmd.Wait()
	}()
	check(t, <-started)
	return p
}

// Pid returns the process id.
func (p *child) Pid() int { return p.cmd.Process.Pid }

// Terminate sends SIGTERM and returns at once.
func (p *child) Terminate() { _ = p.cmd.Process.Signal(syscall.SIGTERM) }

// Freeze sends SIGSTOP.
func (p *child) Freeze() {
	p.t.Helper()
	check(p.t, p.cmd.Process.Signal(sigStop))
}

// Thaw sends SIGCONT.
func (p *child) Thaw() {
	p.t.Helper()
	check(p.t, p.cmd.Process.Signal(sigCont))
}

// Kill sends SIGKILL and waits for the exit.
func (p *child) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// Stop sends SIGTERM, and fails unless the process then exits with status 0.
func (p *child) Stop() {
	p.t.Helper()
	p.Terminate()
	if code := p.Wait(); code != 0 {
		p.t.Fatalf("%s exited with status %d after SIGTERM", p.Name, code)
	}
}

// Wait returns the exit status, which is -1 after a fatal signal.
func (p *child) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("waited %v for %s to exit", Patience, p.Name)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Exited reports whether the process has ended.
func (p *child) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Log returns all that the process has written.
func (p *child) Log() string {
	text, _ := os.ReadFile(p.logPath)
	return string(text)
}

// await is Eventually, but gives up as soon as the process has exited.
func (p *child) await(what string, done func() bool) {
	p.t.Helper()
	Eventually(p.t, p.Name+" "+what, func() bool {
		if p.Exited() {
			p.t.Fatalf("%s exited while waiting for it %s:\n%s", p.Name, what, lastLines(p.Log(), 10))
		}
		return done()
	})
}
