package admission

import (
	"encoding/json"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// Creation is a room that a game's backend asks for.
type Creation struct {
	// Room is the id for a new one, so that the request may be repeated.
	Room    string          `json:"room"`
	Game    string          `json:"game"`
	Key     string          `json:"key,omitempty"`
	Region  string          `json:"region,omitempty"`
	Options json.RawMessage `json:"options,omitempty"`
	Payload json.RawMessage `json:"payload,omitempty"`
	// Hold is how long the room, and the seats of Players, wait.
	Hold    time.Duration `json:"hold"`
	Players []Invited     `json:"players,omitempty"`
}

// Invited is a player for whom a seat is held. With a Team of zero it gets the smallest.
type Invited struct {
	Session string `json:"session"`
	Team    int    `json:"team,omitempty"`
}

const maxKeyBytes = 200

// PlainKey returns a room's key in the one form in which it is compared: composed, and with no space around it.
func PlainKey(typed string) (string, *proto.Error) {
	key := norm.NFC.String(strings.TrimFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }))
	if typed != "" && (key == "" || len(key) > maxKeyBytes || !utf8.ValidString(key) || strings.ContainsFunc(key, unicode.IsControl)) {
		return "", wire.Errorf(proto.CodeBadRequest, "a key is 1 to %d bytes of text on one line", maxKeyBytes)
	}
	return key, nil
}
