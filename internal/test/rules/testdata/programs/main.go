// This is the fixed part of the module that random programs are written into. It prints a
// line for each program and input: the bits of each number that the program put out, and how it ended.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"

	"github.com/roomtide/roomtide/roomd/game"
)

type world struct {
	Rows game.Table[row] `net:"cap=1"`
}

type row struct {
	Out []float64 `net:"predict"`
}

type input struct {
	Program int
	X, Y    float64
	N       int32
}

type pair struct {
	A int32
	B float64
}

type box struct {
	pair
	P pair
	L [3]int16
	F float32
}

func (r *row) put(values ...float64) { r.Out = append(r.Out, values...) }
func (r *row) putPair(p pair)        { r.put(float64(p.A), p.B) }

func (r *row) putBox(b *box) {
	r.putPair(b.pair)
	r.putPair(b.P)
	r.put(float64(b.L[0]), float64(b.L[1]), float64(b.L[2]), float64(b.F))
}

// tame makes a float fit every signed integer.
func tame(x float64) float64 {
	if x != x {
		return 0
	}
	return min(max(x, -100), 100)
}

func (p pair) doubled() pair {
	p.A, p.B = p.A*2, p.B+p.B
	return p
}

// blend reads its argument after it has changed its receiver, which may be the same struct.
func (p *pair) blend(other pair) {
	p.A += 3
	p.B = float64(other.A)
}

func split(b box) (first, second pair) {
	first, second = b.pair, b.P
	second.A++
	return
}

func main() {
	var job struct {
		Programs int
		Inputs   [][3]any
	}
	if err := json.NewDecoder(os.Stdin).Decode(&job); err != nil {
		panic(err)
	}
	fromBits := func(text any) float64 {
		bits, _ := strconv.ParseUint(text.(string), 16, 64)
		return math.Float64frombits(bits)
	}
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for program := range job.Programs {
		for _, in := range job.Inputs {
			r, end := new(row), "panic"
			func() {
				defer func() { _ = recover() }()
				r.Predict(input{program, fromBits(in[0]), fromBits(in[1]), int32(in[2].(float64))}, game.Step{})
				end = "done"
			}()
			for _, x := range r.Out {
				if x != x {
					fmt.Fprint(out, "nan ")
				} else {
					fmt.Fprintf(out, "%x ", math.Float64bits(x))
				}
			}
			fmt.Fprintln(out, end)
		}
	}
}
