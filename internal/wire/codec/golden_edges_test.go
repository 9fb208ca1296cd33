package codec_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// The streams in edges.json are scripted, each for a rule that random play seldom
// needs. A decoder that lacks the rule must fail on its stream.
func TestGoldenEdges(t *testing.T) {
	var parts []string
	for _, edge := range []struct {
		name string
		play func(*testing.T) *script
	}{
		{"owner-only coasting", playOwnerOnlyCoasting},
		{"wrap of d", playStepWrap},
		{"wrap of trail lanes", playTrailLaneWrap},
		{"wrap of point numbers", playPointNumberWrap},
	} {
		s := edge.play(t)
		parts = append(parts, fmt.Sprintf("%q: {\"schema\": %s,\n\"snapshots\": %s}", edge.name, marshal(t, s.world.schema), lines(t, s.snapshots)))
	}
	checkGolden(t, "edges", "{"+strings.Join(parts, ",\n")+"}")
}

// script is a world that a test moves by hand, with what player 1 is sent of it.
type script struct {
	t         *testing.T
	world     *world
	encoder   *codec.Encoder
	player    *audience
	decoder   *codec.Decoder
	snapshots []goldenSnapshot
}

func newScript(t *testing.T, tables ...codec.Table) *script {
	s := compiled(t, &codec.Schema{Tables: tables})
	e := codec.NewEncoder(s)
	return &script{t: t, world: newWorld(s, 1), encoder: e, player: newAudience(e, 1, 1), decoder: codec.NewDecoder(s)}
}

// add appends a row to a table.
func (s *script) add(table int, owner proto.PlayerID) *thing {
	s.world.lastID++
	row := &thing{Row: proto.Row{ID: s.world.lastID, Owner: owner}, record: s.world.schema.Tables[table].NewRecord()}
	s.world.tables[table] = append(s.world.tables[table], row)
	return row
}

// send records the next tick's snapshot, once it has decoded to what the world holds.
func (s *script) send() {
	s.t.Helper()
	s.world.quantize()
	since := advance(s.t, s.encoder, s.world.frame, 1, 1)
	message, _ := s.player.send(s.t, s.world, since, 1)
	s.snapshots = append(s.snapshots, snapshotOf(s.t, s.world.schema, s.decoder, message))
}

// The player's fuel falls steadily in an ordinary table and a still one. It coasts with
// its whole table, by its block's own flag, and as a row that a still table passes over.
// The row's public block coasts beside it, and its trail stays as it is.
func playOwnerOnlyCoasting(t *testing.T) *script {
	fields := func() []codec.Field {
		return []codec.Field{
			{Name: "x", Kind: codec.KindInt, Max: 100, Coding: codec.CodingMoving},
			{Name: "fuel", Kind: codec.KindInt, Max: 1000, Coding: codec.CodingMoving, Owner: true},
			{Name: "body", Kind: codec.KindTrail, Max: 100, Step: 1, Cap: 4},
		}
	}
	s := newScript(t, codec.Table{Cap: 3, Layout: layout("ships", fields()...)}, codec.Table{Cap: 3, Still: true, Layout: layout("buoys", fields()...)})
	for table := range s.world.tables {
		for _, owner := range []proto.PlayerID{2, 1, 2} {
			s.add(table, owner).Trail.Points = []proto.Point{{X: 1, Y: 2}, {X: 3, Y: 4}}
		}
	}
	for _, tick := range []struct {
		x    [3]int64 // of each row: the player's is the second
		fuel int64
	}{
		{[3]int64{10, 20, 30}, 900},
		{[3]int64{10, 20, 30}, 860},
		{[3]int64{10, 20, 30}, 820}, // the tables coast, and only the fuel moves
		{[3]int64{10, 22, 30}, 780}, // the row is updated, and its owner-only block coasts
		{[3]int64{10, 24, 30}, 740}, // the tables coast, and both blocks move
		{[3]int64{15, 26, 30}, 700}, // the still table lists only the row before
		{[3]int64{20, 28, 35}, 660}, // and only the row after
		{[3]int64{25, 30, 40}, 613}, // this code depends on m, which coasting has lowered
	} {
		for table, rows := range s.world.tables {
			l := &s.world.schema.Tables[table]
			for i, row := range rows {
				l.Field("x").SetInt(row.record, tick.x[i])
				l.Field("fuel").SetInt(row.record, tick.fuel)
			}
		}
		s.send()
	}
	return s
}

// A step that is not wrapped still gives the right lane. It shows only when it should
// be 0 and is ±2^bits, because the lane's next update then starts with a flag.
func playStepWrap(t *testing.T) *script {
	s := newScript(t, codec.Table{Cap: 1, Layout: layout("wheels",
		codec.Field{Name: "spin", Kind: codec.KindAngle, Bits: 8},
		codec.Field{Name: "x", Kind: codec.KindInt, Max: 200, Coding: codec.CodingMoving})})
	row, l := s.add(0, 0), &s.world.schema.Tables[0]
	spin := 0.0
	for _, tick := range []struct{ turn, x float64 }{
		{0, 0},
		{100, 100},
		{200, 0}, // d is 100 + 100 and 100 + 56, which wrap to -56 and -100
		{0, 0},   // both stop, with d = 0 and not 256
		{3, 200}, // x jumps by more than half of 2^bits, so its d is -56
		{-100, 100},
		{-200, 200}, // the same downwards
		{0, 200},
		{-3, 199},
		{128, 71}, // half of 2^bits is -128
		{128, 199},
	} {
		spin += tick.turn
		l.Field("spin").SetFloat(row.record, spin*l.Field("spin").Step)
		l.Field("x").SetFloat(row.record, tick.x)
		s.send()
	}
	return s
}

// A trail leaves its field at one edge and comes back at the other, on each axis and in
// each direction. It is sent forwards in updates, and then backwards in a keyframe.
func playTrailLaneWrap(t *testing.T) *script {
	s := newScript(t, codec.Table{Cap: 1, Layout: layout("serpents", codec.Field{Name: "body", Kind: codec.KindTrail, Min: -125, Max: 125, Step: 1, Cap: 32})})
	row := s.add(0, 0)
	for _, added := range [][][2]float32{
		{{-120, 120}, {120, -120}},                           // a run's second point
		{{110, -120}, {118, -120}, {-123, -119}},             // the major axis
		{{-115, -121}, {-107, -124}, {-99, 124}, {-91, 121}}, // the minor axis
		{{-90, 124}, {-89, -124}, {-88, -116}},
		{{-124, -60}, {-125, -20}, {125, 20}, {124, 60}},
	} {
		for _, p := range added {
			row.Trail.Points = append(row.Trail.Points, proto.Point{X: p[0], Y: p[1]})
		}
		s.send()
	}
	s.player.view.Reset()
	s.send()
	return s
}

// The number of a trail's oldest held point passes 2³² upwards in an entry, downwards
// in a fill, and upwards again in a trim.
func playPointNumberWrap(t *testing.T) *script {
	s := newScript(t, codec.Table{Cap: 2, Layout: layout("serpents", codec.Field{Name: "body", Kind: codec.KindTrail, Max: 200, Step: 1, Cap: 160})})
	s.player.view.Budget = 1 // one piece of a fill in each snapshot
	long, short := s.add(0, 1), s.add(0, 1)
	long.Trail.First = math.MaxUint32 - 19
	for i := range 160 {
		long.Trail.Points = append(long.Trail.Points, proto.Point{X: float32(i), Y: float32(i / 16)})
	}
	short.Trail = proto.Trail{First: math.MaxUint32, Points: long.Trail.Points[:5]} // the greatest count
	trim := func(row *thing, n uint32) {
		row.Trail = proto.Trail{First: row.Trail.First + n, Points: row.Trail.Points[n:]}
	}
	s.send() // the long trail is held from point 12
	trim(long, 4)
	trim(short, 1)
	s.send() // and from 2³² - 16, while the short one starts at 0
	trim(long, 140)
	s.send()
	return s
}
