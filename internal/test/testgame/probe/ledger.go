package probe

import "sync"

// Ledger notices when two viewers see different histories under the name of one
// timeline. Its zero value is ready, and it is safe for concurrent use.
type Ledger struct {
	mu      sync.Mutex
	history map[moment]uint32
}

type moment struct {
	room, timeline string
	tick           int
}

// agrees records a history, or compares it with the recorded one. Histories never
// meet again once they differ, so a sample of the ticks is enough.
func (l *Ledger) agrees(room, timeline string, tick int, history uint32) bool {
	if l == nil || tick%8 != 0 {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	at := moment{room, timeline, tick}
	if known, ok := l.history[at]; ok {
		return known == history
	}
	if l.history == nil {
		l.history = map[moment]uint32{}
	}
	l.history[at] = history
	return true
}
