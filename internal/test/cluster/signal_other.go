//go:build !unix

package cluster

import "syscall"

// There are no such signals here, and sending one returns an error.
const sigStop, sigCont = syscall.Signal(-1), syscall.Signal(-1)
