//go:build !linux

package gateway

import (
	"context"

	"github.com/roomtide/roomtide/internal/fleet/clock"
)

// poller adopts nothing here, so every socket has a goroutine that reads it.
type (
	poller     struct{}
	polledConn struct{}
)

func newPoller(clock.Clock, batcher) (*poller, error) { return &poller{}, nil }

func (*poller) setLoad(int)                      {}
func (*poller) busy() bool                       { return false }
func (*poller) run(context.Context)              {}
func (*poller) adopt(l link, _ *polledConn) link { return l }
func (*polledConn) park(receiver) bool           { return false }
