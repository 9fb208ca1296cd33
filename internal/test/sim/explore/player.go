package explore

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

const (
	// actEvery paces a player's inputs.
	actEvery = 100 * time.Millisecond
	// patience is how long a player waits for any one request.
	patience = 8 * time.Second
	// A member's token passes for tokenLife, which counts the 30 s that gateways allow for the backend's clock.
	tokenLife, jwtLeeway = 6 * time.Second, 30 * time.Second
	jwtIssuer, jwtSecret = "bank", "the secret that the bank signs with"
)

// player is one person with the real Go client, who wants to be in a room all the
// time. Its goroutine joins, sends inputs, pays now and then, and carries out wishes.
type player struct {
	name string
	// member is true if it signs in with short-lived tokens, and false for a guest.
	member bool
	host   *simnet.Host
	run    *run
	urls   []string
	random *rand.Rand
	wishes chan func(*player)
	// observer checks all that the player's clients are sent.
	observer *observer

	// Owned by the player's goroutine.
	ctx   context.Context
	token string
	next  client.Config // how to join: zero for a quick join
	moves int
	// goodbyes are those that a leave followed, for a check at the end of the run.
	goodbyes []goodbye

	mu             sync.Mutex
	room           *client.Room // nil between joins
	client, orders int
}

// goodbye is a player's last order in a seat. Its Violation says who sent it and when.
type goodbye struct {
	Violation
	seat  proto.PlayerID
	order orderNumber
}

func (p *player) wish(wish func(*player)) {
	select {
	case p.wishes <- wish:
	default: // it has enough to do
	}
}

// play returns when ctx has ended and the player has tried to leave.
func (p *player) play(ctx context.Context) {
	for p.ctx = ctx; p.host.Sleep(ctx, actEvery); {
		switch room := p.current(); {
		case room == nil:
			p.join()
		case room.Status().State == client.Closed:
			p.set(nil)
		case len(p.wishes) > 0:
			(<-p.wishes)(p)
		default:
			p.moves++
			room.Input(func(in client.Fields) { in.SetInt("n", int64(p.moves)) })
			if p.random.IntN(5) == 0 {
				p.order(verbPay)
			}
		}
	}
	p.ctx = context.Background()
	p.leave()
}

func (p *player) current() *client.Room {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.room
}

func (p *player) set(room *client.Room) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.room, p.orders = room, 0
	p.client++
}

// gateway picks one for a request.
func (p *player) gateway() client.Gateway {
	return client.Gateway{URL: p.urls[p.random.IntN(len(p.urls))], HTTPClient: p.host.HTTPClient()}
}

// signIn gets a member a new token, which will run out while it plays.
func (p *player) signIn() {
	if p.member {
		claims := jwt.MapClaims{"iss": jwtIssuer, "aud": "roomtide", "sub": p.name, "name": p.name, "exp": time.Now().Add(tokenLife - jwtLeeway).Unix()}
		p.token, _ = jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(jwtSecret)) // cannot fail
	}
}

func (p *player) join() {
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	if p.signIn(); p.token == "" {
		session, _ := p.gateway().NewSession(ctx, p.name) // tried again next time
		p.token = session.Token
		return
	}
	config := p.observer.watch(p.next)
	config.URLs, config.HTTPClient, config.Token, config.Game = slices.Clone(p.urls), p.host.HTTPClient(), cmp.Or(config.Token, p.token), marketName
	p.random.Shuffle(len(p.urls), func(i, j int) { config.URLs[i], config.URLs[j] = config.URLs[j], config.URLs[i] })
	room, err := client.Join(ctx, config)
	if !errors.Is(err, context.DeadlineExceeded) {
		p.next = client.Config{}
	}
	p.set(room)
}

// order sends a command, if the player has a seat. Any goroutine may call it.
func (p *player) order(verb int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.room == nil {
		return
	}
	w := p.room.Welcome()
	if p.room.Send("order", func(f client.Fields) {
		f.SetInt("verb", int64(verb))
		f.SetInt("client", int64(p.client))
		f.SetInt("number", int64(p.orders+1))
		f.SetInt("seat", int64(seatDigest(w.Room, w.Player)))
	}) != nil {
		return
	}
	p.orders++
	if verb == verbTravel || verb == verbPortal {
		p.observer.travelling(orderNumber{p.client, p.orders})
	}
}

// lastOrder identifies the last command that was sent.
func (p *player) lastOrder() orderNumber {
	p.mu.Lock()
	defer p.mu.Unlock()
	return orderNumber{p.client, p.orders}
}

func (p *player) leave() {
	if room := p.current(); room != nil {
		_ = p.leaveRoom(room) // the grace period frees the seat instead
	}
}

func (p *player) leaveRoom(room *client.Room) error {
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	defer p.set(nil)
	p.observer.leave()
	return room.Leave(ctx)
}

// rejoin says goodbye, leaves and joins again, with no pause between.
func (p *player) rejoin() {
	room, heard := p.current(), p.observer.goodbyesHeard()
	seat := room.Welcome()
	v := Violation{Player: p.name, Room: seat.Room, Since: p.observer.now()}
	p.order(verbGoodbye)
	order := p.lastOrder()
	if p.leaveRoom(room) != nil || seat.Player == 0 {
		return
	}
	v.At = p.observer.now()
	p.goodbyes = append(p.goodbyes, goodbye{v, seat.Player, order})
	if p.observer.goodbyesHeard() == heard {
		v.Invariant, v.Detail = lastWordsHeard, "its goodbye had no answer"
		p.run.report(v)
	}
	if p.join(); p.current() == nil {
		return
	}
	if next := p.current().Welcome(); next.Timeline == seat.Timeline && next.Player == seat.Player {
		v.Invariant, v.At, v.Detail = seatFreed, p.observer.now(), "it is back in the seat that it left"
		p.run.report(v)
	}
}

// cheat does what the rules kick a player for.
func (p *player) cheat() {
	p.observer.release()
	p.order(verbCheat)
}

// reload drops the client without a word, and comes back to the seat with a new one.
func (p *player) reload() {
	room := p.current()
	room.Close()
	w := room.Welcome()
	p.next = client.Config{Room: w.Room, Code: w.Code, Resume: w.Role == proto.RolePlayer, Spectate: w.Role == proto.RoleSpectator}
	if p.next.Resume {
		p.next.Token = room.ResumeToken()
	}
	p.set(nil)
}

func (p *player) changeRole() {
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	room, role := p.current(), proto.RolePlayer
	if room.Welcome().Role == role {
		role = proto.RoleSpectator
		defer p.observer.stepOut()()
	}
	if room.Become(ctx, role) != nil && role == proto.RoleSpectator {
		p.observer.release() // the request may yet be obeyed, in a seat that came meanwhile
	}
}

// joinParty joins the run's party, or starts one. Its leader's joins and tickets then hold seats for the others, and must cost them none.
func (p *player) joinParty() {
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	p.signIn()
	if code := p.run.partyCode.Load(); code != nil {
		if _, err := p.gateway().JoinParty(ctx, p.token, *code); err == nil {
			return
		}
	}
	if party, err := p.gateway().CreateParty(ctx, p.token); err == nil {
		p.run.partyCode.Store(&party.Code)
	}
}

// queue takes a ticket while still seated, and goes to the match.
func (p *player) queue() {
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	gateway := p.gateway()
	p.signIn()
	p.observer.countTicket(1)
	ticket, err := gateway.Enqueue(ctx, p.token, proto.TicketRequest{Game: marketName})
	if err == nil && ticket.State == proto.TicketWaiting {
		id := ticket.ID
		ticket, err = gateway.AwaitTicket(ctx, p.token, id, nil)
		if probe.HasCode(err, proto.CodeUnauthorized) { // its token has run out
			ticket, err = gateway.CancelTicket(ctx, p.token, id)
		}
	}
	if err == nil && ticket.State != proto.TicketMatched || probe.HasCode(err, proto.CodeNotLeader) || probe.HasCode(err, proto.CodeMaintenance) {
		p.observer.countTicket(-1)
	} else if err == nil {
		p.run.fleet.Log.Note(p.name, "is matched into %s", ticket.Room)
		p.current().Close()
		p.observer.countTicket(-1)
		p.next = client.Config{Room: ticket.Room}
		p.set(nil)
	}
}
