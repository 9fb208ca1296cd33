package libraries

import (
	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/roomtide/roomtide/roomd/game"
)

const side = 32

// Walker finds its own way through the maze.
type Walker struct {
	Cell  int   `net:"min=0,max=1023"`
	Goal  int   // saved, never sent
	Route []int `net:"cap=64,min=0,max=1023,owner"`
}

// Maze has walls that rules may change at any time.
type Maze struct {
	Walls   game.Grid[bool]    `net:"size=32x32"`
	Walkers game.Table[Walker] `net:"cap=16"`
}

// floor shows the library the maze as a graph, and keeps nothing of its own.
type floor struct{ walls *game.Grid[bool] }

// From lists a cell's open neighbours, always in the same order.
func (f floor) From(cell int64) graph.Nodes {
	var open []graph.Node
	for _, step := range [][2]int{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
		x, y := int(cell)%side+step[0], int(cell)/side+step[1]
		if x >= 0 && x < side && y >= 0 && y < side && !*f.walls.At(x, y) {
			open = append(open, simple.Node(y*side+x))
		}
	}
	return iterator.NewOrderedNodes(open)
}

func (floor) Edge(from, to int64) graph.Edge {
	return simple.Edge{F: simple.Node(from), T: simple.Node(to)}
}

func (w *Maze) route(from, to int) (cells []int) {
	found, _ := path.AStar(simple.Node(from), simple.Node(to), floor{&w.Walls}, nil)
	nodes, _ := found.To(int64(to))
	for _, node := range nodes[min(len(nodes), 1):min(len(nodes), 65)] {
		cells = append(cells, int(node.ID()))
	}
	return cells
}

// Step moves each walker by a cell, and searches for at most two of them.
func (w *Maze) Step(*game.Room) {
	searches := 0
	for _, walker := range w.Walkers.All() {
		if len(walker.Route) > 0 && !w.Walls.Cells()[walker.Route[0]] {
			walker.Cell, walker.Route = walker.Route[0], walker.Route[1:]
		} else if walker.Cell != walker.Goal && searches < 2 {
			searches++
			if walker.Route = w.route(walker.Cell, walker.Goal); len(walker.Route) == 0 {
				walker.Goal = walker.Cell
			}
		}
	}
}
