package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/roomtide/roomtide/proto"
)

// Spec is what a room is made from. It never changes, and its owner keeps it, to
// write back to a Redis that has lost it.
type Spec struct {
	Game    string          `json:"game"`
	Seats   int             `json:"seats"`
	Options json.RawMessage `json:"options"`
	Region  string          `json:"region,omitempty"`
	// Teams and MaxSpectators are zero for none.
	Teams         int `json:"teams,omitempty"`
	MaxSpectators int `json:"max_spectators,omitempty"`
	// MinPlayers matters only to a queue, and a room's record does not keep it.
	MinPlayers int `json:"min_players,omitempty"`

	// Access is public if empty.
	Access proto.Access `json:"access,omitempty"`
	// Code opens a private room. Alias is how transfers with one key, or the players of a rematch, find theirs.
	Code  string `json:"-"`
	Alias string `json:"-"`
	// Key is the game's own name for the room. Its Alias is then a hash of that.
	Key string `json:"-"`
	// Rating is the mean of the tickets that started a match.
	Rating int `json:"-"`
}

// TeamSize is the most players on one team, or in a room without teams.
func (s Spec) TeamSize() int {
	teams := max(s.Teams, 1)
	return (s.Seats + teams - 1) / teams
}

// Keyed returns the spec of the private room that all who have this key share.
func (s Spec) Keyed(key string) Spec {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s", s.pool(), key))
	s.Access, s.Alias = proto.AccessPrivate, hex.EncodeToString(sum[:16])
	return s
}

// Direct returns the spec of a room that is joined by its id or, unless that is empty, by a key of its game's.
func (s Spec) Direct(key string) Spec {
	if s.Access, s.Key = proto.AccessDirect, key; key != "" {
		sum := sha256.Sum256([]byte(s.Game + "\x00" + key))
		s.Alias = hex.EncodeToString(sum[:16])
	}
	return s
}

// pool names the rooms among which a quick join chooses, and the queue of a ticket.
func (s Spec) pool() string {
	sum := sha256.Sum256(append([]byte(s.Region), s.Options...))
	return s.Game + ":" + hex.EncodeToString(sum[:8])
}

func (s Spec) args() args {
	return args{
		"game": s.Game, "pool": s.pool(), "seats": s.Seats, "options": string(s.Options), "region": s.Region, "teams": s.Teams,
		"max_spectators": s.MaxSpectators, "access": cmp.Or(s.Access, proto.AccessPublic), "code": s.Code, "alias": s.Alias, "rating": s.Rating,
		"key": s.Key,
	}
}
