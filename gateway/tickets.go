package gateway

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/fleet/token"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// longestPoll is how long a request waits for a change. It is also what a lost word
// of a match costs, which must leave time to take the reserved seat.
const longestPoll = 3 * time.Second

// polls wakes the requests that wait for a change to a session's ticket or party.
type polls struct {
	mu      sync.Mutex
	waiting map[string]map[chan struct{}]bool
}

func (p *polls) add(session string) (changed chan struct{}, remove func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting == nil {
		p.waiting = map[string]map[chan struct{}]bool{}
	}
	if p.waiting[session] == nil {
		p.waiting[session] = map[chan struct{}]bool{}
	}
	changed = make(chan struct{}, 1)
	p.waiting[session][changed] = true
	return changed, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if delete(p.waiting[session], changed); len(p.waiting[session]) == 0 {
			delete(p.waiting, session)
		}
	}
}

// stir takes sessions with commas between them.
func (p *polls) stir(sessions string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for session := range strings.SplitSeq(sessions, ",") {
		for changed := range p.waiting[session] {
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	}
}

// poll calls read, and again whenever the session is changed, until it reports news
// or longestPoll is over. It returns the age of the last reading, in ms.
func (p *polls) poll(ctx context.Context, session string, read func() (news bool)) (age int64) {
	changed, remove := p.add(session)
	defer remove()
	ctx, cancel := context.WithTimeout(ctx, longestPoll)
	defer cancel()
	for !read() {
		at := time.Now()
		select {
		case <-changed:
		case <-ctx.Done():
			return time.Since(at).Milliseconds()
		}
	}
	return 0
}

func (g *gateway) postTicket(r *http.Request, who token.Identity) (any, error) {
	request := bus.EnqueueRequest{Profile: who.Profile, Rating: who.Rating}
	if err := httpjson.Read(r, &request.TicketRequest); err != nil {
		return nil, err
	}
	request.Region = g.region(request.Region)
	ctx, cancel := context.WithTimeout(r.Context(), bus.RequestTimeout)
	defer cancel()
	ticket, refusal := bus.Enqueue.Request(ctx, g.Bus, bus.Matchmakers, request)
	if refusal != nil {
		return nil, refusal
	}
	return ticket, nil
}

func ticketID(r *http.Request) string {
	if id := r.PathValue("id"); ident.Valid(id) {
		return id
	}
	return "" // which no ticket has
}

func (g *gateway) getTicket(r *http.Request, who token.Identity) (any, error) {
	wait, err := readFlag(r.URL.Query(), "wait")
	if err != nil {
		return nil, err
	}
	var ticket proto.Ticket
	age := g.polls.poll(r.Context(), who.Session, func() bool {
		ticket, err = g.Store.Matchmaking.Ticket(r.Context(), who.Session, ticketID(r))
		return err != nil || !wait || ticket.State != proto.TicketWaiting
	})
	ticket.WaitedMs += age
	return ticket, err
}

func (g *gateway) deleteTicket(r *http.Request, who token.Identity) (any, error) {
	ticket, changed, err := g.Store.Matchmaking.Cancel(r.Context(), who.Session, ticketID(r))
	if g.outbox.Notify(changed); len(changed) > 0 {
		g.metrics.ticketsCancelled.Inc()
	}
	return ticket, err
}

func (g *gateway) party(r *http.Request, action store.PartyAction, who token.Identity, ask store.Ask) (proto.Party, error) {
	party, changed, err := g.Store.Matchmaking.Party(r.Context(), action, store.Applicant{Profile: who.Profile, Rating: who.Rating}, ask)
	g.outbox.Notify(changed)
	return party, err
}

func (g *gateway) postParty(r *http.Request, who token.Identity) (any, error) {
	var body struct {
		Code *string `json:"code"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return nil, err
	}
	if body.Code == nil {
		return g.party(r, store.CreateParty, who, store.Ask{})
	}
	code, guesser, refusal := g.readCode(*body.Code+" ", g.addresses.of(r), who.Session) // an empty code is a wrong one
	if refusal != nil {
		return nil, refusal
	}
	return g.party(r, store.JoinParty, who, store.Ask{Code: code, Guesser: guesser})
}

func (g *gateway) getParty(r *http.Request, who token.Identity) (any, error) {
	var party proto.Party
	var known int
	var err error
	if after := r.URL.Query().Get("after"); after != "" {
		if known, err = strconv.Atoi(after); err != nil {
			return nil, wire.Errorf(proto.CodeBadRequest, "after must be a party's version")
		}
	}
	age := g.polls.poll(r.Context(), who.Session, func() bool {
		party, err = g.party(r, store.ReadParty, who, store.Ask{})
		return err != nil || party.Version != known
	})
	if party.Ticket != nil && party.Ticket.State == proto.TicketWaiting {
		party.Ticket.WaitedMs += age
	}
	return party, err
}

func (g *gateway) deleteParty(r *http.Request, who token.Identity) (any, error) {
	_, err := g.party(r, store.LeaveParty, who, store.Ask{})
	return struct{}{}, err
}
