package gateway

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"runtime"
	"testing"

	"go.uber.org/goleak"

	"github.com/roomtide/roomtide/internal/service"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// onEachPath runs a test on each way of reading and writing that this platform has.
func onEachPath(t *testing.T, test func(t *testing.T, s *socket, peer net.Conn)) {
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
			s := &socket{Conn: conn, tryWrite: directWriter(conn)}
			switch path {
			case "portable":
				s.tryWrite = noDirectWrite
			case "polled":
				if s.poller, err = newPoller(func() {}); err != nil {
					t.Fatal(err)
				}
				defer service.Background(t.Context(), s.poller.run)()
				s.handToPoller()
				if _, plain := s.Conn.(*net.TCPConn); plain && runtime.GOOS == "linux" {
					t.Fatal("the socket is not polled")
				}
			}
			defer s.Close()
			test(t, s, peer)
		})
	}
}

func TestWritesNeverWaitAndArriveInOrder(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, peer net.Conn) {
		source := rand.NewChaCha8([32]byte{})
		sent := make([]byte, 10<<20)
		_, _ = source.Read(sent)
		// The peer reads nothing until all is written, which is more than kernel buffers hold.
		for rest, random := sent, rand.New(source); len(rest) > 0; {
			n := min(len(rest), 1+random.IntN(40000))
			if n%3 == 0 {
				s.cork()
			}
			if _, err := s.Write(rest[:n]); err != nil {
				t.Fatal(err)
			}
			if rest = rest[n:]; n%5 == 0 {
				s.uncork()
			}
		}
		s.uncork()
		got := make([]byte, len(sent))
		if _, err := io.ReadFull(peer, got); err != nil || !bytes.Equal(got, sent) {
			t.Fatalf("the bytes differ: %v", err)
		}
	})
}

func TestTheBacklogOfAPeerThatNeverReadsIsBounded(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, _ net.Conn) {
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
	onEachPath(t, func(t *testing.T, s *socket, peer net.Conn) {
		s.cork()
		_, _ = s.Write([]byte("goodbye"))
		_ = s.Close()
		if got, _ := io.ReadAll(peer); string(got) != "goodbye" {
			t.Fatalf("the peer read %q", got)
		}
	})
}

func TestReadsArriveInOrderAndEndWithThePeer(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, peer net.Conn) {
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

func TestCloseEndsAWaitingRead(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, _ net.Conn) {
		go s.Close()
		if _, err := s.Read(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
			t.Fatalf("the read gave %v", err)
		}
	})
}
