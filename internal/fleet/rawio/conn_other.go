//go:build !linux

package rawio

import "net"

// Wrap returns conn as it is here.
func Wrap(conn net.Conn) net.Conn { return conn }
