//go:build !unix

package gateway

import "net"

func newLink(conn net.Conn) link { return portableLink{conn} }
