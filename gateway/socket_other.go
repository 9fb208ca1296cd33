//go:build !unix

package gateway

import "net"

func directWriter(net.Conn) func([]byte) (int, error) { return noDirectWrite }
