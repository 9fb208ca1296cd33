package release

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/proto"
)

func TestReleasedRoutesAnswerAsTheyDid(t *testing.T) {
	t.Parallel()
	checkKept(t, "routes.txt", routes(t, today))
}

// routes calls every route of a running fleet, and lists each one's status, content type and JSON fields.
// A route that is new in a release must be called here before that release is frozen.
// The socket's route has its test in each viewer that joins.
func routes(t *testing.T, v version) []string {
	tour := &tour{fleet: startFleet(t, v, 1), values: map[string]string{"game": tally}}
	tour.visitPages()
	tour.visitRooms()
	tour.visitQueues()
	tour.visitOps()
	tour.visitAdmin()
	return sorted(tour.lines)
}

// tour is a series of requests to a fleet.
type tour struct {
	*fleet
	// values fill the {names} in routes and bodies.
	values map[string]string
	lines  []string
}

var routeValue = regexp.MustCompile(`\{(\w+)\}`)

// call notes the answer to a route such as "GET /v1/codes/{code}", and returns its fields if it is a JSON object.
func (r *tour) call(listener, url, token, route, body string) (fields map[string]any) {
	r.t.Helper()
	fill := func(text string) string {
		return routeValue.ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(r.values[strings.Trim(name, "{}")], "unknown") })
	}
	method, path, _ := strings.Cut(route, " ")
	a := r.request(method, url+fill(path), token, fill(body))
	name := fmt.Sprintf("%s %s %d", listener, route, a.status)
	r.lines = append(r.lines, name+" "+a.contentType)
	if json.Unmarshal(a.body, &fields) == nil {
		r.lines = append(r.lines, jsonFields(name+" ", fields)...)
	}
	if refusal, ok := fields["error"].(map[string]any); ok {
		r.lines = append(r.lines, fmt.Sprintf("%s refuses with %v", name, refusal["code"]))
	}
	return fields
}

func (r *tour) public(token, route, body string) map[string]any {
	r.t.Helper()
	return r.call("public", r.URLs()[0], token, route, body)
}

func (r *tour) admin(route, body string) map[string]any {
	r.t.Helper()
	return r.call("admin", r.first(cluster.Gateway).OpsURL, cluster.AdminToken, route, body)
}

func (r *tour) visitPages() {
	for _, route := range []string{"GET /", "GET /play/dots", "GET /favicon.ico", "GET /v1/builds/dots", "GET /v1/openapi.yaml", "GET /v1/games"} {
		r.public("", route, "")
	}
}

func (r *tour) visitRooms() {
	guest := fmt.Sprint(r.public("", "POST /v1/sessions", `{"name":"Guest"}`)["token"])
	r.values["code"] = fmt.Sprint(r.public(guest, "POST /v1/rooms", `{"game":"{game}","private":true,"region":"eu"}`)["code"])
	r.public(guest, "GET /v1/codes/{code}", "")
	r.public(r.token("friend"), "POST /v1/seats", `{"code":"{code}"}`)
	for _, user := range []string{"one", "two"} {
		r.public(r.token(user), "POST /v1/rooms", `{"game":"shooter","options":{"bots":"none"},"region":"eu"}`)
	}
	r.public("", "GET /v1/rooms?game=shooter&region=eu&open=true&options[bots]=none&limit=1", "")

	r.public("", "POST /v1/rooms", `{"game":"{game}"}`)
	r.public(guest, "POST /v1/rooms", `{"game":"unknown"}`)
	r.public(guest, "POST /v1/seats", `{"room":"unknown"}`)
	r.public("", "GET /v1/rooms?limit=0", "")
}

func (r *tour) visitQueues() {
	leader, member := r.token("leader"), r.token("member")
	r.values["code"] = fmt.Sprint(r.public(leader, "POST /v1/party", "")["code"])
	r.public(member, "POST /v1/party", `{"code":"{code}"}`)
	r.public(member, "GET /v1/codes/{code}", "")
	r.public(member, "POST /v1/tickets", `{"game":"{game}"}`)
	// A party plays on one team, so this ticket waits for another.
	r.values["ticket"] = fmt.Sprint(r.public(leader, "POST /v1/tickets", `{"game":"{game}","fresh":true}`)["id"])
	r.public(leader, "GET /v1/tickets/{ticket}", "")
	r.public(member, "GET /v1/party", "")
	r.public(leader, "DELETE /v1/tickets/{ticket}", "")
	r.public(member, "DELETE /v1/party", "")
	r.public(member, "GET /v1/party", "")
}

func (r *tour) visitOps() {
	for _, kind := range kinds {
		url := r.first(kind).OpsURL
		for _, route := range []string{"GET /healthz", "GET /readyz", "GET /metrics", "GET /admin/v1/bans"} {
			r.call("ops of "+string(kind), url, "", route, "")
		}
		r.call("ops of "+string(kind), url, cluster.AdminToken, "GET /admin/v1/bans", "")
	}
	profiled := r.Start(cluster.Matchmaker, "--pprof")
	r.call("ops with --pprof", profiled.OpsURL, "", "GET /debug/pprof/", "")
	r.call("ops with --pprof", profiled.OpsURL, "", "GET /debug/pprof/heap", "")
}

func (r *tour) visitAdmin() {
	r.end(r.create("winner", proto.RoomRequest{Game: tally}))
	r.admin("GET /admin/v1/results?limit=1", "")

	player := r.create("player", proto.RoomRequest{Game: tally})
	r.values["room"], r.values["session"], r.values["worker"] = player.Welcome().Room, "u-player", r.first(cluster.Worker).ID()
	r.join(client.Config{Room: r.values["room"], Spectate: true})
	cluster.Eventually(r.t, "a round trip to be measured, without which its field is left out", func() bool {
		_, text := r.first(cluster.Gateway).Get("/admin/v1/rooms/" + r.values["room"])
		return strings.Contains(text, "round_trip_ms")
	})
	r.admin("GET /admin/v1/workers", "")
	r.admin("GET /admin/v1/rooms?game={game}&limit=1", "")
	r.admin("GET /admin/v1/rooms?sort=slowest", "")
	r.admin("GET /admin/v1/rooms?sort=bytes", "")
	r.admin("GET /admin/v1/rooms/{room}", "")
	r.admin("GET /admin/v1/rooms/unknown", "")

	r.admin("PUT /admin/v1/sessions/{session}/ratings/{game}", `{"rating":1200}`)
	r.admin("POST /admin/v1/sessions/{session}/kick", `{"reason":"a test"}`)
	r.values["session"] = "u-cheat"
	r.admin("PUT /admin/v1/sessions/{session}/ban", `{"reason":"a test","seconds":3600}`)
	r.admin("GET /admin/v1/bans", "")
	r.public(r.token("cheat"), "POST /v1/seats", `{"game":"{game}"}`)
	r.admin("DELETE /admin/v1/sessions/{session}/ban", "")

	r.Start(cluster.Worker)
	stayer := r.join(client.Config{Room: r.values["room"]})
	r.admin("POST /admin/v1/rooms/{room}/move", "")
	awaitPlay(stayer)
	r.admin("POST /admin/v1/rooms/{room}/end", `{"reason":"a test"}`)
	r.admin("POST /admin/v1/workers/{worker}/drain", "")
}
