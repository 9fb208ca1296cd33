package room

import (
	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/proto"
)

// queue holds numbered messages, each with a tick, in memory that it reuses.
type queue struct {
	dropped uint32 // the number before the first that is held
	spans   []span
	head    int // in spans, of the first that is held
	data    []byte
}

// span is where a message lies in data.
type span struct {
	tick       proto.Tick
	start, end int
}

func (q *queue) len() int { return len(q.spans) - q.head }

func (q *queue) last() uint32 { return q.dropped + uint32(q.len()) }

func (q *queue) bytes() int {
	if q.len() == 0 {
		return 0
	}
	return len(q.data) - q.spans[q.head].start
}

// at returns a held message, which is valid until the queue changes.
func (q *queue) at(number uint32) []byte {
	e := q.spans[q.head+int(number-q.dropped-1)]
	return q.data[e.start:e.end]
}

func (q *queue) tickOf(number uint32) proto.Tick { return q.spans[q.head+int(number-q.dropped-1)].tick }

func (q *queue) push(tick proto.Tick, message []byte) {
	q.spans = append(q.spans, span{tick, len(q.data), len(q.data) + len(message)})
	q.data = append(q.data, message...)
}

// dropThrough drops the messages up to number, which may be past the last.
func (q *queue) dropThrough(number uint32) {
	if number <= q.dropped {
		return
	}
	q.head += int(min(number, q.last()) - q.dropped)
	q.dropped = number
	if q.head < q.len() {
		return
	}
	gone := len(q.data) - q.bytes()
	q.data = append(q.data[:0], q.data[gone:]...)
	q.spans = append(q.spans[:0], q.spans[q.head:]...)
	q.head = 0
	for i := range q.spans {
		q.spans[i].start -= gone
		q.spans[i].end -= gone
	}
}

func (q *queue) save(w *save.Writer) {
	w.Uint(uint64(q.dropped))
	w.Len(q.len())
	for _, e := range q.spans[q.head:] {
		w.Uint(uint64(e.tick))
		w.Bytes(q.data[e.start:e.end])
	}
}

func (q *queue) restore(r *save.Reader) {
	*q = queue{dropped: r.Uint32()}
	for range r.Len() {
		q.push(proto.Tick(r.Uint32()), r.Bytes())
	}
	if q.last() < q.dropped {
		r.Fail("message numbers wrap around")
	}
}
