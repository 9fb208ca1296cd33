package roomd

import (
	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/proto"
)

// closeCore tells the layers around the core, such as a recorder, why the room stopped.
func (r *room) closeCore() {
	closer, ok := r.core.(engine.Closer)
	switch {
	case !ok:
	case r.ending != nil && r.ending.Code == proto.CodeRoomFailed:
		closer.Close(engine.Failed)
	case r.ending != nil:
		closer.Close(engine.Ended)
	case r.leaving != nil:
		closer.Close(engine.Moved)
	default:
		closer.Close(engine.Dropped)
	}
}
