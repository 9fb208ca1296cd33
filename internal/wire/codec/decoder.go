package codec

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// ErrNeedKeyframe is what a Decoder says to a delta before its first keyframe,
// and after an error until the next one.
var ErrNeedKeyframe = errors.New("a delta came while waiting for a keyframe")

var errRowTwice = errors.New("a row enters that is already in view")

// Decoder follows one stream of snapshots. It is not safe for concurrent use.
type Decoder struct {
	schema  *Schema
	synced  bool
	viewer  proto.PlayerID
	header  proto.Header
	frame   *Frame
	motions []motion // of the values
	tables  []replica
	meter   *meter
}

// replica is a decoder's memory of one table.
type replica struct {
	table *Table
	// held is what is in view, and entering is scratch.
	held, entering rowStates
}

// rowStates is rows with what it takes to decode their next update.
type rowStates struct {
	*Rows
	motions []motion
	missing []int // points of each row's trail that are still to come
}

// NewDecoder returns a decoder for a compiled schema.
func NewDecoder(s *Schema) *Decoder {
	d := &Decoder{schema: s, frame: s.NewFrame(), tables: make([]replica, len(s.Tables))}
	d.motions = make([]motion, len(d.frame.Values))
	for i := range d.tables {
		t := &s.Tables[i]
		d.tables[i] = replica{t, rowStates{Rows: &d.frame.Tables[i]}, rowStates{Rows: &Rows{zero: t.zero}}}
	}
	for i := range s.Tilemaps {
		d.frame.Tilemaps[i] = s.Tilemaps[i].newTiles()
	}
	return d
}

// Frame returns what the viewer sees, which Decode changes in place. After an
// error it is unspecified until the next keyframe. Other players' owner-only
// fields are zero, and a trail lacks its oldest points until they have streamed in.
// Tiles are as they were last sent, even before the last keyframe.
func (d *Decoder) Frame() *Frame { return d.frame }

// Decode applies a keyframe or a delta, given as a whole message.
func (d *Decoder) Decode(message []byte) (proto.Header, error) {
	in := reader{bytes: message, meter: d.meter}
	switch {
	case len(message) == 0:
		in.fail(errTruncated)
	case message[0] == wire.DownKeyframe:
		d.readKeyframe(&in)
	case message[0] < wire.DownDelta:
		in.fail(errType)
	case !d.synced:
		return proto.Header{}, ErrNeedKeyframe
	default:
		d.readDelta(&in)
	}
	if in.flag() {
		for i := range d.tables {
			d.tables[i].readEntries(&in, d.viewer)
		}
	}
	for in.flag() {
		d.readFill(&in)
	}
	for len(d.frame.Tilemaps) > 0 && in.flag() {
		i := in.upTo(len(d.frame.Tilemaps) - 1)
		m := &d.schema.Tilemaps[i]
		in.turn(&m.Cell)
		m.readChunk(&in, d.frame.Tilemaps[i])
		in.turn(nil)
	}
	if d.synced = in.finish() == nil; !d.synced {
		return proto.Header{}, fmt.Errorf("decode snapshot: %w", in.err)
	}
	d.frame.Tick = d.header.Tick
	return d.header, nil
}

func (d *Decoder) readKeyframe(in *reader) {
	d.viewer = readKeyframeHeader(&d.header, in)
	d.schema.Values.public.readEntry(in, d.frame.Values, d.motions)
	for i, cells := range d.frame.Grids {
		in.turn(&d.schema.Grids[i].Cell)
		d.schema.Grids[i].readEntry(in, cells)
		in.turn(nil)
	}
	for i := range d.tables {
		d.tables[i].held.resize(0)
	}
}

func (d *Decoder) readDelta(in *reader) {
	readDeltaHeader(&d.header, in)
	d.schema.Values.public.readUpdate(in, d.frame.Values, d.motions)
	for i, cells := range d.frame.Grids {
		in.turn(&d.schema.Grids[i].Cell)
		d.schema.Grids[i].readUpdate(in, cells)
		in.turn(nil)
	}
	for i := range d.tables {
		d.tables[i].readUpdates(in, d.viewer)
	}
}

func (d *Decoder) readFill(in *reader) {
	table, index := int64(in.count()), int64(in.count())
	if table >= int64(len(d.tables)) || d.tables[table].table.trail == nil || index >= int64(d.tables[table].held.Len()) {
		in.fail(errRange)
		return
	}
	r := &d.tables[table]
	in.turn(r.table.trail)
	r.table.trail.readTrailFill(in, &r.held.rows[index].Trail, &r.held.missing[index])
	in.turn(nil)
}

func (r *replica) readUpdates(in *reader, viewer proto.PlayerID) {
	next := 0
	if in.flag() {
		r.readLeaving(in)
		listed := r.held.Len()
		if r.table.Still {
			listed = in.upTo(listed)
		}
		for ; listed > 0; listed-- {
			i := next
			if r.table.Still {
				i += in.upTo(r.held.Len() - next - listed)
			}
			r.coast(in, next, i)
			r.readUpdate(in, i, viewer)
			next = i + 1
		}
	}
	r.coast(in, next, r.held.Len())
}

func (r *replica) readLeaving(in *reader) {
	rows, kept, next := r.held.Len(), 0, 0
	for leaving := in.upTo(rows); leaving > 0; leaving-- {
		for range in.upTo(rows - next - leaving) {
			r.held.set(kept, &r.held, next)
			kept, next = kept+1, next+1
		}
		next++
	}
	if kept < next {
		for ; next < rows; kept, next = kept+1, next+1 {
			r.held.set(kept, &r.held, next)
		}
		r.held.resize(kept)
	}
}

// coast moves the rows from index i up to end as predicted.
func (r *replica) coast(in *reader, i, end int) {
	if len(r.table.public.moving)+len(r.table.owner.moving) == 0 {
		return
	}
	for ; i < end; i++ {
		record, motions := r.held.state(i)
		r.table.public.readCoast(in, record, motions)
		r.table.owner.readCoast(in, record, motions) // at rest unless the viewer owns it
	}
}

func (r *replica) readUpdate(in *reader, i int, viewer proto.PlayerID) {
	t, row := r.table, &r.held.rows[i]
	record, motions := r.held.state(i)
	t.public.readUpdate(in, record, motions)
	if t.trail != nil {
		in.turn(t.trail)
		t.trail.readTrailUpdate(in, &row.Trail, &r.held.missing[i])
		in.turn(nil)
	}
	if viewer != 0 && row.Owner == viewer && len(t.owner.fields) > 0 {
		t.owner.readUpdate(in, record, motions)
	}
}

func (r *replica) readEntries(in *reader, viewer proto.PlayerID) {
	r.entering.resize(0)
	id := uint64(0)
	for n := in.upTo(r.table.Cap - r.held.Len()); n > 0 && in.err == nil; n-- {
		if id += uint64(in.golomb(idGapOrder)) + 1; id > math.MaxUint32 {
			in.fail(errRange)
		}
		r.readEntry(in, proto.RowID(id), viewer)
	}
	old := r.held.Len()
	r.held.resize(old + r.entering.Len())
	for i, row := range slices.Backward(r.entering.rows) {
		for ; old > 0 && r.held.rows[old-1].ID >= row.ID; old-- {
			if r.held.rows[old-1].ID == row.ID {
				in.fail(errRowTwice)
			}
			r.held.set(old+i, &r.held, old-1)
		}
		r.held.set(old+i, &r.entering, i)
	}
}

func (r *replica) readEntry(in *reader, id proto.RowID, viewer proto.PlayerID) {
	t, i := r.table, r.entering.Len()
	r.entering.resize(i + 1)
	record, motions := r.entering.state(i)
	copy(record, t.zero)
	resetMotions(motions)
	row, missing := proto.Row{ID: id}, 0
	if in.flag() {
		row.Owner, row.Cuts = proto.PlayerID(in.golomb(idOrder)), uint8(in.upTo(math.MaxUint8))
	}
	t.public.readEntry(in, record, motions)
	if t.trail != nil {
		in.turn(t.trail)
		row.Trail, missing = t.trail.readTrailEntry(in)
		in.turn(nil)
	}
	if viewer != 0 && row.Owner == viewer {
		t.owner.readEntry(in, record, motions)
	}
	r.entering.rows[i], r.entering.missing[i] = row, missing
}

func (s *rowStates) state(i int) (Record, []motion) {
	n := len(s.zero)
	return s.Record(i), s.motions[i*n : (i+1)*n]
}

// resize leaves any new rows to be set.
func (s *rowStates) resize(rows int) {
	words := rows * len(s.zero)
	s.rows, s.missing = resized(s.rows, rows), resized(s.missing, rows)
	s.words, s.motions = resized(s.words, words), resized(s.motions, words)
}

func resized[S ~[]E, E any](s S, n int) S { return slices.Grow(s, max(n-len(s), 0))[:n] }

// set copies row j of src to index i.
func (s *rowStates) set(i int, src *rowStates, j int) {
	s.rows[i], s.missing[i] = src.rows[j], src.missing[j]
	record, motions := src.state(j)
	copy(s.words[i*len(record):], record)
	copy(s.motions[i*len(record):], motions)
}
