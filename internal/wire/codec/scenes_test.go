package codec_test

import (
	"math"
	"math/rand/v2"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// Scenes are the loads that the wire is sized for: a snake arena and a sea of currents.

// steer returns a path of evenly spaced points. Every few points it picks a new
// turn per point, of up to sharpest radians, as a player does.
func steer(random *rand.Rand, from proto.Point, n int, spacing, sharpest, bound float64) []proto.Point {
	points := make([]proto.Point, n)
	x, y, heading, turn := float64(from.X), float64(from.Y), 0.0, 0.0
	for i := range points {
		if random.IntN(8) == 0 {
			turn = sharpest * (2*random.Float64() - 1)
		}
		if math.Hypot(x, y) > bound && x*math.Cos(heading)+y*math.Sin(heading) > 0 {
			turn = sharpest
		}
		heading += turn
		x, y = x+spacing*math.Cos(heading), y+spacing*math.Sin(heading)
		points[i] = proto.Point{X: float32(x), Y: float32(y)}
	}
	return points
}

const pellets, serpents = 0, 1

func arenaSchema(t fataler, trailStep float64) *codec.Schema {
	x, y := linear("x", -8000, 8000, 0.125), linear("y", -8000, 8000, 0.125)
	return compiled(t, &codec.Schema{Tables: []codec.Table{
		pellets: {Layout: layout("pellets", x, y, integer("mass", 1, 255)), Cap: 100_000, Still: true, Position: []string{"x", "y"}},
		serpents: {Cap: 64, Position: []string{"x", "y"}, Layout: layout("serpents", x, y,
			codec.Field{Name: "body", Kind: codec.KindTrail, Min: -8000, Max: 8000, Step: trailStep, Cap: 8192})},
	}})
}

// addAt adds a row to one of the arena's tables.
func addAt(s *codec.Schema, f *codec.Frame, table int, row proto.Row, at proto.Point) {
	record := f.Tables[table].Add(row)
	s.Tables[table].Fields[0].SetFloat(record, float64(at.X))
	s.Tables[table].Fields[1].SetFloat(record, float64(at.Y))
}

// arena has fifty serpents, five of them huge, and as many viewers, who each see
// 300 pellets and ten serpents. Every tick some pellets drift, and each view slides.
type arena struct {
	schema  *codec.Schema
	encoder *codec.Encoder
	frame   *codec.Frame
	views   []*codec.View
	paths   [][]proto.Point
	message []byte
}

const arenaTicks = 400 // after which every serpent respawns

func newArena(t fataler, pelletCount int) *arena {
	s, random := arenaSchema(t, 1), rand.New(rand.NewPCG(1, 1))
	a := &arena{schema: s, encoder: codec.NewEncoder(s), frame: s.NewFrame()}
	for i := range pelletCount {
		addAt(s, a.frame, pellets, proto.Row{ID: proto.RowID(i + 1)}, proto.Point{X: 4000 * random.Float32(), Y: 4000 * random.Float32()})
	}
	for i := range 50 {
		length := 100
		if i%10 == 0 {
			length = 8000
		}
		a.paths = append(a.paths, steer(random, proto.Point{}, length+arenaTicks, 8, 0.3, 4000))
		a.views = append(a.views, a.encoder.NewView(proto.PlayerID(i+1)))
		a.views[i].Budget = 1200
	}
	return a
}

func (a *arena) tick(t fataler) {
	tick, food, x := int(a.frame.Tick), &a.frame.Tables[pellets], &a.schema.Tables[pellets].Fields[0]
	for i := tick % 50; i < food.Len(); i += 50 {
		x.SetFloat(food.Record(i), x.Float(food.Record(i))+0.125)
	}
	a.frame.Tables[serpents].Reset()
	for i, path := range a.paths {
		body := path[tick%arenaTicks:][:len(path)-arenaTicks]
		row := proto.Row{ID: proto.RowID(i + 1), Owner: proto.PlayerID(i + 1), Trail: proto.Trail{First: uint32(tick % arenaTicks), Points: body}}
		addAt(a.schema, a.frame, serpents, row, body[len(body)-1])
	}
	a.frame.Tick++
	if err := a.encoder.Advance(a.frame, 1); err != nil {
		t.Fatalf("%v", err)
	}
	for i, v := range a.views {
		for j := range 300 {
			v.Show(pellets, (100*i+2*(tick%arenaTicks)+j)%food.Len())
		}
		for j := range 10 {
			v.Show(serpents, (i+tick%arenaTicks/40+j)%50)
		}
		a.message, _ = v.Append(a.message[:0])
	}
}

// sea has 24 motes that stir a 32 x 32 field of currents, which starts saturated and dies away.
type sea struct {
	schema  *codec.Schema
	frame   *codec.Frame
	random  *rand.Rand
	current []float32
	motes   [24]mote
}

type mote struct{ x, y, vx, vy, heading float64 }

func newSea(t fataler) *sea {
	s := &sea{random: rand.New(rand.NewPCG(1, 1)), current: make([]float32, 32*32*2), schema: compiled(t, &codec.Schema{
		Tables: []codec.Table{{Cap: 24, Layout: layout("motes", linear("x", 0, 2048, 0.25), linear("y", 0, 2048, 0.25),
			codec.Field{Name: "velocity", Kind: codec.KindVector, Max: 250, Step: 0.078},
			codec.Field{Name: "thrust", Kind: codec.KindVector, Max: 1, Bits: 6, Coding: codec.CodingDelta})}},
		Grids: []codec.Grid{{Name: "current", Width: 16, Height: 16, Block: 2, Cell: codec.Field{Kind: codec.KindVector, Max: 160, Step: 1.25}}},
	})}
	s.frame = s.schema.NewFrame()
	for i := range 32 * 32 {
		sin, cos := math.Sincos(float64(i%32)/5 + float64(i/32)/3 + s.random.Float64())
		s.current[2*i], s.current[2*i+1] = float32(160*cos), float32(160*sin)
	}
	for i := range s.motes {
		s.motes[i].x, s.motes[i].y = 2048*s.random.Float64(), 2048*s.random.Float64()
	}
	return s
}

func (s *sea) step() {
	for i := range s.current {
		s.current[i] *= 0.99
	}
	for i := range s.motes {
		m := &s.motes[i]
		m.heading += s.random.NormFloat64() / 8
		sin, cos := math.Sincos(m.heading)
		cell := s.current[2*(int(m.y/64)*32+int(m.x/64)):]
		cell[0], cell[1] = cell[0]+float32(8*cos), cell[1]+float32(8*sin)
		m.vx, m.vy = m.vx+(float64(cell[0])-m.vx+12.5*cos)/20, m.vy+(float64(cell[1])-m.vy+12.5*sin)/20
		m.x, m.y = math.Mod(m.x+m.vx/20+2048, 2048), math.Mod(m.y+m.vy/20+2048, 2048)
	}
}

func (s *sea) quantize() {
	s.schema.Grids[0].Set(s.frame.Grids[0], s.current)
	s.frame.Tables[0].Reset()
	fields := s.schema.Tables[0].Fields
	for i, m := range &s.motes {
		record := s.frame.Tables[0].Add(proto.Row{ID: proto.RowID(i + 1), Owner: proto.PlayerID(i + 1)})
		sin, cos := math.Sincos(m.heading)
		fields[0].SetFloat(record, m.x)
		fields[1].SetFloat(record, m.y)
		fields[2].SetVector(record, [3]float64{m.vx, m.vy})
		fields[3].SetVector(record, [3]float64{cos, sin})
	}
}
