package game_test

import "github.com/roomtide/roomtide/roomd/game"

// A card game: hands are hidden, moves are commands, and nothing is sent or
// computed while the players think.
type (
	Card struct {
		Rank int `net:"min=1,max=13"`
	}
	Play   struct{ Card game.ID }
	Played struct {
		By   game.Player
		Rank int `net:"min=1,max=13"`
	}
	Cards struct {
		Top    int              `net:"min=0,max=13"`
		Hands  game.Table[Card] `net:"cap=20,private"`
		Play   game.Command[Play]
		Played game.Event[Played]
	}
)

func (w *Cards) Join(r *game.Room, p game.Player) {
	for range 5 {
		w.Hands.Add(p, Card{Rank: 1 + r.Rand().IntN(13)})
	}
}

func (w *Cards) Step(r *game.Room) {
	for p, play := range w.Play.All() {
		if w.Hands.Owner(play.Card) != p || w.Hands.Get(play.Card).Rank < w.Top {
			continue
		}
		w.Top = w.Hands.Get(play.Card).Rank
		w.Hands.Remove(play.Card)
		w.Played.Broadcast(Played{By: p, Rank: w.Top})
		if w.Hands.Of(p) == nil {
			r.End(map[string]string{"winner": r.Name(p)})
		}
	}
}

func Example() {
	cards := game.Define[Cards, struct{}](game.Config{Name: "cards", TickRate: 10, Seats: 4})
	_ = cards // a main would call cli.Main(cards)
}
