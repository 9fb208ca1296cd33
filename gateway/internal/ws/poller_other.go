//go:build !linux

package ws

// There is no poller here, so every socket has a goroutine that reads it.
type (
	poller     struct{}
	polledConn struct{}
)

func (*Hub) addPoller(Batcher) error             { return nil }
func (*poller) adopt(l link, _ *polledConn) link { return l }
func (*polledConn) park(*Conn) bool              { return false }
