package explore

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/roomtide/roomtide/proto"
)

// rooms is what all viewers together have seen of each room. It is safe for concurrent use.
type rooms struct {
	mu        sync.Mutex
	histories map[moment]uint32
	// sightings has, by room, every new tick of every timeline, in order of time.
	sightings map[string][]sighting
	// results are those that viewers were told.
	results []result
}

type moment struct {
	timeline string
	tick     proto.Tick
}

type sighting struct {
	moment
	at time.Duration
}

// saw records a snapshot, and reports whether it agrees with what others saw of that moment.
func (r *rooms) saw(w proto.Welcome, tick proto.Tick, history uint32, at time.Duration) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := moment{w.Timeline, tick}
	if known, ok := r.histories[m]; ok {
		return known == history
	}
	r.histories[m] = history
	r.sightings[w.Room] = append(r.sightings[w.Room], sighting{m, at})
	return true
}

func (r *rooms) told(text json.RawMessage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.results = append(r.results, decodeResult(text))
}

// seenAfter counts the ticks of a room, above a tick, that were first seen between two times.
func (r *rooms) seenAfter(room string, tick int, from, to time.Duration) (count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.sightings[room] {
		if s.at >= from && s.at <= to && int(s.tick) > tick {
			count++
		}
	}
	return count
}

// lastSeen returns when a new tick of a room was last seen, up to a time.
func (r *rooms) lastSeen(room string, upTo time.Duration) (at time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.sightings[room] {
		if s.at <= upTo {
			at = s.at
		}
	}
	return at
}

func decodeResult(text json.RawMessage) (r result) {
	_ = json.Unmarshal(text, &r) // one that is unreadable then matches no other
	return r
}
