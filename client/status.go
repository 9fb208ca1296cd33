package client

// State is where a Room stands.
type State string

// The states. Recovering and Waiting keep the socket and the seat.
const (
	// Connecting lasts until the first welcome.
	Connecting State = "connecting"
	// Live means that snapshots flow.
	Live State = "live"
	// Recovering means that the room's worker has fallen silent.
	Recovering State = "recovering"
	// Waiting means that the room is saved and no worker is free to run it.
	Waiting State = "waiting"
	// Reconnecting means that the socket was lost, and that the room keeps trying.
	Reconnecting State = "reconnecting"
	// Closed is final.
	Closed State = "closed"
)

// Status is a state with its cause.
type Status struct {
	State State
	// Err is why the last connection ended or failed, while there is none. What a
	// gateway said is a *proto.Error, with the game's result if it ended the room.
	// After Leave or Close it is nil.
	Err error
}

// Status returns the room's present status.
func (r *Room) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status
}

func (r *Room) setStatus(s Status) {
	r.mu.Lock()
	changed := s.State != r.status.State || s.Err != nil
	r.status = s
	r.mu.Unlock()
	if changed && r.config.OnStatus != nil {
		r.config.OnStatus(s)
	}
}
