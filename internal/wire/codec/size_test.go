package codec_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// stream sends everything in a frame to one viewer.
type stream struct {
	t       testing.TB
	frame   *codec.Frame
	encoder *codec.Encoder
	view    *codec.View
	decoder *codec.Decoder
	header  proto.Header
}

func newStream(t testing.TB, s *codec.Schema, f *codec.Frame) *stream {
	e := codec.NewEncoder(s)
	return &stream{t: t, frame: f, encoder: e, view: e.NewView(1), decoder: codec.NewDecoder(s)}
}

// next sends the next tick, and returns its size.
func (s *stream) next() int {
	s.t.Helper()
	advance(s.t, s.encoder, s.frame, 1, 1)
	for i := range s.frame.Tables {
		s.view.ShowAll(i)
	}
	message, kind := s.view.Append(nil)
	if kind != codec.SnapshotSkipped {
		s.header = decode(s.t, s.decoder, message)
	}
	return len(message)
}

func (s *stream) got(table int) *codec.Rows { return &s.decoder.Frame().Tables[table] }

func TestStillPelletsCostOneBitASnapshotInAll(t *testing.T) {
	a := newArena(t, 5000)
	s := newStream(t, a.schema, a.frame)
	s.next()
	s.encoder.PartBytes(nil)
	total := 0
	for range 80 {
		s.view.Input++
		total += s.next()
	}
	parts := s.encoder.PartBytes(nil)
	if parts[pellets] != 10 || s.got(pellets).Len() != 5000 {
		t.Errorf("%d pellets took %d bytes in 80 snapshots, want 5000 and 10", s.got(pellets).Len(), parts[pellets])
	}
	if sum := parts[0] + parts[1] + parts[2]; sum < total-2 || sum > total+2 {
		t.Errorf("the parts are %v, of %d bytes", parts, total)
	}
}

func TestAnIdleRoomSendsOneDeltaAndSaysHowLongItRested(t *testing.T) {
	schema := arenaSchema(t, 1)
	s := newStream(t, schema, schema.NewFrame())
	sendAt := func(x float32) int {
		s.frame.Tables[serpents].Reset()
		addAt(schema, s.frame, serpents, proto.Row{ID: 1}, proto.Point{X: x})
		return s.next()
	}
	for _, x := range []float32{1, 2, 3} {
		if sendAt(x); s.header.Resting {
			t.Fatalf("tick %d is resting, though the row moves as predicted", s.frame.Tick)
		}
	}
	if sendAt(3) == 0 || !s.header.Resting {
		t.Fatalf("the stop came as %+v", s.header)
	}
	if sendAt(3)+sendAt(3) > 0 {
		t.Fatal("an idle room is still sending")
	}
	if sendAt(4); s.header.Tick != 7 || s.header.Since != 6 || s.header.Resting {
		t.Fatalf("the start came as %+v, want tick 7 since 6", s.header)
	}
	sendAt(4)
	if s.view.Wake(); sendAt(4) == 0 || sendAt(4) > 0 {
		t.Error("Wake did not force exactly one snapshot")
	}
	if s.view.Input++; sendAt(4) == 0 {
		t.Error("an applied input went unacknowledged")
	}
}

func TestAHugeBodyGoesOnceInFiveKilobytes(t *testing.T) {
	for _, step := range []float64{1, 0.5} {
		for _, sharpest := range []float64{0.1, 0.2, 0.3} {
			schema := arenaSchema(t, step)
			s, path := newStream(t, schema, schema.NewFrame()), steer(rand.New(rand.NewPCG(1, 1)), proto.Point{}, 8100, 8, sharpest, 4000)
			var sizes []int
			for i := range 100 {
				s.frame.Tables[serpents].Reset()
				s.frame.Tables[serpents].Add(proto.Row{ID: 1, Trail: proto.Trail{First: uint32(i), Points: path[i:][:8000]}})
				sizes = append(sizes, s.next())
			}
			t.Logf("step %v, turns of up to %v rad a vertex: %d bytes, then up to %d", step, sharpest, sizes[0], slices.Max(sizes[1:]))
			if sizes[0] > 5000 || slices.Max(sizes[1:]) > 6 || len(s.got(serpents).Row(0).Trail.Points) != 8000 {
				t.Errorf("step %v, turns of %v: the body took %v bytes", step, sharpest, sizes)
			}
		}
	}
}

func TestUnderABudgetOwnStateIsFirstAndTheRestStreamsInNearestFirst(t *testing.T) {
	schema, random := arenaSchema(t, 1), rand.New(rand.NewPCG(1, 1))
	s := newStream(t, schema, schema.NewFrame())
	s.view.Budget, s.view.Focus = 300, [3]float64{1000, 0}
	for i := range 1000 { // the last is nearest
		addAt(schema, s.frame, pellets, proto.Row{ID: proto.RowID(i + 1)}, proto.Point{X: float32(i)})
	}
	body := steer(random, proto.Point{}, 8000, 8, 0.3, 4000)
	for tick := 0; tick == 0 || len(s.got(serpents).Row(0).Trail.Points) < len(body); tick++ {
		far := float32(-5000 - tick)
		s.frame.Tables[serpents].Reset()
		addAt(schema, s.frame, serpents, proto.Row{ID: 1, Owner: 1, Trail: proto.Trail{Points: body}}, proto.Point{X: far})
		if size := s.next(); size > s.view.Budget || tick > 60 {
			t.Fatalf("snapshot %d has %d bytes", tick, size)
		}
		if own := s.got(serpents); own.Len() != 1 || schema.Tables[serpents].Fields[0].Float(own.Record(0)) != float64(far) {
			t.Fatalf("snapshot %d lacks the viewer's own position", tick)
		}
		if food := s.got(pellets); int(food.Row(0).ID) != 1001-food.Len() {
			t.Fatalf("snapshot %d has %d pellets, from %d on: not the nearest", tick, food.Len(), food.Row(0).ID)
		}
	}
	if s.got(pellets).Len() != 1000 {
		t.Errorf("%d pellets arrived", s.got(pellets).Len())
	}
}

func TestATeleportDoesNotWaitForTheBudget(t *testing.T) {
	schema := arenaSchema(t, 1)
	s := newStream(t, schema, schema.NewFrame())
	for cuts := range uint8(2) {
		s.frame.Tables[serpents].Reset()
		for id := range proto.RowID(5) {
			s.frame.Tables[serpents].Add(proto.Row{ID: id + 1, Cuts: cuts})
		}
		s.next()
		s.view.Budget = 1
	}
	if rows := s.got(serpents); rows.Len() != 5 || rows.Row(4).Cuts != 1 {
		t.Fatalf("%d of 5 rows are still in view", rows.Len())
	}
}

func TestASaturatedSeaAveragesUnder400Bytes(t *testing.T) {
	sea := newSea(t)
	s := newStream(t, sea.schema, sea.frame)
	sea.quantize()
	keyframe, total := s.next(), 0
	const ticks = 40 // while the currents are still strong
	for range ticks {
		sea.step()
		sea.quantize()
		total += s.next()
	}
	t.Logf("a keyframe of %d bytes, then %d a snapshot", keyframe, total/ticks)
	if keyframe > 4096 || total > 400*ticks {
		t.Error("want a keyframe of at most 4096 bytes, and 400 a snapshot")
	}
}

func TestAWarmEncodeAllocatesNothing(t *testing.T) {
	a := newArena(t, 500)
	a.views = a.views[:2]
	round := func() {
		for range arenaTicks {
			if a.tick(t); a.frame.Tick%20 == 0 {
				a.message = a.views[1].AppendKeyframe(a.message[:0])
			}
		}
	}
	round()
	if n := testing.AllocsPerRun(1, round); n > 0 {
		t.Errorf("%v allocations in %d ticks", n, arenaTicks)
	}
}

// BenchmarkArena encodes a tick for fifty viewers. Ten times the pellets should
// add only the cost of looking at each once.
func BenchmarkArena(b *testing.B) {
	for _, n := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(n, "_pellets"), func(b *testing.B) {
			a := newArena(b, n)
			for range arenaTicks {
				a.tick(b)
			}
			b.ReportAllocs()
			for b.Loop() {
				a.tick(b)
			}
		})
	}
}

// BenchmarkSea quantizes and encodes a snapshot for one viewer.
func BenchmarkSea(b *testing.B) {
	sea := newSea(b)
	e := codec.NewEncoder(sea.schema)
	view := e.NewView(1)
	var currents [40][]float32
	motes := make([][24]mote, len(currents))
	for i := range currents {
		sea.step()
		currents[i], motes[i] = slices.Clone(sea.current), sea.motes
	}
	var message []byte
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		sea.current, sea.motes = currents[i%len(currents)], motes[i%len(currents)]
		sea.quantize()
		sea.frame.Tick++
		if err := e.Advance(sea.frame, 1); err != nil {
			b.Fatal(err)
		}
		view.ShowAll(0)
		message, _ = view.Append(message[:0])
	}
}
