package page

import (
	"io/fs"

	"github.com/roomtide/roomtide/proto"
)

// Spec is what a gateway knows of a game.
type Spec struct {
	Info proto.GameInfo
	// Schema is the game's wire schema. It counts towards the build.
	Schema []byte
	// Files holds main.ts, what it imports and perhaps cover.svg, either at the
	// root or in a folder named web. It is nil for a game whose page is hosted
	// elsewhere.
	Files fs.FS
}
