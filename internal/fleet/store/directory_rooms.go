package store

import (
	"context"
	"fmt"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

var listScript = newScript("directory/describe_rooms")

// Room is a room's record.
type Room struct {
	proto.RoomInfo
	Created time.Time
	Owner   ident.Owner
	// Missing is true if Redis has no record. Ended then says why, if Redis remembers.
	Missing bool
	Ended   *proto.Error
}

// MaxPage is the most rooms or results that one call lists.
const MaxPage = 1000

// Rooms lists up to limit rooms after a cursor, oldest first, of one game or of
// all, private ones included. The cursor that it returns is empty on the last page.
func (s Directory) Rooms(ctx context.Context, game, cursor string, limit int) (rooms []Room, next string, err error) {
	return s.page(ctx, "rooms", game, cursor, limit)
}

// maxBrowsed is how many rooms one call of Browse looks at.
const maxBrowsed = 5 * MaxPage

// Browse is Rooms for players: it has no private room, and only those that keep
// accepts. A page may be short, or empty, before the last.
func (s Directory) Browse(ctx context.Context, game, cursor string, limit int, keep func(proto.RoomInfo) bool) ([]proto.RoomInfo, string, error) {
	found := []proto.RoomInfo{}
	for size, seen := limit, 0; ; size = min(4*size, MaxPage) {
		rooms, next, err := s.page(ctx, "listed", game, cursor, size)
		for _, room := range rooms {
			if keep(room.RoomInfo) {
				if len(found) == limit {
					return found, cursor, err
				}
				found = append(found, room.RoomInfo)
			}
			cursor = room.cursor()
		}
		if seen += size; next == "" || len(found) == limit || seen >= maxBrowsed {
			return found, next, err
		}
	}
}

func (r Room) cursor() string { return fmt.Sprintf("%d:%s", r.Created.UnixMilli(), r.ID) }

func (s Directory) page(ctx context.Context, index, game, cursor string, limit int) (rooms []Room, next string, err error) {
	after := "-"
	if game != "" {
		index += ":" + game
	}
	if cursor != "" {
		after = "(" + cursor
	}
	if rooms, err = s.list(ctx, index, after, limit+1); len(rooms) > limit {
		rooms = rooms[:limit]
		next = rooms[limit-1].cursor()
	}
	return rooms, next, err
}

// Locate describes each of the given rooms, in order.
func (s Directory) Locate(ctx context.Context, ids ...string) ([]Room, error) {
	args := []any{"", "", 0}
	for _, id := range ids {
		args = append(args, id)
	}
	return s.list(ctx, args...)
}

func (s Directory) list(ctx context.Context, args ...any) ([]Room, error) {
	reply, err := s.run(ctx, listScript, args...)
	var rooms []Room
	for _, item := range rowOf(reply) {
		r := rowOf(item)
		room := Room{RoomInfo: proto.RoomInfo{ID: r.text(0)}, Missing: len(r) == 2}
		switch {
		case !room.Missing:
			room.Game, room.Seats, room.Options = r.text(1), r.int(2), []byte(r.text(3))
			room.Created, room.Owner = r.time(4), ownerOf(r, 5)
			room.Players, room.Spectators = r.int(8), r.int(9)
			room.Access, room.Region = proto.Access(r.text(10)), r.text(11)
			locks := wire.Locks(r.int(12))
			room.Locked, room.SpectatorsLocked = locks&wire.PlayersLocked != 0, locks&wire.SpectatorsLocked != 0
		case r.text(1) != "":
			room.Ended = decodeReason(r.text(1))
		}
		rooms = append(rooms, room)
	}
	return rooms, err
}

// Orphans counts a game's rooms that have no worker.
func (s Directory) Orphans(ctx context.Context, game string) (int, error) {
	n, err := s.redis.ZCard(ctx, s.prefix+"orphans:"+game).Result()
	return int(n), s.failed("count orphans", err)
}
