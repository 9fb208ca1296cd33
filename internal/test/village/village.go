// Command village hosts the games of docs/life.md, docs/lasting.md and docs/backend.md.
package main

import (
	"embed"
	"encoding/json"
	"errors"
	"time"

	"github.com/roomtide/roomtide/cmd/cli"
	"github.com/roomtide/roomtide/roomd/game"
)

func main() { cli.Main(village, duel) }

//go:embed web
var web embed.FS

var village = game.Define[World, struct{}](game.Config{
	Name: "village", Title: "Village", TickRate: 10, Seats: 8, Web: web,
	Keep:      30 * 24 * time.Hour,
	JoinByKey: true,
	Calls:     []game.AnyCall{loadProfile, postScore},
})

// World is a village.
type World struct {
	Villagers game.Table[Villager] `net:"cap=8"`
	Fields    int                  `net:"min=0,max=1000"`
	Grain     int                  `net:"min=0,max=1000000000"`
	Plough    game.Command[struct{}]
	Grant     game.Message[Gift]

	Harvests int
	Password string
	Gems     map[string]int // by subject, so that they outlast a seat
}

// Villager is a player who is there just now.
type Villager struct {
	Name  string `net:"len=64"`
	Level int    `net:"min=0,max=99"`
	Gems  int    `net:"min=0,max=1000000,owner"`
}

// Init takes the password from the backend, if that made the room.
func (w *World) Init(r *game.Room) {
	var payload struct{ Password string }
	_ = json.Unmarshal(r.Payload(game.Nobody), &payload) // a client's room has none
	w.Password, w.Gems = payload.Password, map[string]int{}
	w.publish(r)
}

func (w *World) publish(r *game.Room) {
	r.SetListing(map[string]any{"name": r.Key(), "fields": w.Fields, "password": w.Password != ""})
}

// Admit asks for the password.
func (w *World) Admit(r *game.Room, p game.Player) error {
	var data struct{ Password string }
	_ = json.Unmarshal(r.JoinData(p), &data) // it is whatever the player sent
	if w.Password != "" && data.Password != w.Password {
		return errors.New("this village has a password, and that is not it")
	}
	return nil
}

// Join gives a player a row, with what the village and the backend know of it.
func (w *World) Join(r *game.Room, p game.Player) {
	w.Villagers.Add(p, Villager{Name: r.Name(p), Gems: w.Gems[r.Subject(p)]})
	if subject := r.Subject(p); subject != "" { // a guest has none
		loadProfile.Start(r, p, subject)
	}
}

// Wake only reports: Step harvests by the room's age, which has grown in the sleep.
func (w *World) Wake(r *game.Room, s game.Sleep) {
	r.Log().Info("the village wakes", "slept", s.Duration)
}

// Step ploughs, harvests once an hour, and hears from the backend.
func (w *World) Step(r *game.Room) {
	hours := int(r.Age() / time.Hour)
	w.Grain += w.Fields * (hours - w.Harvests)
	w.Harvests = hours

	for range w.Plough.All() {
		w.Fields = min(w.Fields+1, 1000)
		w.publish(r)
	}
	w.hearBackend(r)
}
