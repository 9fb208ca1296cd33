package rawio

import (
	"net"
	"testing"

	"golang.org/x/net/nettest"
)

func TestAWrappedConnectionIsStillAConnection(t *testing.T) {
	nettest.TestConn(t, func() (dialed, accepted net.Conn, stop func(), err error) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, nil, nil, err
		}
		defer listener.Close()
		if dialed, err = net.Dial("tcp", listener.Addr().String()); err != nil {
			return nil, nil, nil, err
		}
		if accepted, err = listener.Accept(); err != nil {
			return nil, nil, nil, err
		}
		return Wrap(dialed), Wrap(accepted), func() { dialed.Close(); accepted.Close() }, nil
	})
}
