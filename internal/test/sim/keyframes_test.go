package sim_test

import (
	"context"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

// narrowConn receives so many bits a second.
type narrowConn struct {
	net.Conn
	bits time.Duration
}

func (c narrowConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p[:min(len(p), 1500)])
	time.Sleep(time.Duration(n) * 8 * time.Second / c.bits)
	return n, err
}

func TestALargeKeyframeIsSentOnce(t *testing.T) {
	for name, c := range map[string]struct {
		kiB      int
		bits     time.Duration
		spectate bool
	}{
		"1,100 KiB at 100 Mbit/s":       {1100, 100e6, false},
		"100 KiB at 256 kbit/s":         {100, 256e3, false},
		"longer than the pong timeout":  {500, 256e3, false},
		"to a spectator on a slow link": {1100, 1e6, true},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
				host := f.Join(client.Config{})
				must(t, host.Do(testgame.OpGrow, c.kiB<<10/testgame.PaddingBytes))
				f.Sleep(2 * time.Second)

				device := f.device()
				defer f.Net.Delay(f.Running(gateway)[0].Host, device, 40*time.Millisecond)()
				link := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
					conn, err := device.Dial(ctx, network, address)
					return narrowConn{conn, c.bits}, err
				}}
				p := f.Join(client.Config{Room: host.RoomID(), Spectate: c.spectate, HTTPClient: &http.Client{Transport: link}})
				f.Await("deltas", func(s probe.Seen) bool { return s.Snapshots > testgame.TickRate || s.Keyframes > 1 }, p)
				f.Sleep(pongTimeout + 2*time.Second)
				if s := p.Seen(); s.Keyframes != 1 || s.Disconnects > 0 || host.Seen().Tick-s.Tick > testgame.TickRate/2 {
					t.Errorf("after %d keyframes and %d lost sockets the client is at tick %d of %d", s.Keyframes, s.Disconnects, s.Tick, host.Seen().Tick)
				}
			})
		})
	}
}
