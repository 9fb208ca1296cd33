package httpapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/openapi"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

func TestOpenAPINamesExactlyTheRealRoutes(t *testing.T) {
	routes := append(slices.Collect(maps.Keys(new(API).routes(nil, nil))), socketRoute)
	slices.Sort(routes)
	if described := openapi.Load(t, "../../openapi.yaml").Operations; !slices.Equal(described, routes) {
		t.Fatalf("openapi.yaml has\n%q\nand the gateway has\n%q", described, routes)
	}
}

func TestAnUnknownRouteIsRefusedLikeAnythingElse(t *testing.T) {
	url := cluster.New(t, cluster.Config{Binary: probe.Binary(t)}).Start(cluster.Dev).URL
	for _, path := range []string{"/v1/nothing", "/v1/sessions"} { // the second takes only POST
		response, err := http.Get(url + path)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != http.StatusNotFound || !bytes.Contains(text, []byte(`"code":"not_found"`)) || !bytes.Contains(text, []byte("GET "+path)) {
			t.Errorf("GET %s: %s %s", path, response.Status, text)
		}
	}
}

func TestEveryRouteAnswersAsOpenAPISays(t *testing.T) {
	api, c := openapi.Load(t, "../../openapi.yaml"), cluster.New(t, cluster.Config{Binary: probe.Binary(t)})
	url, token := c.Start(cluster.Dev, "--region=eu").URL, ""
	call := func(status int, method, path, body string) (answer map[string]any) {
		t.Helper()
		_ = json.Unmarshal(api.Call(status, method, url+path, token, body), &answer) // the description itself is not JSON
		return answer
	}

	for _, path := range []string{"/v1/games", "/v1/rooms", "/v1/builds/teams", "/v1/openapi.yaml"} {
		call(200, "GET", path, "")
	}
	for _, operation := range []string{"POST /v1/rooms", "POST /v1/seats", "GET /v1/codes/x", "POST /v1/tickets", "GET /v1/tickets/x", "DELETE /v1/party"} {
		method, path, _ := strings.Cut(operation, " ")
		call(401, method, path, `{"game":"teams"}`)
	}
	token = call(200, "POST", "/v1/sessions", `{"name":"Ada"}`)["token"].(string)
	call(400, "POST", "/v1/rooms", `{"game":"teams","options":{"seats":1}}`)
	code := call(200, "POST", "/v1/rooms", `{"game":"teams","private":true,"region":"eu"}`)["code"]
	call(200, "GET", fmt.Sprint("/v1/codes/", code), "")
	call(200, "POST", "/v1/seats", fmt.Sprintf(`{"code":%q}`, code))
	call(404, "POST", "/v1/seats", `{"code":"nonsense"}`)
	call(404, "GET", "/v1/party", "")
	call(404, "POST", "/v1/party", `{"code":""}`)
	call(200, "GET", fmt.Sprint("/v1/codes/", call(200, "POST", "/v1/party", `{}`)["code"]), "")
	call(200, "DELETE", fmt.Sprint("/v1/tickets/", call(200, "POST", "/v1/tickets", `{"game":"teams"}`)["id"]), "")
	ticket := call(200, "POST", "/v1/tickets", `{"game":"teams","fresh":true,"options":{"teams":0,"min_players":1}}`)["id"]
	cluster.Eventually(t, "a match", func() bool {
		return call(200, "GET", fmt.Sprint("/v1/tickets/", ticket, "?wait=true"), "")["room"] != nil
	})
	call(200, "GET", "/v1/party?after=1", "")
	call(200, "DELETE", "/v1/party", "")
	if rooms := call(200, "GET", "/v1/rooms?game=teams&options[mode]=open&limit=5", "")["rooms"].([]any); len(rooms) != 1 {
		t.Errorf("the list is %v", rooms)
	}
	call(200, "POST", "/v1/seats", `{"game":"vault"}`)
	cluster.Eventually(t, "a listing", func() bool {
		return len(call(200, "GET", "/v1/rooms?listing[count]=0&asleep=false", "")["rooms"].([]any)) == 1
	})
	api.CheckAllSucceeded(socketRoute)
}
