package main

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

// corners starts the first program. It has what the generator does not write, or too seldom.
func (r *row) corners(in input) {
	for _, x := range edges {
		r.exact(x, in.X)
		r.exact(in.Y, x)
	}
	same := pair{in.N, 0}
	same.blend(same)
	r.putPair(same)
	r.names(in.N)
	r.shapes(in)
	r.stacks(in.N)
	r.unnamed(in.X)
	r.control(int(in.N & 7))
	t, hit := geom.Capsule{B: geom.Vec{Z: 2}, Radius: 1}.Cast(geom.Between(geom.Vec{X: 4}, geom.Vec{Z: float64(in.N & 1)}))
	if hit {
		r.put(math.Round(t * 1e6))
	}
}

var edges = []float64{
	0, math.Copysign(0, -1), 0.5, -0.5, 1.5, -2.5, 0.49999999999999994, 1, -1, 3, -700.25, 1<<52 + 1, 5e-324, -1e-310,
	math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(),
}

// exact calls each function that must give the same bits.
func (r *row) exact(x, y float64) {
	whole, fraction := math.Modf(x)
	mantissa, exponent := math.Frexp(x)
	r.put(whole, fraction, mantissa, float64(exponent), math.Ldexp(y, exponent), math.Copysign(y, tame(x)))
	r.put(math.Round(x), math.RoundToEven(x), math.Trunc(x), math.Ceil(x), math.Floor(x), math.Sqrt(x), math.Abs(x))
	r.put(math.Mod(x, y), math.Remainder(x, y), math.Max(x, y), math.Min(x, y), max(x, y), min(x, y))
	r.put(geom.Sin(x), geom.Cos(x), geom.Exp(x), geom.Atan2(x, y), geom.Pow(x, y), geom.Hypot(x, y))
}

type counter int16

func (c *counter) bump()       { *c += 1000 }
func (c counter) twice() int16 { return int16(c) * 2 }

type chain struct {
	*pair
	next *chain
}

type holder[T any] struct{ items [2]T }

var (
	class   = map[string]pair{"a": {1, 2}}
	tenths  = [...]float32{0.1, 0.2}
	enabled = true
	levers  = [2]*Switch{lever, lever}
	lever   = &Switch{True: true}
)

// Switch and its fields are JavaScript's words once they start with a small letter.
type Switch struct{ True, False bool }

// names uses JavaScript's own words, and hides names within blocks.
func (r *row) names(this int32) {
	const null = 1 << 3
	Math, function, tame := this+null, "a", 0.5
	{
		Math := Math + 1
		r.put(float64(Math), tame)
	}
	if function+"b" == "ab" && enabled == (*levers[1] == Switch{True: true}) && levers[0].False != true {
		r.put(float64(Math), class[function].B, class["b"].B, float64(len(class)), float64(tenths[this&1]), 'a')
	}
}

func (r *row) shapes(in input) {
	type point struct{ X, Y float64 }
	var grid [2][2]point
	line := grid[0]
	line[1].X, grid[0][1].Y = in.X, in.Y
	grid[1] = line
	at := &grid[1][1]
	grid[1] = grid[0]
	if v := game.Vec(*at); grid[0] == grid[1] {
		r.put(v.X, v.Y, line[1].X)
	}

	var c, d = counter(in.N), new(counter(5))
	c.bump()
	d.bump()
	n := &c
	*n++
	r.put(float64(c.twice()), float64(d.twice()))

	var first *chain
	for i := range int32(3) {
		first = &chain{&pair{A: i}, first}
	}
	for link := first; link != nil; link = link.next {
		link.blend(link.doubled())
		r.putPair(*link.pair)
	}

	both := holder[pair]{}
	other := struct{ holder[pair] }{both}
	other.items[1].A = 4
	var none []pair
	none = append(none, other.items[:]...)
	none[1].A++
	r.put(float64(both.items[1].A), float64(other.items[1].A), float64(none[1].A), float64(sum()), float64(sum(divide(int(in.N), 7))))
}

type stack []int32

func (s *stack) push(n int32) { *s = append(*s, n) }

func (s *stack) pop() (n int32) {
	n, *s = (*s)[len(*s)-1], (*s)[:len(*s)-1]
	return n
}

// stacks has methods replace a slice that is a variable, a field and an element.
func (r *row) stacks(n int32) {
	var local stack
	var held struct {
		one  stack
		many [2]stack
	}
	local.push(n)
	local.push(local.pop() + 1)
	held.one.push(local[0])
	held.many[n&1].push(held.one.pop())
	r.put(float64(len(local)), float64(len(held.one)), float64(held.many[n&1][0]))
}

type span struct{ low, high float64 }

var spans = []struct{ low, high float64 }{{1, 4}}

// unnamed reads fields only through another type than the one that they were set in.
func (r *row) unnamed(x float64) {
	var given, zero span = spans[0], struct{ low, high float64 }{low: x}
	r.put(given.high, zero.high)
}

func divide(a, b int) int { return a / b }

func sum(all ...int) (total int) {
	if len(all) > 0 {
		total = all[0] + sum(all[1:]...)
	}
	return
}

func (r *row) control(n int) {
	switch {
	}
search:
	for {
		switch n++; n % 4 {
		default:
			r.put(1)
			fallthrough
		case 1:
			continue search
		case 2:
			for range 2 {
				if n > 4 {
					break search
				}
			}
		}
	}
	for n > 0 {
		n -= 4
	}
	if r.put(float64(n)); n == 1 {
		panic("one")
	}
}
