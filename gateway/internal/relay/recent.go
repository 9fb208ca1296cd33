package relay

import (
	"encoding/binary"
	"iter"
	"time"
)

const (
	// recentSpan is the least that is kept; a worker would drop older inputs anyway.
	recentSpan = 250 * time.Millisecond
	// recentBytes bounds each half. Past it inputs are forwarded but not kept.
	recentBytes = 4096
)

// recentInputs keeps a player's last inputs, to send again when the room changes
// workers. Some were on their way to the old one, and the new one skips the rest
// by their numbers. Resending from here keeps them ahead of newer inputs, which a
// resend by the client would not.
type recentInputs struct {
	older, newer []byte // messages, each after a two-byte length
	since        time.Duration
}

func (r *recentInputs) add(message []byte, now time.Duration) {
	r.age(now)
	if len(r.newer)+len(message) <= recentBytes {
		r.newer = append(binary.LittleEndian.AppendUint16(r.newer, uint16(len(message))), message...)
	}
}

func (r *recentInputs) age(now time.Duration) {
	switch age := now - r.since; {
	case age >= 2*recentSpan:
		*r = recentInputs{older: r.older[:0], newer: r.newer[:0], since: now}
	case age >= recentSpan:
		*r = recentInputs{older: r.newer, newer: r.older[:0], since: r.since + recentSpan}
	}
}

// all yields the inputs of the last one to two spans, oldest first.
func (r *recentInputs) all(now time.Duration) iter.Seq[[]byte] {
	r.age(now)
	return func(yield func([]byte) bool) {
		for _, rest := range [][]byte{r.older, r.newer} {
			for len(rest) > 0 {
				end := 2 + int(binary.LittleEndian.Uint16(rest))
				if !yield(rest[2:end]) {
					return
				}
				rest = rest[end:]
			}
		}
	}
}
