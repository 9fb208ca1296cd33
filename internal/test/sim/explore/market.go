package explore

import (
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/roomd/game"
)

// The market is a game in which any loss or doubling shows. Each newcomer draws
// numbered coins from a bank. Players pay each other and carry their coins to other
// rooms, and a room deposits what they leave with. So the bank must get every coin
// back exactly once.
const (
	marketName = "market"
	tickRate   = 30
	seats      = 3
	// pulseEvery is the number of ticks from one pulse event to the next.
	pulseEvery = 5
	// coinsArrive is what the rules log of a transfer's payload.
	coinsArrive = "coins arrive"
	// traderLeaves is what they log of a player's last order.
	traderLeaves = "a trader leaves"
	// marketCloses is what they log as they end the game. The room ends later, once Redis has its result.
	marketCloses = "the market closes"
)

var marketConfig = game.Config{
	Name: marketName, TickRate: tickRate, Seats: seats, MinPlayers: 1, Calls: []game.AnyCall{withdraw, deposit},
}

// releases are what a deploy can start, by the name of its fault.
var releases = map[string]sim.Release{
	"deploy":        {Build: "first", Games: []game.Definition{game.Define[market, input](marketConfig), testgame.Vault}},
	"deploy-next":   {Build: "next", Games: []game.Definition{game.Define[nextMarket, input](marketConfig), testgame.NextVault}},
	"deploy-faulty": {Build: "faulty", Games: []game.Definition{game.Define[faultyMarket, input](marketConfig)}},
	"deploy-broken": {Build: "broken", Games: []game.Definition{game.Define[brokenMarket, input](marketConfig)}},
}

var badBuilds = []string{"broken", "faulty"}

// nextMarket has a field that the first release lacks.
type nextMarket struct {
	market
	Added int `net:"min=0,max=9"`
}

// brokenMarket cannot start or restore a room.
type brokenMarket struct{ market }

func (*brokenMarket) Derive(*game.Room) { panic("this release is broken") }

// faultyMarket spoils a room's state, and panics soon after.
type faultyMarket struct{ market }

func (m *faultyMarket) Step(r *game.Room) {
	if m.Spoiled++; m.Spoiled == 40 {
		panic("this release is faulty")
	}
	m.market.Step(r)
}

type input struct {
	N int `net:"min=0,max=1000000"`
}

// The values of order.Verb.
const (
	verbPay    = iota // gives a coin to the next trader
	verbTravel        // to any other room
	verbPortal        // to the private room that all portals share
	verbEnd
	verbGoodbye // is answered with an event
	verbCheat   // has the rules kick its sender
)

// order is the market's one command. A client numbers its own from 1, under a
// Client number that is new with each page load, and says which Seat each is for.
type order struct {
	Verb           int    `net:"min=0,max=5"`
	Client, Number int    `net:"min=0,max=1000000"`
	Seat           uint32 `net:"send"`
}

type trader struct {
	Name string `net:"len=16"`
	// Client and Number are the last order's.
	Client, Number int `net:"min=0,max=1000000"`
	// These count orders that came twice, after a gap, or were meant for another seat.
	Repeated, Skipped, Strayed int `net:"min=0,max=1000000"`
	// Purse is a digest of the trader's coins, which nobody else may see.
	Purse uint32 `net:"owner"`
	// Transferring is whether the trader is on the way to another room.
	Transferring bool `net:"owner"`
}

type coin struct {
	Serial int `net:"min=0,max=1000000"`
}

type pulse struct {
	N int `net:"min=0,max=1000000"`
}

type result struct {
	Room    string
	History uint32
}

type market struct {
	Traders game.Table[trader] `net:"cap=16"`
	Coins   game.Table[coin]   `net:"cap=256"`
	// History is a digest of all that has happened, and Public of the traders as all see them.
	History, Public uint32 `net:"send"`

	// Over is set by the last tick. Players may still leave after it.
	Over bool `net:"send"`

	Order   game.Command[order]
	Pulse   game.Event[pulse]
	Goodbye game.Event[pulse]

	// Slips counts the calls to the bank, and Open those that have no answer.
	Slips, Open int
	// Spoiled counts the ticks of the faulty release. No other would ever set it back.
	Spoiled int
}

func digest(before uint32, values ...int) uint32 {
	for _, v := range values {
		before = (before^uint32(v))*16777619 + 1
	}
	return before
}

func seatDigest(room string, p game.Player) uint32 {
	return digest(crc32.ChecksumIEEE([]byte(room)), int(p))
}

func (m *market) Join(r *game.Room, p game.Player) {
	m.History = digest(m.History, 1, int(p))
	m.Traders.Add(p, trader{Name: r.Name(p)})
	if r.From(p) == "" {
		m.bank(r, withdraw, p, nil)
	} else {
		serials := decodeCoins(r.Payload(p))
		r.Log().Info(coinsArrive, "coins", fmt.Sprint(serials))
		m.receive(r, p, serials)
	}
}

func (m *market) Leave(r *game.Room, p game.Player) {
	m.History = digest(m.History, 2, int(p))
	t := m.Traders.Of(p)
	r.Log().Info(traderLeaves, "name", t.Name, "player", int(p), "client", t.Client, "number", t.Number)
	if !r.Transferring(p) {
		m.bank(r, deposit, p, m.purse(p))
	}
}

func (m *market) Apply(r *game.Room, c game.Cmd[input]) {
	m.History = digest(m.History, 3, int(r.Tick()), int(c.Player), c.Input.N)
}

func (m *market) View(v *game.View) {
	m.Coins.ShowIf(v, func(id game.ID, _ *coin) bool { return m.Coins.Owner(id) == v.Player() })
}

func (m *market) Step(r *game.Room) {
	m.readAnswers(r, withdraw)
	m.readAnswers(r, deposit)
	ending, cheats := false, []game.Player{}
	for p, o := range m.Order.All() {
		m.count(r, p, o)
		switch {
		case o.Verb == verbGoodbye:
			m.Goodbye.Send(p, pulse{o.Number})
		case r.Transferring(p): // its coins are frozen
		case o.Verb == verbPay:
			m.pay(r, p)
		case o.Verb == verbTravel:
			r.Transfer(p, game.Destination{}, m.purse(p))
		case o.Verb == verbPortal:
			r.Transfer(p, game.Destination{Key: "portal"}, m.purse(p))
		case o.Verb == verbCheat:
			cheats = append(cheats, p)
		default:
			ending = true
		}
	}
	cheats = slices.DeleteFunc(cheats, r.Transferring) // a later order of this tick may have sent one on its way
	for _, p := range cheats {
		r.Kick(p, "cheating")
	}
	if ending {
		m.end(r)
	}
	if r.Tick()%pulseEvery == 0 {
		m.Pulse.Broadcast(pulse{int(r.Tick() / pulseEvery)})
	}
	m.Public = digest(0, int(r.Tick()))
	for id, t := range m.Traders.All() {
		p := m.Traders.Owner(id)
		t.Purse, t.Transferring = digest(0, m.purse(p)...), r.Transferring(p)
		if !slices.Contains(cheats, p) { // its row goes when this tick is over
			m.Public = digest(m.Public, int(p), t.Client, t.Number)
		}
	}
}

func (m *market) count(r *game.Room, p game.Player, o order) {
	m.History = digest(m.History, 4, int(p), o.Number)
	t := m.Traders.Of(p)
	switch {
	case o.Seat != seatDigest(r.ID(), p):
		t.Strayed++
	case o.Client < t.Client || o.Client == t.Client && o.Number <= t.Number:
		t.Repeated++
	case o.Client == t.Client && o.Number > t.Number+1:
		t.Skipped++
	}
	t.Client, t.Number = o.Client, o.Number
}

func (m *market) purse(p game.Player) []int {
	serials := []int{}
	for id, c := range m.Coins.All() {
		if m.Coins.Owner(id) == p {
			serials = append(serials, c.Serial)
		}
	}
	return serials
}

func (m *market) pay(r *game.Room, from game.Player) {
	for to := range r.Players() {
		if id := m.Coins.IDOf(from); id != 0 && to != from && !r.Transferring(to) {
			m.Coins.SetOwner(id, to)
			return
		}
	}
}

// receive gives coins to a player, or back to the bank if the player cannot take them.
func (m *market) receive(r *game.Room, p game.Player, serials []int) {
	if m.Traders.Of(p) == nil || r.Transferring(p) {
		m.bank(r, deposit, p, serials)
		return
	}
	for _, serial := range serials {
		m.Coins.Add(p, coin{serial})
	}
}

// end waits for a moment with no coin in transit, since the rules hear nothing after End.
func (m *market) end(r *game.Room) {
	var all []int
	for p := range r.Players() {
		if m.Open > 0 || r.Transferring(p) {
			return
		}
		all = append(all, m.purse(p)...)
	}
	m.bank(r, deposit, game.Nobody, all)
	m.Over = true
	r.Log().Info(marketCloses)
	r.End(result{r.ID(), m.History})
}

func (m *market) bank(r *game.Room, call *game.Call[slip, []int], p game.Player, serials []int) {
	m.Slips++
	m.Open++
	call.Start(r, p, slip{Room: r.ID(), Reference: fmt.Sprint(r.ID(), m.Slips, serials), Coins: serials})
}

func (m *market) readAnswers(r *game.Room, call *game.Call[slip, []int]) {
	for answer := range call.Answers(r) {
		if answer.Err != nil {
			answer.Request.Retry = true
			call.Start(r, answer.Player, answer.Request)
			continue
		}
		m.Open--
		if len(answer.Value) > 0 {
			m.receive(r, answer.Player, answer.Value)
		}
	}
}
