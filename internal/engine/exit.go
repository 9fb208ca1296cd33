package engine

// Exit is why a room stopped running on a worker. Recordings store it.
type Exit string

// The ways in which a room stops.
const (
	// Ended by its game or by an operator.
	Ended Exit = "ended"
	// Failed with a panic or an error.
	Failed Exit = "failed"
	// Moved to another worker, or saved to wait for one.
	Moved Exit = "moved"
	// Dropped because it was empty, has another owner, or its worker was killed.
	Dropped Exit = "dropped"
)

// Closer is a Room that wants to hear when it stops. Close is called once, by the
// goroutine that drove the room, and must not wait.
type Closer interface{ Close(Exit) }
