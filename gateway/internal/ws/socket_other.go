//go:build !unix

package ws

import "net"

func newLink(conn net.Conn) link { return portableLink{conn} }
