package proto

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
)

// GameInfo is an entry of GET /v1/games.
type GameInfo struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	TickRate    int    `json:"tick_rate"`
	// Seats is the size of a room unless the game has an option named "seats".
	Seats   int      `json:"seats"`
	Options []Option `json:"options,omitempty"`
	// Teams is the number of teams, or zero, and MinPlayers the fewest with which
	// tickets start a match. Options named "teams" and "min_players" replace them.
	Teams      int `json:"teams,omitempty"`
	MinPlayers int `json:"min_players,omitempty"`
	// MaxSpectators is the game's own cap for a room, or zero.
	MaxSpectators int `json:"max_spectators,omitempty"`
}

// Option is a setting that is chosen when a room is created: one of Choices,
// the first by default, or else a whole number from Min to Max.
type Option struct {
	Name    string   `json:"name"`
	Label   string   `json:"label,omitempty"`
	Min     int      `json:"min"`
	Max     int      `json:"max"`
	Default int      `json:"default"`
	Choices []string `json:"choices,omitempty"`
}

// RoomInfo is an entry of GET /v1/rooms.
type RoomInfo struct {
	ID         string          `json:"id"`
	Game       string          `json:"game"`
	Players    int             `json:"players"`
	Spectators int             `json:"spectators"`
	Seats      int             `json:"seats"`
	Options    json.RawMessage `json:"options"`
	Access     Access          `json:"access"`
	Region     string          `json:"region,omitempty"`
	// Locked rooms take no new player.
	Locked           bool `json:"locked,omitempty"`
	SpectatorsLocked bool `json:"spectators_locked,omitempty"`
}

// Session is the answer to POST /v1/sessions.
type Session struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Token string `json:"token"`
	// ExpiresAt is in seconds since the Unix epoch.
	ExpiresAt int64 `json:"expires_at"`
}

// ResolveOptions checks a JSON object of room options, which may be empty. It
// returns the object with defaults filled in and keys sorted, so that equal
// options are equal bytes, and the number of seats that the room has.
func (g GameInfo) ResolveOptions(given json.RawMessage) (resolved json.RawMessage, seats int, err error) {
	var values map[string]any
	if len(given) > 0 && json.Unmarshal(given, &values) != nil {
		return nil, 0, fmt.Errorf("options must be a JSON object")
	}
	for name := range values {
		if !slices.ContainsFunc(g.Options, func(o Option) bool { return o.Name == name }) {
			return nil, 0, fmt.Errorf("%s has no option %.40q", g.Name, name)
		}
	}
	seats = g.Seats
	all := make(map[string]any, len(g.Options))
	for _, o := range g.Options {
		if all[o.Name], err = o.resolve(values[o.Name]); err != nil {
			return nil, 0, err
		}
		if n, ok := all[o.Name].(int); ok && o.Name == "seats" {
			seats = n
		}
	}
	resolved, err = json.Marshal(all)
	return resolved, seats, err
}

func (o Option) resolve(given any) (any, error) {
	if len(o.Choices) > 0 {
		if given == nil {
			return o.Choices[0], nil
		}
		if s, ok := given.(string); ok && slices.Contains(o.Choices, s) {
			return s, nil
		}
		return nil, fmt.Errorf("option %s must be one of %q", o.Name, o.Choices)
	}
	if given == nil {
		return o.Default, nil
	}
	if f, ok := given.(float64); ok && f == math.Trunc(f) && f >= float64(o.Min) && f <= float64(o.Max) {
		return int(f), nil
	}
	return nil, fmt.Errorf("option %s must be a whole number from %d to %d", o.Name, o.Min, o.Max)
}
