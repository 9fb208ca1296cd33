//go:build !linux

package gateway

import (
	"context"
	"net"
)

// poller adopts nothing here, so every socket is read by Go's own poller.
type poller struct{}

func newPoller(func()) (*poller, error) { return &poller{}, nil }

func (*poller) setLoad(int)         {}
func (*poller) busy() bool          { return false }
func (*poller) run(context.Context) {}

func (*poller) adopt(net.Conn) (net.Conn, func([]byte) (int, error)) { return nil, nil }
