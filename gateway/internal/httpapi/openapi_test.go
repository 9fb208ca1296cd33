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

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

func description(t *testing.T) (doc *openapi3.T, operations []string) {
	doc, err := openapi3.NewLoader().LoadFromFile("../../openapi.yaml")
	if err == nil {
		err = doc.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	for path, item := range doc.Paths.Map() {
		for method := range item.Operations() {
			operations = append(operations, method+" "+path)
		}
	}
	slices.Sort(operations)
	return doc, operations
}

func TestOpenAPINamesExactlyTheRealRoutes(t *testing.T) {
	routes := append(slices.Collect(maps.Keys(new(API).routes(nil, nil))), socketRoute)
	slices.Sort(routes)
	if _, described := description(t); !slices.Equal(described, routes) {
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

// forbidUndescribed makes a field that a schema does not name an error.
func forbidUndescribed(s *openapi3.SchemaRef) {
	if s == nil {
		return
	}
	for _, property := range s.Value.Properties {
		s.Value.AdditionalProperties.Has = new(false)
		forbidUndescribed(property)
	}
	forbidUndescribed(s.Value.Items)
}

func TestEveryRouteAnswersAsOpenAPISays(t *testing.T) {
	doc, operations := description(t)
	router, err := legacy.NewRouter(doc)
	if err != nil {
		t.Fatal(err)
	}
	c := cluster.New(t, cluster.Config{Binary: probe.Binary(t)})
	url, token, succeeded := c.Start(cluster.Dev, "--region=eu").URL, "", map[string]bool{socketRoute: true}
	call := func(status int, method, path, body string) (answer map[string]any) {
		t.Helper()
		request, _ := http.NewRequestWithContext(t.Context(), method, url+path, strings.NewReader(body))
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Authorization", "Bearer "+token)
		route, parameters, err := router.FindRoute(request)
		if err != nil {
			t.Fatal(err)
		}
		input := &openapi3filter.RequestValidationInput{
			Request: request, PathParams: parameters, Route: route, Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
		}
		if err := openapi3filter.ValidateRequest(t.Context(), input); err != nil {
			t.Fatalf("%s %s: %v", method, path, err)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		for _, described := range route.Operation.Responses.Map() {
			for _, media := range described.Value.Content {
				forbidUndescribed(media.Schema)
			}
		}
		err = openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: input, Status: response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(text)),
		})
		if err != nil || response.StatusCode != status {
			t.Fatalf("%s %s answered %d %s: %v", method, path, response.StatusCode, text, err)
		}
		if open := route.Operation.Security != nil; token == "" && open == (status == http.StatusUnauthorized) {
			t.Fatalf("%s %s answered %d without a token", method, path, status)
		}
		succeeded[method+" "+route.Path] = succeeded[method+" "+route.Path] || status == http.StatusOK
		_ = json.Unmarshal(text, &answer) // the description itself is not JSON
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
	for _, operation := range operations {
		if !succeeded[operation] {
			t.Errorf("%s was never called with success", operation)
		}
	}
}
