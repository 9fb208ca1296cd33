package shooter

import (
	"cmp"

	"github.com/roomtide/roomtide/roomd/game"
)

// team is a team's total in this round, which keeps the kills of those who have left.
type team struct {
	Number int `net:"min=1,max=4"`
	Kills  int `net:"min=0,max=99999"`
}

// result is a fighter's line in the last round that ended. It has no owner, so it outlasts its player.
type result struct {
	score
	Player game.Player `net:"send"`
	// Place counts from 1. Fighters with equal kills and deaths share one.
	Place int `net:"min=1,max=64"`
}

// verdict is how the teams stood when the last round ended.
type verdict struct {
	// WinningTeam is zero after a draw, and in a room without teams.
	WinningTeam          int `net:"min=0,max=4"`
	MostKills, NextKills int `net:"min=0,max=99999"`
}

// countTeams starts each team's total from its fighters' kills.
func (w *world) countTeams(r *game.Room) {
	w.Teams.Clear()
	for number := range r.Teams() {
		w.Teams.Add(game.Nobody, team{Number: number + 1})
	}
	for id, b := range w.Bodies.All() {
		w.creditTeam(b.Team, w.scoreOf(id).Kills)
	}
}

func (w *world) creditTeam(number, kills int) {
	for _, t := range w.Teams.All() {
		if t.Number == number {
			t.Kills += kills
		}
	}
}

// fixResults replaces the last round's results with those of the round that has just ended.
func (w *world) fixResults() {
	w.Results.Clear()
	for id, s := range w.Scores.All() {
		line := result{score: *s, Player: w.Scores.Owner(id), Place: 1}
		for _, other := range w.Scores.All() {
			if cmp.Or(other.Kills-s.Kills, s.Deaths-other.Deaths) > 0 {
				line.Place++
			}
		}
		w.Results.Add(game.Nobody, line)
	}

	w.verdict = verdict{}
	for _, t := range w.Teams.All() {
		w.NextKills = max(w.NextKills, min(t.Kills, w.MostKills))
		if t.Kills > w.MostKills {
			w.WinningTeam, w.MostKills = t.Number, t.Kills
		}
	}
	if w.MostKills == w.NextKills {
		w.WinningTeam = 0
	}
}
