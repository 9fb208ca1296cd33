package sim_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

func TestTheBackendsPlayersKeepTheirSeatsWhileEveryKeyRotates(t *testing.T) {
	first, second, next := strings.Repeat("1", 32), strings.Repeat("2", 32), strings.Repeat("n", 32)
	simulate(t, sim.Config{Flags: flags{gateway: {"--no-guests", "--jwt-issuer=backend", "--jwt-secret=" + first, "--log-level=debug"}}}, func(t *testing.T, f *fleet) {
		var tokens []string
		sign := func(secret, audience string, life time.Duration) string {
			token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
				"iss": "backend", "aud": audience, "sub": "ada", "name": "Ада 🐙", "clan": "owls", "exp": time.Now().Add(life).Unix(),
			}).SignedString([]byte(secret))
			must(t, err)
			tokens = append(tokens, token)
			return token
		}
		f.Refused(f.Refusal(client.Config{}), proto.CodeSignInRequired)
		for token, cause := range map[string]string{
			sign(first, "roomtide", -time.Hour): "expired", sign(second, "roomtide", time.Hour): "signature", sign(first, "shop", time.Hour): "audience",
			"eyJhbGciOiJub25lIn0." + strings.Split(sign(first, "roomtide", time.Hour), ".")[1] + ".": "unsigned",
		} {
			if refusal := f.Refusal(client.Config{Token: token}); refusal.Code != proto.CodeUnauthorized || !strings.Contains(refusal.Message, cause) {
				t.Errorf("want %q, got %v", cause, refusal)
			}
		}

		old := f.Running(gateway)[0]
		ada := f.visit(client.Config{Token: sign(first, "roomtide", time.Hour)})
		if claims := ada.plays(1).claims; !strings.Contains(claims, `"clan":"owls"`) || !strings.Contains(claims, "Ада 🐙") {
			t.Fatalf("the game got the claims %s", claims)
		}
		for n, previous := range []string{cluster.Secret, ""} {
			old.Stop()
			old = f.Relaunch(old, "--jwt-secret="+second, "--secret="+next, "--previous-secret="+previous)
			if s := ada.plays(int64(2 + n)); s.joins != 1 {
				t.Fatalf("after rotation %d the player sees %+v", n, s)
			}
		}
		var logs string
		for _, e := range f.Log.Entries() {
			logs += fmt.Sprintln(e.Attributes)
		}
		for _, token := range tokens {
			if strings.Contains(logs, strings.Split(token, ".")[1]) {
				t.Fatal("a token is in a gateway's log")
			}
		}
	})
}

func TestATokenThatIsTooLargeIsToldTheLimit(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		refusal := f.Refusal(client.Config{Token: strings.Repeat("t", 20_000)})
		if f.Refused(refusal, proto.CodeBadRequest); !strings.Contains(refusal.Message, "8192 bytes") {
			t.Errorf("the client is told %q", refusal.Message)
		}
	})
}

func TestAPlayerOutlastsEveryTokenThatItWasGiven(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{gateway: {"--session-ttl=1m"}, worker: {"--checkpoint-every=1m"}}}, func(t *testing.T, f *fleet) {
		device := f.device()
		guest := f.JoinAs(probe.Config{Config: client.Config{HTTPClient: device.HTTPClient()}, Idle: true})
		seat, first := guest.Welcome(), guest.ResumeToken()
		must(t, guest.Do(testgame.OpInterval, 30))
		for range 4 {
			f.Sleep(4 * time.Minute)
			f.Echo(guest, 1)
		}
		for _, expired := range []string{guest.Token(), first} {
			f.Refused(f.Refusal(client.Config{Token: expired, Room: seat.Room, Resume: true}), proto.CodeUnauthorized)
		}
		device.ResetConnections()
		f.Echo(guest, 2)
		guest.Close()
		if back := f.Join(client.Config{Token: guest.ResumeToken(), Room: seat.Room, Resume: true}); back.Welcome().Player != seat.Player {
			t.Errorf("the guest is back as player %d", back.Welcome().Player)
		}
	})
}

func TestATicketCanBeCancelledWithATokenThatHasRunOut(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{gateway: {"--session-ttl=1m"}}}, func(t *testing.T, f *fleet) {
		token := f.Session()
		f.Sleep(58 * time.Second)
		ticket, err := f.API().Enqueue(f.Patient(), token, proto.TicketRequest{Game: testgame.TeamsName})
		must(t, err)
		_, err = f.API().AwaitTicket(f.Patient(), token, ticket.ID, nil)
		f.Refused(err, proto.CodeUnauthorized)
		if ticket, err = f.API().CancelTicket(f.Patient(), token, ticket.ID); err != nil || ticket.State != proto.TicketCancelled {
			t.Errorf("the ticket is %s: %v", ticket.State, err)
		}
	})
}

func TestABannedSpectatorIsClosedEvenIfTheNewsIsLost(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		session, err := f.API().NewSession(f.Patient(), "")
		must(t, err)
		watcher := f.Join(client.Config{Token: session.Token, Room: f.Join(client.Config{}).RoomID(), Spectate: true})
		f.loseFor(time.Second, f.Running(matchmaker)[0], f.Running(gateway)[0])
		must(t, f.Admin().Order(http.MethodPut, "sessions/"+session.ID+"/ban"))
		within(t, "the close", hops, 3*time.Second, f.timeUntil("the close", func() bool { return watcher.Status().State == client.Closed }))
		f.Closed(watcher, proto.CodeBanned)
	})
}
