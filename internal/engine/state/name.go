package state

// WireName returns the name that a Go field has on the wire and in a page.
func WireName(name string) string { return wireName(name) }
