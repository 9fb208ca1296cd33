package gateway

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"testing"

	"go.uber.org/goleak"

	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/loop"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type noBatches struct{}

func (noBatches) Hold()  {}
func (noBatches) Flush() {}

// upgraded hands the WebSocket library a socket.
type upgraded struct {
	http.ResponseWriter
	socket *socket
}

func (u upgraded) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return stripped{ReadWriteCloser: u.socket}, bufio.NewReadWriter(u.socket.buffer, bufio.NewWriter(u.socket)), nil
}

// onEachPath runs a test on each way of reading and writing that this platform has.
func onEachPath(t *testing.T, test func(t *testing.T, s *socket, p *poller, peer net.Conn)) {
	for _, path := range []string{"polled", "direct", "portable"} {
		t.Run(path, func(t *testing.T) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer listener.Close()
			peer, err := net.Dial("tcp", listener.Addr().String())
			if err != nil {
				t.Fatal(err)
			}
			defer peer.Close()
			conn, err := listener.Accept()
			if err != nil {
				t.Fatal(err)
			}
			s := &socket{link: newLink(conn)}
			s.buffer = bufio.NewReaderSize(s, controlFrame)
			p, err := newPoller(clock.System(), noBatches{})
			if err != nil {
				t.Fatal(err)
			}
			defer loop.Start(t.Context(), p.run)()
			switch path {
			case "portable":
				s.link = portableLink{conn}
			case "polled":
				p.setLoad(1000)
				s.park(p, nil)
			}
			defer s.Close()
			test(t, s, p, peer)
		})
	}
}

func TestWritesNeverWaitAndArriveInOrder(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, _ *poller, peer net.Conn) {
		source := rand.NewChaCha8([32]byte{})
		sent := make([]byte, 10<<20)
		_, _ = source.Read(sent)
		// The peer reads nothing until all is written, which is more than kernel buffers hold.
		backlog := 0
		for rest, random := sent, rand.New(source); len(rest) > 0; {
			n := min(len(rest), 1+random.IntN([]int{60, 1500, 40000}[random.IntN(3)]))
			_, backlog = s.queue(rest[:n])
			if rest = rest[n:]; n%3 == 0 {
				s.flush()
			}
		}
		s.flush()
		got := make([]byte, len(sent))
		if _, err := io.ReadFull(peer, got); err != nil || !bytes.Equal(got, sent) || backlog == 0 {
			t.Fatalf("the bytes differ, or the backlog of %d went unnoticed: %v", backlog, err)
		}
	})
}

func TestTheBacklogOfAPeerThatNeverReadsIsBounded(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, _ *poller, _ net.Conn) {
		chunk := make([]byte, 1<<20)
		for range 100 {
			if _, err := s.Write(chunk); errors.Is(err, errBacklog) {
				return
			}
		}
		t.Fatal("100 MiB were taken")
	})
}

func TestALastWriteSurvivesAnImmediateClose(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, _ *poller, peer net.Conn) {
		s.queue([]byte("goodbye"))
		_ = s.Close()
		if got, _ := io.ReadAll(peer); string(got) != "goodbye" {
			t.Fatalf("the peer read %q", got)
		}
	})
}

func TestNothingFollowsACloseFrame(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, _ *poller, peer net.Conn) {
		s.queue([]byte("before"))
		_, _ = s.Write([]byte("\x88\x00"))
		s.queue([]byte("after"))
		_ = s.Close()
		if got, _ := io.ReadAll(peer); string(got) != "before\x88\x00" {
			t.Fatalf("the peer read %q", got)
		}
	})
}

func TestReadsArriveInOrderAndEndWithThePeer(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, _ *poller, peer net.Conn) {
		sent := make([]byte, 300<<10)
		_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
		go func() {
			_, _ = peer.Write(sent)
			_ = peer.Close()
		}()
		if got, err := io.ReadAll(s); err != nil || !bytes.Equal(got, sent) {
			t.Fatalf("read %d bytes of %d: %v", len(got), len(sent), err)
		}
	})
}
