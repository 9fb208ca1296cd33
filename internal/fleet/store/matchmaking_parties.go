package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// MaxParty is the most members of a party.
	MaxParty = 16
	// A member who has no seat and has not asked after the party for absentAfter is
	// dropped. A party that nobody asks after lasts for partyTTL.
	absentAfter = 2 * time.Minute
	partyTTL    = 2 * time.Hour
)

var partyScript = newScript("matchmaking/update_party", "code", "ticket", "party")

// PartyAction is what a session does about its party.
type PartyAction string

// The actions. Repeating one changes nothing.
const (
	CreateParty PartyAction = "create" // unless the session is in one
	JoinParty   PartyAction = "join"   // by Ask.Code, leaving any other
	ReadParty   PartyAction = "read"
	LeaveParty  PartyAction = "leave"
)

// Party acts, and describes the session's party. A change of members cancels their
// tickets, and any other action renews the party's. A refusal is a *proto.Error.
func (s Matchmaking) Party(ctx context.Context, action PartyAction, who Applicant, ask Ask) (party proto.Party, changed Changed, err error) {
	profile, err := encodeProfile(who.Profile)
	if err != nil {
		return party, nil, err
	}
	reply, err := s.runWithCode(ctx, partyScript, func(code string) []any {
		return []any{
			string(action), who.Session, profile, []byte(who.Rating), cmp.Or(ask.Code, code), ask.Guesser, ident.New(),
			MaxParty, absentAfter.Milliseconds(), partyTTL.Milliseconds(), TicketTTL.Milliseconds(),
		}
	})
	if err == nil {
		err = reply.refusal()
	}
	r := reply.row(1)
	party = proto.Party{Code: r.text(0), Version: r.int(1)}
	if len(r.row(2)) > 0 {
		party.Ticket = new(ticketOf(r.row(2)))
	}
	for _, text := range r.texts(3) {
		var member wire.Profile
		if err := json.Unmarshal([]byte(text), &member); err != nil {
			return party, nil, fmt.Errorf("read a party's member: %w", err)
		}
		party.Members = append(party.Members, proto.PartyMember{Name: member.Name, You: member.Session == who.Session})
	}
	return party, reply.row(2).texts(0), err
}
