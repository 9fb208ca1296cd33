package gateway

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
)

const (
	// maxBacklog is a last resort: flow control stops forwarding long before it.
	maxBacklog = bus.MaxFrame + 4*maxUnacknowledged
	lastWrites = 250 * time.Millisecond
	// controlFrame is room for any control frame, so that each is one Write.
	controlFrame = 128
)

// A socket with more to send than its own few bytes hold borrows a buffer until
// its flush, so a few buffers, warm in the cache, serve all players.
type writeBuffer [2048]byte

var writeBuffers = sync.Pool{New: func() any { return new(writeBuffer) }}

var errBacklog = errors.New("the client is not reading")

// link is a connection that can also write what fits without waiting, which may be nothing.
type link interface {
	io.ReadWriteCloser
	SetWriteDeadline(time.Time) error
	tryWrite([]byte) (int, error)
}

// socket is a connection whose writes never wait, so that one goroutine can serve
// many clients. What the kernel does not take at once goes to a goroutine that
// lives only as long as that backlog.
type socket struct {
	mu       sync.Mutex
	due      bool // a flush is coming
	sealed   bool // by a close frame, which nothing may follow
	writing  int  // bytes with the writer goroutine
	err      error
	borrowed *writeBuffer // that queued began in
	queued   []byte
	// link becomes polled once the gateway is busy. The reader makes that change,
	// under mu, when no write is under way.
	link
	small  [96]byte
	polled polledConn

	writer sync.WaitGroup
	// Owned by the reader.
	unread  []byte        // what the HTTP server had read ahead
	buffer  *bufio.Reader // the WebSocket library's
	offered bool          // to the poller
}

func (s *socket) Read(p []byte) (int, error) {
	if len(s.unread) > 0 {
		n := copy(p, s.unread)
		s.unread = s.unread[n:]
		return n, nil
	}
	return s.link.Read(p)
}

// park asks a busy poller to serve r from now on, and reports whether it will. The
// reader calls it between messages.
func (s *socket) park(p *poller, r receiver) bool {
	if !s.offered && !p.busy() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// Once sealed, the library's buffer belongs to whoever waits for the client's close frame.
	if s.err != nil || s.sealed || len(s.unread) > 0 || s.buffer.Buffered() > 0 {
		return false
	}
	if !s.offered && s.writing == 0 {
		s.offered = true // one try only: a socket that cannot be polled works as it is
		s.link = p.adopt(s.link, &s.polled)
	}
	return s.polled.park(r)
}

// Write sends one of the WebSocket library's control frames at once.
func (s *socket) Write(frame []byte) (int, error) {
	const finalClose = 0x88
	s.mu.Lock()
	defer s.mu.Unlock()
	s.append(frame)
	s.sealed = s.sealed || frame[0] == finalClose
	s.send()
	return len(frame), s.err
}

// queue adds a frame. It reports whether the caller has to see to a flush, and
// returns the bytes that the kernel has been offered and has yet to take.
func (s *socket) queue(frame []byte) (first bool, backlog int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.append(frame)
	if first, s.due = !s.due, true; s.writing > 0 {
		backlog = s.writing + len(s.queued)
	}
	return first, backlog
}

func (s *socket) append(frame []byte) {
	size := len(s.queued) + len(frame)
	switch {
	case s.err != nil || s.sealed:
		return
	case size+s.writing > maxBacklog:
		s.fail(errBacklog)
		return
	case size <= cap(s.queued):
	case size <= len(s.small):
		s.queued = append(s.small[:0], s.queued...)
	case size <= len(s.borrowed):
		s.borrowed = writeBuffers.Get().(*writeBuffer)
		s.queued = append(s.borrowed[:0], s.queued...)
	}
	s.queued = append(s.queued, frame...)
}

// flush sends what is queued with one system call.
func (s *socket) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.due = false
	s.send()
}

func (s *socket) send() {
	if s.writing > 0 || len(s.queued) == 0 {
		return
	}
	if n, err := s.tryWrite(s.queued); err != nil {
		s.fail(err)
	} else if n < len(s.queued) {
		rest := s.take(n)
		s.writer.Go(func() { s.writeBacklog(rest) })
	}
	s.empty()
}

// take gives the writer goroutine a copy of what is queued after the first n bytes.
func (s *socket) take(n int) []byte {
	rest := append([]byte(nil), s.queued[n:]...)
	s.writing = len(rest)
	s.empty()
	return rest
}

func (s *socket) empty() {
	if s.borrowed != nil {
		writeBuffers.Put(s.borrowed)
	}
	s.queued, s.borrowed = nil, nil
}

func (s *socket) writeBacklog(data []byte) {
	for len(data) > 0 {
		_, err := s.link.Write(data)
		s.mu.Lock()
		if err != nil {
			s.fail(err)
		}
		data = s.take(0)
		s.mu.Unlock()
	}
}

// fail stops writing. The reader may still find the client's last words, and ends
// by itself when the connection does or when pings go unanswered.
func (s *socket) fail(err error) {
	s.err = cmp.Or(s.err, err)
	s.empty()
}

// Close gives the last writes a moment, since they may end in a close frame.
func (s *socket) Close() error {
	s.mu.Lock()
	s.send()
	s.err = cmp.Or(s.err, net.ErrClosed)
	s.mu.Unlock()
	_ = s.SetWriteDeadline(time.Now().Add(lastWrites)) // fails only if already closed
	s.writer.Wait()
	return s.link.Close()
}

// hijacker gives the WebSocket library a socket, with small buffers in place of
// the HTTP server's 4 KiB ones.
type hijacker struct {
	http.ResponseWriter
	socket *socket
	conn   net.Conn
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	s := h.socket
	h.conn = conn
	ahead, _ := buffers.Peek(buffers.Reader.Buffered()) // cannot fail for what is buffered
	s.link, s.unread, s.buffer = newLink(conn), append([]byte(nil), ahead...), bufio.NewReaderSize(s, controlFrame)
	return stripped{ReadWriteCloser: s}, bufio.NewReadWriter(s.buffer, bufio.NewWriterSize(s, controlFrame)), nil
}

// stripped passes for a net.Conn with the WebSocket library, which only reads, writes and closes.
type stripped struct {
	io.ReadWriteCloser
	absent
}

type absent struct{ net.Conn }

// portableLink leaves everything to the writer goroutine, which works on any connection.
type portableLink struct{ net.Conn }

func (portableLink) tryWrite([]byte) (int, error) { return 0, nil }
