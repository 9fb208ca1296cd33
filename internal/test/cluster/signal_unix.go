//go:build unix

package cluster

import "syscall"

const sigStop, sigCont = syscall.SIGSTOP, syscall.SIGCONT
