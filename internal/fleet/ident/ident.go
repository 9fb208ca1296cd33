// Package ident makes and checks the ids of rooms, processes and sessions.
// Only ids and names that pass here reach a NATS subject or a Redis key.
package ident

import (
	cryptorand "crypto/rand"
	"encoding/binary"
	"math/rand/v2"
	"strings"
)

const alphabet = "0123456789abcdefghjkmnpqrstvwxyz"

// Rand is the fleet's one source of chance, safe for concurrent use. It draws on
// crypto/rand, which a test can seed.
var Rand = rand.New(cryptoSource{})

type cryptoSource struct{}

func (cryptoSource) Uint64() uint64 {
	var b [8]byte
	_, _ = cryptorand.Read(b[:]) // never fails
	return binary.LittleEndian.Uint64(b[:])
}

// New returns an id of 60 random bits.
func New() string {
	var id [12]byte
	for i, bits := 0, Rand.Uint64(); i < len(id); i, bits = i+1, bits>>5 {
		id[i] = alphabet[bits%32]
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

// Fence orders the owners of a room. The nonce is random, because a Redis
// failover can issue the same epoch twice.
type Fence struct {
	Epoch uint64 `json:"epoch"`
	Nonce uint32 `json:"token"`
}

// NewNonce returns a random nonce, never zero.
func NewNonce() uint32 { return Rand.Uint32() | 1 }

// Above reports whether f deposes g.
func (f Fence) Above(g Fence) bool {
	return f.Epoch > g.Epoch || f.Epoch == g.Epoch && f.Nonce > g.Nonce
}

// Owner is who runs a room. Worker is empty while the room waits for one.
type Owner struct {
	Worker string `json:"worker"`
	Fence
}
