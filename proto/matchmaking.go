package proto

import "encoding/json"

// Access says who may take a seat in a room.
type Access string

// The kinds of access.
const (
	// AccessPublic rooms are listed, and open to quick joins.
	AccessPublic Access = "public"
	// AccessPrivate rooms cannot be listed, joined or watched without their code.
	AccessPrivate Access = "private"
	// AccessMatch rooms are listed and can be watched, and their seats go to tickets.
	AccessMatch Access = "match"
	// AccessDirect rooms are joined by their id or their key, and listed only while they have a listing.
	AccessDirect Access = "direct"
)

// RoomRequest is the body of POST /v1/rooms.
type RoomRequest struct {
	Game    string          `json:"game"`
	Options json.RawMessage `json:"options,omitempty"`
	Region  string          `json:"region,omitempty"`
	Private bool            `json:"private,omitempty"`
	// Rematch is a key that only the players of a private room know, such as its id and code.
	// All who name it, with the same options and region, get seats in one new private room.
	Rematch string `json:"rematch,omitempty"`
}

// Reservation is a seat that waits for its player.
type Reservation struct {
	Room string `json:"room"`
	Game string `json:"game"`
	// Code opens a private room. Invite is the path and query of a link to the room.
	Code   string `json:"code,omitempty"`
	Invite string `json:"invite"`
}

// TicketRequest is the body of POST /v1/tickets. Only tickets with the same game,
// options and region meet. A rating never comes from the client.
type TicketRequest struct {
	Game    string          `json:"game"`
	Options json.RawMessage `json:"options,omitempty"`
	Region  string          `json:"region,omitempty"`
	// Fresh waits for a new match, instead of also taking free seats in running ones.
	Fresh bool `json:"fresh,omitempty"`
}

// TicketState is where a ticket stands. Every state but TicketWaiting is final.
type TicketState string

// The states of a ticket.
const (
	TicketWaiting   TicketState = "waiting"
	TicketMatched   TicketState = "matched"
	TicketCancelled TicketState = "cancelled"
	// TicketExpired means that nobody asked after the ticket for too long.
	TicketExpired TicketState = "expired"
)

// Ticket is a player's or a party's place in a queue.
type Ticket struct {
	ID      string      `json:"id"`
	State   TicketState `json:"state"`
	Game    string      `json:"game"`
	Players int         `json:"players"`
	// WaitedMs is the wait so far, or until the ticket left the queue.
	WaitedMs int64 `json:"waited_ms"`
	// Queued counts the tickets in the same queue, while this one waits.
	Queued int `json:"queued,omitempty"`
	// Needs is the fewest other players with which its match can start, while it waits.
	Needs int `json:"needs,omitempty"`
	// Room holds a reserved seat for each player of a matched ticket, on Team if the game has teams.
	// A party's member keeps any seat that it has until it comes for this one.
	Room string `json:"room,omitempty"`
	Team int    `json:"team,omitempty"`
}

// Party is a group that goes where its leader goes.
type Party struct {
	Code string `json:"code"`
	// Version rises with every change, its ticket's included.
	Version int `json:"version"`
	// Members are in the order that they joined, except that leaders who are away come last. The first leads.
	Members []PartyMember `json:"members"`
	// Ticket is the party's latest, if it has had one lately.
	Ticket *Ticket `json:"ticket,omitempty"`
	// Room is where the leader plays or watches, if anywhere.
	Room *PartyRoom `json:"room,omitempty"`
}

// PartyRoom is the room that a party's leader is in.
type PartyRoom struct {
	ID   string `json:"id"`
	Game string `json:"game"`
	// Code opens a private room.
	Code     string `json:"code,omitempty"`
	Watching bool   `json:"watching,omitempty"`
	// Follow means that the session should go there now: it is not playing, and a seat
	// is held for it or the leader has just begun to watch.
	Follow bool `json:"follow,omitempty"`
}

// PartyMember is a session in a party.
type PartyMember struct {
	Name string `json:"name"`
	// You marks the session that asked.
	You bool `json:"you,omitempty"`
	// Away members have stopped asking about the party. Playing ones have a seat.
	Away    bool `json:"away,omitempty"`
	Playing bool `json:"playing,omitempty"`
}

// CodeInfo is what a code opens: a private room, or else a party.
type CodeInfo struct {
	// Code is written as the gateway writes it.
	Code  string    `json:"code"`
	Room  *RoomInfo `json:"room,omitempty"`
	Party bool      `json:"party,omitempty"`
}
