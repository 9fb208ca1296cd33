package store

import (
	"context"
	"errors"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// PartyAction is what a session does about its party.
type PartyAction string

// The actions. Repeating one changes nothing.
const (
	CreateParty PartyAction = "create" // unless the session is in one
	JoinParty   PartyAction = "join"   // by its PartyCode, leaving any other
	ReadParty   PartyAction = "read"
	LeaveParty  PartyAction = "leave"
)

// PartyCode is the code of a party to join, and who is charged if it is wrong.
type PartyCode struct{ Code, Guesser string }

// Party acts, and describes the session's party. A change of members cancels their
// tickets, and any other action renews the party's.
func (m Matchmaking) Party(ctx context.Context, action PartyAction, who Applicant, join PartyCode) (proto.Party, Changed, error) {
	reply, err := run[struct {
		Code    string
		Version int
		Ticket  *proto.Ticket
		Room    *proto.PartyRoom
		Members []struct {
			Profile       wire.Profile
			Away, Playing bool
		}
		Changed Changed
	}](ctx, m.client, updateParty, args{
		"action": action, "session": who.Session, "profile": asJSON{who.Profile}, "rating": string(who.Rating),
		"code": join.Code, "guesser": join.Guesser, "new_code": ident.NewCode(), "new_party": ident.New(),
	})
	if errors.Is(err, errCodeTaken) {
		return m.Party(ctx, action, who, join)
	}
	party := proto.Party{Code: reply.Code, Version: reply.Version, Ticket: reply.Ticket, Room: reply.Room}
	for _, m := range reply.Members {
		party.Members = append(party.Members, proto.PartyMember{Name: m.Profile.Name, You: m.Profile.Session == who.Session, Away: m.Away, Playing: m.Playing})
	}
	return party, reply.Changed, err
}
