package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/proto"
)

// RoomFilter narrows a list of rooms. Its zero value keeps all.
type RoomFilter struct {
	Game, Region string
	// Options are values that a room must have, with numbers in decimal.
	Options map[string]string
	// Listing is the same for the fields of a room's listing.
	Listing map[string]string
	// Asleep lists the sleeping rooms that have a listing, in place of live ones.
	Asleep bool
	// Open keeps the rooms in which anyone can take a seat now.
	Open bool
	// Limit is the most rooms on a page, and Cursor what the page before returned.
	Limit  int
	Cursor string
}

// Browse lists a page of live rooms, oldest first. A page may be short; next is empty after the last.
func (g Gateway) Browse(ctx context.Context, f RoomFilter) (rooms []proto.RoomInfo, next string, err error) {
	query := url.Values{"game": {f.Game}, "region": {f.Region}, "open": {strconv.FormatBool(f.Open)}, "cursor": {f.Cursor}}
	if f.Limit != 0 {
		query.Set("limit", strconv.Itoa(f.Limit))
	}
	for name, value := range f.Options {
		query.Set("options["+name+"]", value)
	}
	for name, value := range f.Listing {
		query.Set("listing["+name+"]", value)
	}
	if f.Asleep {
		query.Set("asleep", "true")
	}
	page, err := ask[struct {
		Rooms []proto.RoomInfo
		Next  string
	}](ctx, g, http.MethodGet, "/v1/rooms?"+query.Encode(), "", nil)
	return page.Rooms, page.Next, err
}

// CreateRoom makes a room, and holds a seat in it for the session.
func (g Gateway) CreateRoom(ctx context.Context, token string, room proto.RoomRequest) (proto.Reservation, error) {
	return ask[proto.Reservation](ctx, g, http.MethodPost, "/v1/rooms", token, room)
}

// LookUp says what a code opens.
func (g Gateway) LookUp(ctx context.Context, token, code string) (proto.CodeInfo, error) {
	return ask[proto.CodeInfo](ctx, g, http.MethodGet, "/v1/codes/"+url.PathEscape(code), token, nil)
}

// Enqueue makes a ticket for the session, and for its party if it leads one.
// Repeating the call returns the same ticket. Follow it with AwaitTicket.
func (g Gateway) Enqueue(ctx context.Context, token string, ticket proto.TicketRequest) (proto.Ticket, error) {
	return ask[proto.Ticket](ctx, g, http.MethodPost, "/v1/tickets", token, ticket)
}

// AwaitTicket keeps a ticket alive until it leaves its queue, and returns it. Join the
// Room of a matched one within ten seconds. onWait, if not nil, sees it every few
// seconds. Whatever can be retried is, until ctx ends, which does not cancel the ticket.
func (g Gateway) AwaitTicket(ctx context.Context, token, id string, onWait func(proto.Ticket)) (proto.Ticket, error) {
	for failures := 0; ; {
		ticket, err := ask[proto.Ticket](ctx, g, http.MethodGet, "/v1/tickets/"+url.PathEscape(id)+"?wait=true", token, nil)
		refusal, refused := errors.AsType[*proto.Error](err)
		switch {
		case err == nil && ticket.State == proto.TicketWaiting:
			if failures = 0; onWait != nil {
				onWait(ticket)
			}
		case err == nil, refused && !refusal.Retry, checkURL(g.URL) != nil:
			return ticket, err
		default:
			if !clock.Sleep(ctx, backoff(failures)) {
				return ticket, err
			}
			failures++
		}
	}
}

// CancelTicket takes a ticket out of its queue. If a match came first, the ticket
// that it returns is matched, and its seats are reserved.
func (g Gateway) CancelTicket(ctx context.Context, token, id string) (proto.Ticket, error) {
	return ask[proto.Ticket](ctx, g, http.MethodDelete, "/v1/tickets/"+url.PathEscape(id), token, nil)
}

// CreateParty returns the session's party, which it makes if there is none.
func (g Gateway) CreateParty(ctx context.Context, token string) (proto.Party, error) {
	return ask[proto.Party](ctx, g, http.MethodPost, "/v1/party", token, nil)
}

// JoinParty puts the session in the party with that code, and takes it out of any other.
func (g Gateway) JoinParty(ctx context.Context, token, code string) (proto.Party, error) {
	return ask[proto.Party](ctx, g, http.MethodPost, "/v1/party", token, map[string]string{"code": code})
}

// Party returns the session's party. While its version is still after, the call waits
// a few seconds for a change. A member with no seat is dropped after two minutes without a call.
func (g Gateway) Party(ctx context.Context, token string, after int) (proto.Party, error) {
	return ask[proto.Party](ctx, g, http.MethodGet, "/v1/party?after="+strconv.Itoa(after), token, nil)
}

// LeaveParty takes the session out of its party, if it has one.
func (g Gateway) LeaveParty(ctx context.Context, token string) error {
	_, err := ask[struct{}](ctx, g, http.MethodDelete, "/v1/party", token, nil)
	return err
}
