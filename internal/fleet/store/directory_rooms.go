package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// Room is a room's record.
type Room struct {
	proto.RoomInfo
	Created time.Time
	Owner   ident.Owner
	Key     string
	// Sleep is set for a room that is Asleep.
	Sleep *Sleep
	// Missing is true if Redis has no record. Ended then says why, if Redis remembers.
	Missing bool
	Ended   *proto.Error
}

// MaxPage is the most rooms or results that one call lists.
const MaxPage = 1000

// Rooms lists up to limit rooms after a cursor, oldest first, of one game or of
// all, private ones included. The cursor that it returns is empty on the last page.
func (x RoomIndex) Rooms(ctx context.Context, game, cursor string, limit int) (rooms []Room, next string, err error) {
	return x.page(ctx, "rooms", game, cursor, limit)
}

// Browsing asks for up to Limit rooms that Keep accepts, among at Most so many after a cursor.
type Browsing struct {
	Game, Cursor string
	Limit, Most  int
	// Asleep asks for sleeping rooms, in place of live ones.
	Asleep bool
	Keep   func(proto.RoomInfo) bool
}

// Browsed is a page, which may be short or empty before the last. Looked is how many rooms it took to fill.
type Browsed struct {
	Rooms  []proto.RoomInfo
	Next   string
	Looked int
}

// Browse is Rooms for players: it has no private room, and of sleeping ones only those with a listing.
func (x RoomIndex) Browse(ctx context.Context, b Browsing) (Browsed, error) {
	found := Browsed{Rooms: []proto.RoomInfo{}, Next: b.Cursor}
	index := "listed"
	if b.Asleep {
		index = asleepIndex
	}
	for size := b.Limit; ; size *= 4 {
		rooms, next, err := x.page(ctx, index, b.Game, found.Next, min(size, b.Most-found.Looked))
		found.Looked += len(rooms)
		for _, room := range rooms {
			if shown := !b.Asleep || len(room.Listing) > 0 && room.Access != proto.AccessPrivate; shown && b.Keep(room.RoomInfo) {
				if len(found.Rooms) == b.Limit {
					return found, err
				}
				found.Rooms = append(found.Rooms, room.RoomInfo)
			}
			found.Next = room.cursor()
		}
		if found.Next = next; next == "" || len(found.Rooms) == b.Limit || found.Looked >= b.Most {
			return found, err
		}
	}
}

// asleepIndex has all games' sleeping rooms, in the order of their games and then of their ids.
const asleepIndex = "asleep"

// Sleeping is Rooms for those that sleep.
func (x RoomIndex) Sleeping(ctx context.Context, game, cursor string, limit int) (rooms []Room, next string, err error) {
	return x.page(ctx, asleepIndex, game, cursor, limit)
}

func (r Room) cursor() string {
	if r.Asleep {
		return r.Game + ":" + r.ID
	}
	return fmt.Sprintf("%d:%s", r.Created.UnixMilli(), r.ID)
}

func (x RoomIndex) page(ctx context.Context, index, game, cursor string, limit int) (rooms []Room, next string, err error) {
	after, before := "-", "+"
	if game != "" && index == asleepIndex {
		after, before = "("+game+":", "("+game+";"
	} else if game != "" {
		index += ":" + game
	}
	if cursor != "" {
		after = "(" + max(after[1:], cursor)
	}
	rooms, err = x.describe(ctx, args{"index": index, "after": after, "before": before, "limit": limit + 1})
	if len(rooms) > limit {
		rooms = rooms[:limit]
		next = rooms[limit-1].cursor()
	}
	return rooms, next, err
}

// Locate describes each of the given rooms, in order.
func (x RoomIndex) Locate(ctx context.Context, ids ...string) ([]Room, error) {
	return x.describe(ctx, args{"ids": ids})
}

func (x RoomIndex) describe(ctx context.Context, which args) ([]Room, error) {
	replies, err := run[[]struct {
		ID, Ended, Result string
		Record            *struct {
			proto.RoomInfo
			Created time.Time
			Owner   ident.Owner
			Key     string
		}
		Sleeper *Sleeper
	}](ctx, x.client, describeRooms, which)
	rooms := make([]Room, len(replies))
	for i, r := range replies {
		rooms[i] = Room{RoomInfo: proto.RoomInfo{ID: r.ID}, Missing: true}
		switch {
		case r.Record != nil:
			rooms[i] = Room{RoomInfo: r.Record.RoomInfo, Created: r.Record.Created, Owner: r.Record.Owner, Key: r.Record.Key}
			if len(rooms[i].Listing) == 0 {
				rooms[i].Listing = nil
			}
		case r.Sleeper != nil:
			rooms[i] = r.Sleeper.describe(r.ID)
		case r.Ended != "":
			rooms[i].Ended = decodeReason(r.Ended)
		case r.Result != "":
			rooms[i].Ended = wire.GameOver(json.RawMessage(r.Result))
		}
	}
	return rooms, err
}

// LookUp says what a code opens. A wrong one is charged to the guesser.
func (x RoomIndex) LookUp(ctx context.Context, code, guesser string) (proto.CodeInfo, error) {
	target, err := run[string](ctx, x.client, lookUpCode, args{"code": code, "guesser": guesser})
	id, isRoom := strings.CutPrefix(target, "room:")
	if err != nil || !isRoom {
		return proto.CodeInfo{Code: code, Party: err == nil}, err
	}
	rooms, err := x.Locate(ctx, id)
	if err != nil || rooms[0].Missing {
		return proto.CodeInfo{}, cmp.Or(err, refusal(proto.CodeUnknownCode, ""))
	}
	return proto.CodeInfo{Code: code, Room: &rooms[0].RoomInfo}, nil
}
