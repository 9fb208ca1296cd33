package gateway

import (
	"bufio"
	"cmp"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/bus"
)

const (
	// maxBacklog is a last resort: flow control stops forwarding long before it.
	maxBacklog = bus.MaxFrame + 4*maxUnacknowledged
	lastWrites = 250 * time.Millisecond
)

// A socket borrows a buffer only from a write to its flush, so a few buffers,
// warm in the cache, serve all players.
type writeBuffer [1024]byte

var writeBuffers = sync.Pool{New: func() any { return new(writeBuffer) }}

var errBacklog = errors.New("the client is not reading")

// socket is a connection whose Write never waits, so that one goroutine can serve
// all clients. What the kernel does not take at once goes to a goroutine that
// lives only as long as that backlog.
type socket struct {
	net.Conn
	// tryWrite writes what fits without waiting, which may be nothing.
	tryWrite func([]byte) (int, error)
	unread   []byte // what the HTTP server had read ahead; owned by the reader
	writer   sync.WaitGroup
	// poller takes over Conn and tryWrite once the gateway is busy. The reader makes
	// that change, under mu, when no write is under way.
	poller *poller
	polled bool

	mu       sync.Mutex
	queued   []byte
	borrowed *writeBuffer // that queued began in
	writing  int          // bytes with the writer goroutine
	corked   bool
	err      error
}

func (s *socket) Read(p []byte) (int, error) {
	if len(s.unread) > 0 {
		n := copy(p, s.unread)
		s.unread = s.unread[n:]
		return n, nil
	}
	if !s.polled && s.poller != nil && s.poller.busy() {
		s.handToPoller()
	}
	return s.Conn.Read(p)
}

func (s *socket) handToPoller() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil && s.writing == 0 {
		// One try only: a socket that cannot be polled works as it is.
		if conn, write := s.poller.adopt(s.Conn); conn != nil {
			s.Conn, s.tryWrite = conn, write
		}
		s.polled = true
	}
}

func (s *socket) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil && len(s.queued)+s.writing+len(p) > maxBacklog {
		s.fail(errBacklog)
	}
	if s.err != nil {
		return 0, s.err
	}
	if len(s.queued) == 0 {
		s.borrowed = writeBuffers.Get().(*writeBuffer)
		s.queued = s.borrowed[:0]
	}
	s.queued = append(s.queued, p...)
	if !s.corked {
		s.flush()
	}
	return len(p), nil
}

// cork holds writes back until uncork, so that they share one system call.
func (s *socket) cork() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.corked = true
}

// uncork sends what was held back, and returns the bytes that the kernel has yet to take.
func (s *socket) uncork() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.corked = false
	s.flush()
	return len(s.queued) + s.writing
}

func (s *socket) flush() {
	if s.writing > 0 || len(s.queued) == 0 {
		return
	}
	n, err := s.tryWrite(s.queued)
	switch {
	case err != nil:
		s.fail(err)
	case n < len(s.queued):
		rest := s.queued[n:]
		s.queued, s.borrowed, s.writing = nil, nil, len(rest)
		s.writer.Go(func() { s.writeBacklog(rest) })
	default:
		writeBuffers.Put(s.borrowed)
		s.queued, s.borrowed = nil, nil
	}
}

func (s *socket) writeBacklog(data []byte) {
	for len(data) > 0 {
		_, err := s.Conn.Write(data)
		s.mu.Lock()
		if err != nil {
			s.fail(err)
		}
		data, s.queued, s.borrowed, s.writing = s.queued, nil, nil, len(s.queued)
		s.mu.Unlock()
	}
}

// fail stops writing. The reader may still find the client's last words, and ends
// by itself when the connection does or when pings go unanswered.
func (s *socket) fail(err error) {
	s.err, s.queued = cmp.Or(s.err, err), nil
}

// Close gives the last writes a moment, since they may end in a close frame.
func (s *socket) Close() error {
	s.uncork()
	s.mu.Lock()
	s.err = cmp.Or(s.err, net.ErrClosed)
	s.mu.Unlock()
	_ = s.SetWriteDeadline(time.Now().Add(lastWrites)) // fails only if already closed
	s.writer.Wait()
	return s.Conn.Close()
}

// hijacker gives the WebSocket library a socket, with small buffers in place of
// the HTTP server's 4 KiB ones.
type hijacker struct {
	http.ResponseWriter
	socket *socket
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	ahead, _ := buffers.Peek(buffers.Reader.Buffered()) // cannot fail for what is buffered
	h.socket = &socket{Conn: conn, tryWrite: directWriter(conn), unread: append([]byte(nil), ahead...)}
	return h.socket, bufio.NewReadWriter(bufio.NewReaderSize(h.socket, 256), bufio.NewWriterSize(h.socket, 256)), nil
}

// noDirectWrite leaves everything to the writer goroutine, which works on any connection.
func noDirectWrite([]byte) (int, error) { return 0, nil }
