package testgame

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/roomtide/roomtide/roomd/game"
)

// Vault is a lasting game that keeps each number that it is given, by a player or by the backend.
// Its result, however it ends, is a VaultResult. NextVault is its next release.
var (
	Vault     = game.Define[vault, struct{}](vaultConfig)
	NextVault = game.Define[nextVault, struct{}](vaultConfig)
	// Letters is Vault with seats that are kept, and Kiosk is one that does not last.
	Letters = game.Define[vault, struct{}](game.Config{Name: "letters", TickRate: 10, Seats: 2, Keep: VaultKeep, KeepSeats: true, Grace: time.Second})
	Kiosk   = game.Define[vault, struct{}](game.Config{Name: "kiosk", TickRate: 10, Seats: 4})
)

// VaultKeep is how long a vault sleeps.
const VaultKeep = 20 * time.Minute

var vaultConfig = game.Config{Name: "vault", TickRate: 20, Seats: 8, Teams: 2, Keep: VaultKeep, JoinByKey: true, Grace: time.Second}

// VaultResult is all that a vault has held and heard.
type VaultResult struct {
	Key, Why string
	Held     []int
	// Joins has each join's data.
	Joins                  []string
	Leaves, Rings, Ballast int
	Slept                  time.Duration
}

type number struct {
	N int `net:"min=0,max=1000000000"`
}

type vault struct {
	Put game.Command[number]
	// Remind sets an alarm in so many milliseconds. Regroup and Expel are for the player with that id.
	Deposit, Remind, Regroup, Expel, Break game.Message[number]

	Count   int `net:"min=0,max=1000000"`
	Result  VaultResult
	Due     time.Duration
	Ballast []byte
}

type nextVault struct {
	Added int `net:"min=0,max=9"`
	vault
}

// Init takes a payload like {"ballast": BYTES}.
func (w *vault) Init(r *game.Room) {
	var payload struct{ Ballast int }
	_ = json.Unmarshal(r.Payload(game.Nobody), &payload) // there may be none
	for range payload.Ballast {
		w.Ballast = append(w.Ballast, byte(r.Rand().Uint32()))
	}
	w.list(r)
}

func (w *vault) list(r *game.Room) {
	w.Count = len(w.Result.Held)
	r.SetListing(map[string]any{"name": r.Key(), "count": w.Count, "due": w.Due != 0})
}

func (w *vault) Admit(r *game.Room, p game.Player) error {
	if string(r.JoinData(p)) == `"thief"` {
		return errors.New("no thieves")
	}
	return nil
}

func (w *vault) Join(r *game.Room, p game.Player) {
	w.Result.Joins = append(w.Result.Joins, string(r.JoinData(p)))
}

func (w *vault) Leave(*game.Room, game.Player) { w.Result.Leaves++ }

func (w *vault) Wake(r *game.Room, s game.Sleep) {
	w.Result.Slept += s.Duration
	r.Log().Info("the vault wakes", "slept", s.Duration.String())
}

func (w *vault) Step(r *game.Room) {
	count, due := w.Count, w.Due
	for _, put := range w.Put.All() {
		w.Result.Held = append(w.Result.Held, put.N)
	}
	for deposit := range w.Deposit.All() {
		w.Result.Held = append(w.Result.Held, deposit.N)
	}
	for remind := range w.Remind.All() {
		w.Due = r.Age() + time.Duration(remind.N)*time.Millisecond
		r.SetAlarm(w.Due)
	}
	for who := range w.Regroup.All() {
		r.SetTeam(game.Player(who.N), 3-r.Team(game.Player(who.N)))
	}
	for who := range w.Expel.All() {
		r.Kick(game.Player(who.N), "expelled")
	}
	for range w.Break.All() {
		w.Result.Held = nil
		panic("the vault was told to break")
	}
	if w.Due != 0 && r.Age() >= w.Due {
		w.Due = 0
		w.Result.Rings++
	}
	if count != len(w.Result.Held) || due != w.Due {
		w.list(r)
	}
}

func (w *vault) Close(r *game.Room, why game.Reason) {
	w.Result.Key, w.Result.Why, w.Result.Ballast = r.Key(), string(why), len(w.Ballast)
	r.Log().Info("the vault closes", "why", string(why))
	r.End(w.Result)
}
