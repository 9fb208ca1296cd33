package sim

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/test/sim/simnet"
)

// Log gathers the logs of all nodes, and a test's own notes, in order of true time.
// It is safe for concurrent use.
type Log struct {
	net *simnet.Net

	mu      sync.Mutex
	entries []Entry
}

// Entry is one line of a Log.
type Entry struct {
	At            time.Duration
	From, Message string
	// Attributes are a node's, as JSON reads them.
	Attributes map[string]any
}

// Text returns an attribute that is a string, or else "".
func (e Entry) Text(name string) string {
	text, _ := e.Attributes[name].(string)
	return text
}

// Number returns an attribute that is a number, or else 0.
func (e Entry) Number(name string) int {
	number, _ := e.Attributes[name].(float64)
	return int(number)
}

func (e Entry) String() string {
	line := fmt.Sprintf("%8.3f %-12s %s", e.At.Seconds(), e.From, e.Message)
	for _, name := range slices.Sorted(maps.Keys(e.Attributes)) {
		if !slices.Contains([]string{"time", "level", "msg", "service", "id", "ops", "epoch", "game", "stack"}, name) {
			line += fmt.Sprintf(" %s=%v", name, e.Attributes[name])
		}
	}
	return line
}

// Format prints the last entries, one a line.
func Format(entries []Entry, last int) string {
	var text strings.Builder
	for _, e := range entries[max(len(entries)-last, 0):] {
		fmt.Fprintln(&text, e)
	}
	return text.String()
}

// Note adds a line.
func (l *Log) Note(from, format string, args ...any) {
	l.add(Entry{From: from, Message: fmt.Sprintf(format, args...)})
}

// Entries returns the lines so far.
func (l *Log) Entries() []Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.entries)
}

func (l *Log) add(e Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e.At = l.net.Elapsed()
	l.entries = append(l.entries, e)
}

// writer takes a node's log, one JSON line a call, for as long as its host lives.
func (l *Log) writer(host *simnet.Host) io.Writer { return logWriter{l, host} }

type logWriter struct {
	log  *Log
	host *simnet.Host
}

func (w logWriter) Write(line []byte) (int, error) {
	e := Entry{From: w.host.Name}
	err := json.Unmarshal(line, &e.Attributes)
	if e.Message = e.Text("msg"); !w.host.Dead() {
		w.log.add(e)
	}
	return len(line), err
}
