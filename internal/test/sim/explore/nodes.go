package explore

import (
	"fmt"
	"time"

	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
)

// killAfter is how long a node may drain before it is killed, as in Kubernetes.
const killAfter = 30 * time.Second

// nodes keeps the fleet at its size, as an orchestrator does. Each position, such as
// roomd-2, is held by one node after another.
type nodes struct {
	fleet     *sim.Fleet
	agenda    *agenda
	positions map[string]*sim.Node
	// leaving are the nodes whose successor is already arranged.
	leaving map[*sim.Node]bool
}

func newNodes(fleet *sim.Fleet, agenda *agenda) *nodes {
	n := &nodes{fleet: fleet, agenda: agenda, positions: map[string]*sim.Node{}, leaving: map[*sim.Node]bool{}}
	for _, kind := range []cluster.Kind{cluster.Gateway, cluster.Worker, cluster.Matchmaker} {
		for i, node := range fleet.Running(kind) {
			n.positions[fmt.Sprint(kind, "-", i+1)] = node
		}
	}
	return n
}

// retire returns the node on a host and its position, unless it has none or is leaving already.
func (n *nodes) retire(host *simnet.Host) (*sim.Node, string) {
	for position, node := range n.positions {
		if node.Host == host && !n.leaving[node] {
			n.leaving[node] = true
			return node, position
		}
	}
	return nil, ""
}

func (n *nodes) kill(host *simnet.Host) (relaunch func()) {
	old, position := n.retire(host)
	if old == nil {
		n.killDraining(host)
		return nil
	}
	old.Kill()
	return func() { n.relaunch(old, position) }
}

func (n *nodes) killDraining(host *simnet.Host) {
	for node := range n.leaving {
		if node.Host == host {
			node.Kill()
		}
	}
}

// restart drains a node, and starts its successor some time after it has gone.
func (n *nodes) restart(host *simnet.Host, pause time.Duration) {
	if old, position := n.retire(host); old != nil {
		n.drain(old, func() { n.agenda.after(pause, func() { n.relaunch(old, position) }) })
	}
}

// replace starts a worker of some release, and then drains the old one. It returns the new host.
func (n *nodes) replace(host *simnet.Host, release sim.Release) *simnet.Host {
	old, position := n.retire(host)
	if old == nil {
		return nil
	}
	n.fleet.Release = release
	n.positions[position] = n.fleet.Launch(old.Kind)
	n.agenda.after(20*time.Millisecond, func() { n.drain(old, func() {}) })
	return n.positions[position].Host
}

func (n *nodes) relaunch(old *sim.Node, position string) {
	n.fleet.Release = releases["deploy"]
	if old.Kind == cluster.Gateway {
		n.positions[position] = n.fleet.Relaunch(old) // its address is all that clients know
	} else {
		n.positions[position] = n.fleet.Launch(old.Kind)
	}
}

func (n *nodes) drain(old *sim.Node, gone func()) {
	const look = 100 * time.Millisecond
	old.Terminate()
	var wait func(left time.Duration)
	wait = func(left time.Duration) {
		if old.Host.Dead() || left <= 0 {
			old.Kill()
			gone()
		} else {
			n.agenda.after(look, func() { wait(left - look) })
		}
	}
	wait(killAfter)
}
