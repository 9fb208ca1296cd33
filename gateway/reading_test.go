package gateway

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
)

// listener reads a socket as a conn does, and passes on what it gets.
type listener struct {
	socket   *socket
	poller   *poller
	ws       *websocket.Conn
	messages chan string
	ended    chan error
	byPoller atomic.Int32
}

func listen(t *testing.T, s *socket, p *poller) *listener {
	l := &listener{socket: s, poller: p, messages: make(chan string, 4096), ended: make(chan error, 1)}
	var err error
	if l.ws, err = websocket.Accept(upgraded{&pipe{}, s}, handshake(), nil); err != nil {
		t.Fatal(err)
	}
	go l.serve()
	return l
}

func (l *listener) receive(message []byte, _ time.Duration) {
	l.byPoller.Add(1)
	l.messages <- string(message)
}

func (l *listener) serve() {
	for !l.socket.park(l.poller, l) {
		_, message, err := readMessage(l.ws, nil)
		if err != nil {
			l.ended <- err
			return
		}
		l.messages <- string(message)
	}
}

func TestMessagesKeepTheirOrderHoweverTheyAreFramedAndCut(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, p *poller, peer net.Conn) {
		l, random, sent := listen(t, s, p), rand.New(rand.NewPCG(1, 2)), 0
		for round := range 60 {
			var want []string
			var data []byte
			for range []int{1, 1, 3, 400}[random.IntN(4)] { // the last is more than one poll reads
				sent++
				message := fmt.Appendf(nil, "%0*d", random.IntN(200), sent)
				want = append(want, string(message))
				switch random.IntN(12) {
				case 0:
					data = append(data, clientFrame(0x81, message)...)
				case 1:
					data = slices.Concat(data, clientFrame(0x02, message[:1]), clientFrame(0x8a, nil), clientFrame(0x80, message[1:]))
				default:
					data = append(data, clientFrame(0x82, message)...)
				}
			}
			if cut := random.IntN(len(data)); round%3 == 0 {
				_, _ = peer.Write(data[:cut])
				data = data[cut:]
				time.Sleep(6 * time.Millisecond) // so that a poll may see only the first part
			}
			_, _ = peer.Write(data)
			for _, message := range want {
				if got := <-l.messages; got != message {
					t.Fatalf("got %q for %q", got, message)
				}
			}
		}
		if polled := p.busy() && runtime.GOOS == "linux"; polled != (l.byPoller.Load() > 0) {
			t.Errorf("the poller handled %d messages of %d", l.byPoller.Load(), sent)
		}
		_ = peer.Close()
		<-l.ended
	})
}

func TestLastWordsAreReadBeforeThePeersEnd(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, p *poller, peer net.Conn) {
		_, _ = peer.Write(clientFrame(0x82, []byte("bye")))
		_ = peer.Close()
		l := listen(t, s, p)
		if err, got := <-l.ended, <-l.messages; !errors.Is(err, io.EOF) || got != "bye" {
			t.Fatalf("read %q, and then %v", got, err)
		}
	})
}

func TestCloseEndsTheReader(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, p *poller, peer net.Conn) {
		l := listen(t, s, p)
		_, _ = peer.Write(clientFrame(0x82, []byte("here")))
		<-l.messages
		_ = s.Close()
		if err := <-l.ended; !errors.Is(err, net.ErrClosed) {
			t.Fatalf("the read gave %v", err)
		}
	})
}

func TestAPingIsAnsweredAndACloseIsAgreed(t *testing.T) {
	onEachPath(t, func(t *testing.T, s *socket, p *poller, peer net.Conn) {
		l := listen(t, s, p)
		_, _ = peer.Write(slices.Concat(clientFrame(0x89, []byte("hi")), clientFrame(0x82, []byte("input"))))
		<-l.messages
		closed := make(chan error)
		go func() { closed <- l.ws.Close(4000, "") }()
		got := make([]byte, 8)
		if _, err := io.ReadFull(peer, got); err != nil || string(got) != "\x8a\x02hi\x88\x02\x0f\xa0" {
			t.Fatalf("the peer read %q: %v", got, err)
		}
		_, _ = peer.Write(clientFrame(0x88, []byte("\x0f\xa0")))
		if err := <-closed; err != nil {
			t.Error(err)
		}
		<-l.ended
	})
}
