package serpent

import (
	"cmp"
	"slices"

	"github.com/roomtide/roomtide/roomd/game"
)

// rankEvery is the number of ticks between two updates of the leaderboard.
const rankEvery = tickRate / 2

// leader is one place on the leaderboard. The rows stay, in order of rank, and change hands.
type leader struct {
	Serpent game.ID `net:"send"`
	Name    string  `net:"len=24"`
	Skin    int     `net:"min=0,max=63"`
	Score   int     `net:"min=0,max=999999"`
	Bot     bool    `net:"send"`
}

// person is a player whom spectators can follow. Only they get these rows, which change hands as a leader's do.
type person struct {
	Player  game.Player `net:"send"`
	Serpent game.ID     `net:"send"`
	Name    string      `net:"len=24"`
	Skin    int         `net:"min=0,max=63"`
	Score   int         `net:"min=0,max=999999"`
	Rank    int         `net:"min=0,max=1023"`
}

type standing struct {
	id game.ID
	*serpent
}

// rank updates every rank, the leaderboard and the star.
func (w *world) rank() {
	w.ranking = w.ranking[:0]
	for id, s := range w.Serpents.All() {
		w.ranking = append(w.ranking, standing{id, s})
	}
	slices.SortFunc(w.ranking, func(a, b standing) int { return cmp.Or(b.Score-a.Score, cmp.Compare(a.id, b.id)) })
	for i, s := range w.ranking {
		s.Rank = i + 1
	}
	w.Count = len(w.ranking)

	for w.Leaders.Len() < min(w.Count, w.Leaders.Cap()) {
		w.Leaders.Add(game.Nobody, leader{})
	}
	rest := w.ranking
	for id, line := range w.Leaders.All() {
		if len(rest) == 0 {
			w.Leaders.Remove(id)
			continue
		}
		s := rest[0]
		*line, rest = leader{s.id, s.Name, s.Skin, s.Score, w.Serpents.Owner(s.id) == game.Nobody}, rest[1:]
	}
	w.listPeople()
	w.chooseStar()
}

// listPeople keeps a row for each player, in the order of their serpents' ids.
func (w *world) listPeople() {
	w.people = w.people[:0]
	for id, s := range w.Serpents.All() {
		if p := w.Serpents.Owner(id); p != game.Nobody {
			w.people = append(w.people, person{p, id, s.Name, s.Skin, s.Score, s.Rank})
		}
	}
	for w.People.Len() < len(w.people) {
		w.People.Add(game.Nobody, person{})
	}
	rest := w.people
	for id, row := range w.People.All() {
		if len(rest) == 0 {
			w.People.Remove(id)
		} else {
			*row, rest = rest[0], rest[1:]
		}
	}
}

// chooseStar gives the spectators' camera to the leader. It waits for a lead of a
// twentieth, or two rivals would toss it about, and it stays for a star's burst.
func (w *world) chooseStar() {
	if w.Count == 0 {
		w.Star = 0
		return
	}
	first, star := w.ranking[0], w.Serpents.Get(w.Star)
	if star == nil || star.State != burst && first.Score > star.Score+star.Score/20 {
		w.Star, star = first.id, first.serpent
	}
	const coarse = 32
	w.StarX, w.StarY = int(star.X/coarse)*coarse, int(star.Y/coarse)*coarse
}
