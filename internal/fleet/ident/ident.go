// Package ident makes and checks the ids of rooms, processes and sessions.
// Only ids and names that pass here reach a NATS subject or a Redis key.
package ident

import (
	"crypto/rand"
	"encoding/binary"
	"strings"
)

const alphabet = "0123456789abcdefghjkmnpqrstvwxyz"

// New returns an id of 60 random bits.
func New() string {
	var id [12]byte
	_, _ = rand.Read(id[:]) // never fails
	for i, b := range id {
		id[i] = alphabet[b%32]
	}
	return string(id[:])
}

// Valid reports whether s is 1 to 64 letters, digits, dashes and underscores.
func Valid(s string) bool {
	for _, c := range []byte(s) {
		letter := c|0x20 >= 'a' && c|0x20 <= 'z'
		if !letter && (c < '0' || c > '9') && c != '-' && c != '_' {
			return false
		}
	}
	return len(s) >= 1 && len(s) <= 64
}

// ValidRegion reports whether s is empty, or a region's label: Valid, in lower case and at most 32 long.
func ValidRegion(s string) bool {
	return s == "" || Valid(s) && len(s) <= 32 && s == strings.ToLower(s)
}

// Fence orders the owners of a room. The token is random, because a Redis
// failover can issue the same epoch twice.
type Fence struct {
	Epoch uint64 `json:"epoch"`
	Token uint32 `json:"token"`
}

// NewToken returns a random token, never zero.
func NewToken() uint32 {
	var b [4]byte
	_, _ = rand.Read(b[:]) // never fails
	return binary.LittleEndian.Uint32(b[:]) | 1
}

// Above reports whether f deposes g.
func (f Fence) Above(g Fence) bool {
	return f.Epoch > g.Epoch || f.Epoch == g.Epoch && f.Token > g.Token
}

// Owner is who runs a room. Worker is empty while the room waits for one.
type Owner struct {
	Worker string `json:"worker"`
	Fence
}
