package proto

// IsSpectator reports whether p stands for a spectator who has sent a command, and not for a seat.
func (p PlayerID) IsSpectator() bool { return p >= 1<<31 }
