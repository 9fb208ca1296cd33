package cluster

import (
	"bufio"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// Filter says whether to drop a message. The body includes any headers.
type Filter func(subject string, body []byte) bool

// NATSProxy is a Proxy in front of a NATS node that can also lose messages on
// their way to its clients, as core NATS may. It does not speak TLS.
type NATSProxy struct {
	*Proxy
	filter  atomic.Pointer[Filter]
	dropped atomic.Int64
}

// NewNATSProxy forwards connections to a node until t ends.
func NewNATSProxy(t T, node *NATS) *NATSProxy {
	t.Helper()
	p := &NATSProxy{}
	p.Proxy = newProxy(t, node.Addr, p.copyFrames)
	return p
}

// URL is the value for --nats.
func (p *NATSProxy) URL() string { return "nats://" + p.Addr }

// Drop loses the messages that filter chooses, from now on. Nil loses none.
func (p *NATSProxy) Drop(filter Filter) { p.filter.Store(&filter) }

// Dropped counts the messages that were lost.
func (p *NATSProxy) Dropped() int { return int(p.dropped.Load()) }

// Randomly returns a Filter that chooses a share of all messages.
func Randomly(share float64, seed uint64) Filter {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	return func(string, []byte) bool {
		mu.Lock()
		defer mu.Unlock()
		return random.Float64() < share
	}
}

// copyFrames copies lines. "MSG subject ... size" and HMSG are followed by size bytes and CRLF.
func (p *NATSProxy) copyFrames(client io.Writer, server io.Reader) {
	r := bufio.NewReader(server)
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return
		}
		frame := []byte(line)
		if words := strings.Fields(line); len(words) >= 4 && (words[0] == "MSG" || words[0] == "HMSG") {
			size, _ := strconv.Atoi(words[len(words)-1])
			frame = append(frame, make([]byte, size+2)...)
			if _, err := io.ReadFull(r, frame[len(line):]); err != nil {
				return
			}
			if filter := p.filter.Load(); filter != nil && *filter != nil && (*filter)(words[1], frame[len(line):][:size]) {
				p.dropped.Add(1)
				continue
			}
		}
		if _, err := client.Write(frame); err != nil {
			return
		}
	}
}
