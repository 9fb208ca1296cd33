package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/fleet/token"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// longestWait is how long a request waits for a change. It is also what lost news
// of a match costs, which must leave time to take the reserved seat.
const longestWait = 3 * time.Second

// Waiters holds the requests that wait for a change to a session's ticket or party.
type Waiters struct {
	clock     clock.Clock
	mu        sync.Mutex
	bySession map[string][]chan struct{}
}

func (w *Waiters) add(session string, changed chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.bySession[session] = append(w.bySession[session], changed)
}

func (w *Waiters) remove(session string, changed chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.bySession[session] = slices.DeleteFunc(w.bySession[session], func(c chan struct{}) bool { return c == changed })
	if len(w.bySession[session]) == 0 {
		delete(w.bySession, session)
	}
}

// Notify wakes the requests of some sessions, which have commas between them.
func (w *Waiters) Notify(sessions string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for session := range strings.SplitSeq(sessions, ",") {
		for _, changed := range w.bySession[session] {
			loop.Wake(changed)
		}
	}
}

// wait calls read, and again whenever the session is changed, until it reports news
// or longestWait is over. It returns the age of the last reading, in ms.
func (w *Waiters) wait(ctx context.Context, session string, read func() (news bool)) (age int64) {
	changed := make(chan struct{}, 1)
	w.add(session, changed)
	defer w.remove(session, changed)
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	for !read() {
		at := w.clock.Now()
		select {
		case <-changed:
		case <-ctx.Done():
			return (w.clock.Now() - at).Milliseconds()
		}
	}
	return 0
}

func (a *API) postTicket(r *http.Request, who token.Identity) (any, error) {
	request := bus.EnqueueRequest{Profile: who.Profile, Rating: who.Rating}
	if err := httpjson.Read(r, &request.TicketRequest); err != nil {
		return nil, err
	}
	request.Region = cmp.Or(request.Region, a.flags.DefaultRegion)
	ctx, cancel := context.WithTimeout(r.Context(), bus.RequestTimeout)
	defer cancel()
	ticket, refusal := bus.Enqueue.Request(ctx, a.env.Bus, bus.Matchmakers, request)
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

func (a *API) getTicket(r *http.Request, who token.Identity) (any, error) {
	wait, err := httpjson.Flag(r.URL.Query(), "wait")
	if err != nil {
		return nil, err
	}
	var ticket proto.Ticket
	age := a.Waiters.wait(r.Context(), who.Session, func() bool {
		ticket, err = a.env.Store.Matchmaking.Ticket(r.Context(), who.Session, ticketID(r))
		return err != nil || !wait || ticket.State != proto.TicketWaiting
	})
	ticket.WaitedMs += age
	return ticket, err
}

func (a *API) deleteTicket(r *http.Request, who token.Identity) (any, error) {
	ticket, changed, err := a.env.Store.Matchmaking.Cancel(r.Context(), who.Session, ticketID(r))
	a.outbox.Notify(changed)
	if len(changed) > 0 {
		a.ticketsCancelled.Inc()
	}
	return ticket, err
}

func (a *API) party(r *http.Request, action store.PartyAction, who token.Identity, join store.PartyCode) (proto.Party, error) {
	party, changed, err := a.env.Store.Matchmaking.Party(r.Context(), action, store.Applicant{Profile: who.Profile, Rating: who.Rating}, join)
	a.outbox.Notify(changed)
	return party, err
}

func (a *API) postParty(r *http.Request, who token.Identity) (any, error) {
	var body struct {
		Code *string `json:"code"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return nil, err
	}
	if body.Code == nil {
		return a.party(r, store.CreateParty, who, store.PartyCode{})
	}
	code, guesser, refusal := a.readCode(*body.Code+" ", a.Addresses.Of(r), who.Session) // an empty code is a wrong one
	if refusal != nil {
		return nil, refusal
	}
	return a.party(r, store.JoinParty, who, store.PartyCode{Code: code, Guesser: guesser})
}

func (a *API) getParty(r *http.Request, who token.Identity) (any, error) {
	var party proto.Party
	var known int
	var err error
	if after := r.URL.Query().Get("after"); after != "" {
		if known, err = strconv.Atoi(after); err != nil {
			return nil, wire.Errorf(proto.CodeBadRequest, "after must be a party's version")
		}
	}
	age := a.Waiters.wait(r.Context(), who.Session, func() bool {
		party, err = a.party(r, store.ReadParty, who, store.PartyCode{})
		return err != nil || party.Version != known
	})
	if party.Ticket != nil && party.Ticket.State == proto.TicketWaiting {
		party.Ticket.WaitedMs += age
	}
	return party, err
}

func (a *API) deleteParty(r *http.Request, who token.Identity) (any, error) {
	_, err := a.party(r, store.LeaveParty, who, store.PartyCode{})
	return struct{}{}, err
}
