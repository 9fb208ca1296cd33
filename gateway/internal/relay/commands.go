package relay

import "encoding/json"

// commands is the numbers of the last command that a player has sent, and of the last that the rules have read.
type commands struct{ sent, read uint32 }

func (c *commands) underWay() bool { return c.read < c.sent }

// note counts a command, whether or not the room gets this copy of it. While the gate is shut,
// only one that follows on is taken to be for the new seat. The client will send that again.
func (c *commands) note(number uint32, g gate) {
	if g == open || number == c.sent+1 {
		c.sent = max(c.sent, number)
	}
}

// acknowledge takes the room's acknowledgement, and reports whether it is news.
func (c *commands) acknowledge(number uint32) bool {
	news := number > c.read
	c.read = max(c.read, number)
	return news
}

// welcomed returns the acknowledgement that a welcome stands for, since others may have been lost.
func (c *commands) welcomed(welcome []byte) (read uint32) {
	var w struct{ Command uint32 }
	if c.sent == 0 || json.Unmarshal(welcome, &w) != nil {
		return c.read
	}
	if w.Command < c.read { // a new timeline, in which the client numbers its commands afresh
		*c = commands{sent: w.Command + max(c.sent, c.read) - c.read, read: w.Command}
	}
	return w.Command
}
