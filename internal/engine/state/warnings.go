package state

// Warnings collects an author's mistakes, each once.
type Warnings struct {
	given   map[any]bool
	pending []string
}

// First reports whether there has been no warning about subject yet, so that a
// mistake made on every tick is formatted once.
func (w *Warnings) First(subject any) bool {
	if w.given[subject] {
		return false
	}
	if w.given == nil {
		w.given = map[any]bool{}
	}
	w.given[subject] = true
	return true
}

// Add queues a warning.
func (w *Warnings) Add(text string) { w.pending = append(w.pending, text) }

// Take returns the warnings since the last call.
func (w *Warnings) Take() []string {
	taken := w.pending
	w.pending = nil
	return taken
}
