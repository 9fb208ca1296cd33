package proto

// Tick counts a room's fixed steps.
type Tick uint32

// PlayerID names a player within one room. It is never reused there, and zero
// means nobody: a spectator's id, or the owner of a row that has none.
type PlayerID uint32

// RowID names a row within its table. Zero is no row.
type RowID uint32

// Header is what a snapshot says besides the world.
type Header struct {
	// Keyframe says that the snapshot came whole, and not as a change to the one before.
	Keyframe bool
	Tick     Tick
	// Since is the last tick at which the previous snapshot's values still held.
	// It is later than that snapshot only if some were skipped. In a keyframe it is Tick.
	Since Tick
	// Interval is the number of ticks between snapshots from now on.
	Interval int
	// Resting says that nothing changed, and that no snapshot need follow until something does.
	Resting bool
	// Input is the number of the viewer's last input that the room applied.
	Input uint32
	// Lead is how many ticks early the viewer's inputs arrive; below zero they are late.
	Lead float64
}

// Row is what a row has besides its fields.
type Row struct {
	ID RowID
	// Owner is zero for a row that is no player's.
	Owner PlayerID
	// Cuts counts teleports and respawns, and wraps. Nothing is interpolated or
	// rewound between two snapshots in which it differs.
	Cuts uint8
	// Trail is empty unless the table has one.
	Trail Trail
}

// Trail is a path that grows at its end and is trimmed at its start. A point
// never changes once it has a number, unless the row's Cuts changes too.
type Trail struct {
	// First is the number of Points[0]: how many points were ever trimmed.
	First uint32
	// Points run from oldest to newest. The oldest are missing until they have
	// streamed in, and for good past the trail's cap.
	Points []Point
}

// Point is a vertex of a trail.
type Point struct{ X, Y float32 }
