//go:build !linux

package cluster

import "syscall"

// dieWithParent has no means outside Linux: a parent that is killed leaves its children behind.
func dieWithParent() *syscall.SysProcAttr { return nil }
