package sea

import "github.com/roomtide/roomtide/roomd/game"

// result is a mote's line in the last round that ended. It has no owner, so it outlasts its player.
type result struct {
	Mote   game.ID     `net:"send"`
	Player game.Player `net:"send"`
	Name   string      `net:"len=24"`
	Color  int         `net:"min=0,max=255"`
	Score  int         `net:"min=0,max=9999"`
	// Place counts from 1. Equal scores share one.
	Place int `net:"min=1,max=255"`
}

// fixResults replaces the last round's results with those of the round that has just ended.
func (w *race) fixResults() {
	w.Results.Clear()
	for id, m := range w.motes.All() {
		line := result{Mote: id, Player: w.motes.Owner(id), Name: m.Name, Color: m.Color, Score: m.Score, Place: 1}
		for _, other := range w.motes.All() {
			if other.Score > m.Score {
				line.Place++
			}
		}
		w.Results.Add(game.Nobody, line)
	}
}
