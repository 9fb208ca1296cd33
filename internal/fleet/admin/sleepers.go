package admin

import (
	"context"
	"errors"
	"net/http"

	"github.com/roomtide/roomtide/internal/fleet/archive"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

var errAwake = wire.Errorf(proto.CodeRoomLocked, "the room is awake: try again once it sleeps")

func (a api) locateSleeper(ctx context.Context, id string) error {
	room, err := a.locate(ctx, id)
	if err == nil && !room.Asleep {
		return errAwake
	}
	return err
}

// export answers with a room file.
func (a api) export(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	b, err := insist(r.Context(), func(ctx context.Context) (b store.Bundle, err error) {
		if err := a.locateSleeper(ctx, id); err != nil {
			return b, err
		}
		if b, err = a.store.Sleepers.Load(ctx, id); err != nil || b.Checkpoint != nil {
			return b, err
		} else if !b.Archived {
			return b, wire.Errorf(proto.CodeRoomFailed, "Redis has lost the room's state")
		}
		if _, err = ask(ctx, a.bus, bus.Restore, bus.Matchmakers, bus.RoomOrder{Room: id}); err == nil {
			err = store.ErrArchived // so that it is read again
		}
		return b, err
	})
	if err != nil {
		httpjson.Fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/gzip")
	_ = archive.Encode(w, b) // a failure means that the caller has gone
}

func (a api) importRoom(r *http.Request) (any, error) {
	b, err := archive.Decode(r.Body)
	if _, tooBig := errors.AsType[*http.MaxBytesError](err); tooBig {
		return nil, wire.Errorf(proto.CodeBadRequest, "a room file is at most %d MiB", archive.MaxFile>>20)
	} else if err != nil {
		return nil, wire.Errorf(proto.CodeBadRequest, "%v", err)
	}
	return Done{Room: b.Room}, a.store.Sleepers.Import(r.Context(), b)
}

func (a api) deleteRoom(r *http.Request) (any, error) {
	id := r.PathValue("id")
	if err := a.locateSleeper(r.Context(), id); err != nil {
		return nil, err
	}
	return Done{Room: id}, a.store.Sleepers.Delete(r.Context(), id, wire.Errorf(proto.CodeRoomEnded, "an operator deleted the room"))
}
