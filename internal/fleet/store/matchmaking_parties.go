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
		Code     string
		Version  int
		Ticket   *proto.Ticket
		Profiles []wire.Profile
		Changed  Changed
	}](ctx, m.client, updateParty, args{
		"action": action, "session": who.Session, "profile": asJSON{who.Profile}, "rating": string(who.Rating),
		"code": join.Code, "guesser": join.Guesser, "new_code": ident.NewCode(), "new_party": ident.New(),
	})
	if errors.Is(err, errCodeTaken) {
		return m.Party(ctx, action, who, join)
	}
	party := proto.Party{Code: reply.Code, Version: reply.Version, Ticket: reply.Ticket}
	for _, member := range reply.Profiles {
		party.Members = append(party.Members, proto.PartyMember{Name: member.Name, You: member.Session == who.Session})
	}
	return party, reply.Changed, err
}
