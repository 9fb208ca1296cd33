package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/proto"
)

// Sleeper is all that the directory has of a sleeping room. The archive holds it too, so it is a stored format.
// Its times are milliseconds by Redis's clock, and its numbers strings, because Lua prints only 14 digits.
type Sleeper struct {
	// Record has the fields of the room's record that last: see lua/lib/room.lua.
	Record map[string]string `json:"record"`
	// Kept and Matched give sessions' teams.
	Kept    map[string]string `json:"kept,omitempty"`
	Matched map[string]string `json:"matched,omitempty"`
	// Version rises with each sleep.
	Version uint64 `json:"version,string"`
	Since   int64  `json:"since,string"`
	Alarm   int64  `json:"alarm,string,omitempty"`
	// Archived means that the state is no longer in Redis.
	Archived bool `json:"archived,omitempty"`
}

// Sleep is how a room sleeps, for an operator.
type Sleep struct {
	Since    time.Time `json:"since"`
	Expires  time.Time `json:"expires_at"`
	Alarm    time.Time `json:"alarm_at,omitzero"`
	Archived bool      `json:"archived"`
}

// number returns zero for a field that is absent.
func (s *Sleeper) number(field string) int64 {
	n, _ := strconv.ParseInt(s.Record[field], 10, 64)
	return n
}

func (s *Sleeper) fence() ident.Fence { return ident.Fence{Epoch: uint64(s.number("epoch"))} }

func (s *Sleeper) describe(id string) Room {
	at := func(ms int64) time.Time { return time.UnixMilli(ms).UTC() }
	locks := s.number("locks")
	room := Room{
		RoomInfo: proto.RoomInfo{
			ID: id, Game: s.Record["game"], Players: len(s.Kept), Seats: int(s.number("seats")), Options: json.RawMessage(s.Record["options"]),
			Access: proto.Access(s.Record["access"]), Region: s.Record["region"], Locked: locks%2 == 1, SpectatorsLocked: locks >= 2, Asleep: true,
		},
		Created: at(s.number("created")), Owner: ident.Owner{Fence: s.fence()}, Key: s.Record["key"],
		Sleep: &Sleep{Since: at(s.Since), Expires: at(s.Since + s.number("keep")), Archived: s.Archived},
	}
	if listing := s.Record["listing"]; listing != "" {
		room.Listing = json.RawMessage(listing)
	}
	if s.Alarm != 0 {
		room.Sleep.Alarm = at(s.Alarm)
	}
	return room
}

// Check refuses a sleeper from a file, if scripts could not work with it.
func (s *Sleeper) Check() error {
	for _, field := range []string{"seats", "teams", "watchers", "rating", "locks", "created", "epoch", "keep"} {
		if _, err := strconv.ParseInt(s.Record[field], 10, 54); err != nil {
			return fmt.Errorf("its record has no number %q", field)
		}
	}
	for _, field := range []string{"options", "listing", "closing"} {
		if text, has := s.Record[field]; (has || field == "options") && !json.Valid([]byte(text)) {
			return fmt.Errorf("its record's %s is not JSON", field)
		}
	}
	if !ident.Valid(s.Record["game"]) || s.Record["pool"] == "" || s.Record["access"] == "" || s.number("keep") <= 0 {
		return errors.New("its record is incomplete")
	}
	return nil
}
