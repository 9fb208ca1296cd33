package roomd

import (
	"github.com/roomtide/roomtide/internal/core"
	"github.com/roomtide/roomtide/proto"
)

// closeCore tells the layers around the core, such as a recorder, why the room stopped.
func (r *room) closeCore() {
	closer, ok := r.core.(core.Closer)
	switch {
	case !ok:
	case r.ending != nil && r.ending.Code == proto.CodeRoomFailed:
		closer.Close(core.Failed)
	case r.ending != nil:
		closer.Close(core.Ended)
	case r.leaving != nil:
		closer.Close(core.Moved)
	default:
		closer.Close(core.Dropped)
	}
}
