package release

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/proto"
)

var kinds = []cluster.Kind{cluster.Matchmaker, cluster.Worker, cluster.Gateway}

const (
	jwtIssuer = "release-tests"
	jwtSecret = "a secret of the backend that only loopback tests use"
)

// fleetFlags are every release's. The waits are long, so that a busy machine is not taken for a failure.
// With a rating window that never grows, a match shows that its players' ratings are near each other.
var fleetFlags = map[cluster.Kind][]string{
	cluster.Gateway:    {"--drain-time=200ms", "--pong-timeout=1m", "--jwt-issuer=" + jwtIssuer, "ROOMTIDE_JWT_SECRET=" + jwtSecret},
	cluster.Worker:     {"--rooms=50", "--drain-wait=0s", "--lease=20s", "--watchdog=1m", "--grace=10m"},
	cluster.Matchmaker: {"--reserve-for=1m", "--empty-after=10m", "--rating-growth=0", "--fill-wait=0s"},
}

// fleet is a cluster whose processes may be of different versions.
type fleet struct {
	*cluster.Cluster
	t *testing.T
}

// startFleet runs n of each service.
func startFleet(t *testing.T, v version, n int) *fleet {
	t.Helper()
	return &fleet{t: t, Cluster: cluster.New(t, cluster.Config{Binary: v.server(t), Gateways: n, Workers: n, Matchmakers: n, Flags: fleetFlags})}
}

// first returns the oldest running service of a kind.
func (f *fleet) first(kind cluster.Kind) *cluster.Service { return f.Running(kind)[0] }

// replace drains a service, and returns its successor, which runs f.Binary. A gateway's keeps its address.
func (f *fleet) replace(old *cluster.Service) *cluster.Service {
	f.t.Helper()
	if old.Kind == cluster.Gateway {
		old.Stop()
		return f.Restart(old)
	}
	successor := f.Start(old.Kind)
	old.Stop()
	return successor
}

// patient returns a context with the generous deadline of every wait.
func (f *fleet) patient() context.Context {
	ctx, cancel := context.WithTimeout(f.t.Context(), cluster.Patience)
	f.t.Cleanup(cancel)
	return ctx
}

func (f *fleet) api() client.Gateway { return client.Gateway{URL: f.URLs()[0]} }

// token signs a user in as an operator's backend would. The user's session is "u-" and the name.
func (f *fleet) token(user string) string {
	f.t.Helper()
	claims := jwt.MapClaims{"iss": jwtIssuer, "aud": "roomtide", "sub": user, "name": user, "exp": time.Now().Add(time.Hour).Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(jwtSecret))
	must(f.t, err)
	return token
}

// create makes a room, with a user as its first player.
func (f *fleet) create(user string, request proto.RoomRequest) *viewer {
	f.t.Helper()
	made, err := f.api().CreateRoom(f.patient(), f.token(user), request)
	must(f.t, err)
	return f.join(client.Config{Token: f.token(user), Room: made.Room})
}

// answer is a response to an HTTP request.
type answer struct {
	status      int
	contentType string
	body        []byte
}

func (f *fleet) request(method, url, token, body string) answer {
	f.t.Helper()
	request, err := http.NewRequestWithContext(f.patient(), method, url, strings.NewReader(body))
	must(f.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	must(f.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must(f.t, err)
	contentType, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
	return answer{response.StatusCode, contentType, content}
}

// put changes something through the admin API.
func (f *fleet) put(route string, value any) {
	f.t.Helper()
	body, err := json.Marshal(value)
	must(f.t, err)
	if a := f.request(http.MethodPut, f.first(cluster.Gateway).OpsURL+"/admin/v1/"+route, cluster.AdminToken, string(body)); a.status != http.StatusOK {
		f.t.Fatalf("PUT %s: %d %s", route, a.status, a.body)
	}
}
