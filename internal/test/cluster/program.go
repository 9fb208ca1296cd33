package cluster

import (
	"os"
	"path/filepath"
)

// Program is a process that belongs to no Cluster, such as nginx or Prometheus.
type Program struct{ *child }

// StartProgram runs a command until t ends, and logs its last lines if t has
// failed. env adds to this process's environment, less the ROOMTIDE_ variables.
func StartProgram(t T, name string, env []string, command ...string) *Program {
	t.Helper()
	dir, err := os.MkdirTemp("", "roomtide-program-")
	check(t, err)
	p := &Program{startChild(t, name, filepath.Join(dir, "log"), command[0], command[1:], env)}
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("log of %s:\n%s", name, lastLines(p.Log(), 15))
		}
		_ = os.RemoveAll(dir)
	})
	return p
}

// Await is Eventually, but gives up as soon as the program has exited.
func (p *Program) Await(what string, done func() bool) {
	p.t.Helper()
	p.await(what, done)
}
