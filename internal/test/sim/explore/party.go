package explore

import (
	"context"
	"slices"
	"sync"
)

// anyRoom is where a player sits who has been sent on, and may leave again before any welcome.
const anyRoom = ""

// party is what is known of the run's one party. It is safe for concurrent use.
type party struct {
	mu      sync.Mutex
	code    string
	members []string // who may be in it
	queued  []string // members who have asked for a ticket
	sat     map[[2]string]bool
}

// joinParty joins the party, or starts it. Its leader's joins and tickets then reserve seats for the others.
func (p *player) joinParty() {
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	p.signIn()
	code := p.run.party.enter(p.name)
	if code != "" {
		if _, err := p.gateway().JoinParty(ctx, p.token, code); err == nil {
			return
		}
	}
	if made, err := p.gateway().CreateParty(ctx, p.token); err == nil {
		p.run.party.locked(func(p *party) { p.code = made.Code })
	}
}

func (p *party) locked(f func(*party)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f(p)
}

func (p *party) enter(name string) (code string) {
	p.locked(func(p *party) { p.members, code = append(p.members, name), p.code })
	return code
}

func (p *party) noteTicket(name string) {
	p.locked(func(p *party) {
		if slices.Contains(p.members, name) {
			p.queued = append(p.queued, name)
		}
	})
}

func (p *party) noteSeat(name, room string) {
	p.locked(func(p *party) { p.sat[[2]string{name, room}] = true })
}

// mayMove reports whether a leader's ticket may have taken a player from a room. It may only if the leader sat there too.
func (p *party) mayMove(name, room string) (may bool) {
	p.locked(func(p *party) {
		beside := func(leader string) bool {
			return leader != name && (p.sat[[2]string{leader, room}] || p.sat[[2]string{leader, anyRoom}])
		}
		may = slices.Contains(p.members, name) && slices.ContainsFunc(p.queued, beside)
	})
	return may
}
