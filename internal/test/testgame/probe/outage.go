package probe

import (
	"net/http"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/proto"
)

// RefusesJoins checks what the fleet says while it lacks NATS or Redis.
func (c *Clients) RefusesJoins(token string) {
	c.t.Helper()
	if reason := c.Refusal(client.Config{Token: token}); !reason.Retry {
		c.t.Fatalf("a join during the outage got %v, which is final", reason)
	}
	c.Eventually("a matchmaker to say that it is not ready", func() bool { return !c.Admin().Ready() })
	for _, s := range c.Services() {
		if status, body := s.Get("/healthz"); status != http.StatusOK {
			c.t.Fatalf("%s asks to be restarted: %d %s", s.OpsURL, status, body)
		}
	}
}

// ServesAgain checks that after an outage the services are ready, the viewers are
// undisturbed and listed with their rooms, and new players get in.
func (c *Clients) ServesAgain(services []cluster.Ops, viewers []*Probe) {
	c.t.Helper()
	for _, s := range services {
		c.Eventually(s.OpsURL+" to be ready", s.Ready)
	}
	c.Playing(c.Join(client.Config{Options: Options(1, 1)}))
	c.Undisturbed(viewers...)
	c.Seated(viewers...)
	for room, group := range ByRoom(viewers) {
		roles := map[proto.Role]int{}
		for _, p := range group {
			roles[p.Welcome().Role]++
		}
		c.Eventually("room "+room+" to be listed", func() bool {
			info := c.Listed(room)
			return info.Players == roles[proto.RolePlayer] && info.Spectators == roles[proto.RoleSpectator]
		})
	}
}
