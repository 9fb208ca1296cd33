// Package openapi holds an HTTP API to its description.
package openapi

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
)

// Checker makes requests for a test, and fails it for any request or answer that is not as described.
type Checker struct {
	// Operations are all that are described, like "GET /v1/rooms", in order.
	Operations []string

	t         *testing.T
	router    routers.Router
	succeeded map[string]bool
}

// Load reads a description.
func Load(t *testing.T, path string) *Checker {
	c := &Checker{t: t, succeeded: map[string]bool{}}
	doc, err := openapi3.NewLoader().LoadFromFile(path)
	if err == nil {
		c.router, err = legacy.NewRouter(doc) // which validates it
	}
	if err != nil {
		t.Fatal(err)
	}
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			c.Operations = append(c.Operations, method+" "+path)
			for _, response := range operation.Responses.Map() {
				for _, media := range response.Value.Content {
					forbidUndescribed(media.Schema)
				}
			}
		}
	}
	slices.Sort(c.Operations)
	return c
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

// Call makes a request that must get a status, and returns the answer. A body is JSON, or else gzip.
func (c *Checker) Call(status int, method, url, token, body string) []byte {
	t := c.t
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, bytes.NewReader([]byte(body)))
	request.Header.Set("Content-Type", "application/json")
	zipped := http.DetectContentType([]byte(body)) == "application/x-gzip"
	request.Header.Set("Authorization", "Bearer "+token)
	route, parameters, err := c.router.FindRoute(request)
	if err != nil {
		t.Fatal(err)
	}
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route, Options: &openapi3filter.Options{
		AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, ExcludeRequestBody: zipped,
	}}
	if err := openapi3filter.ValidateRequest(t.Context(), input); err != nil {
		t.Fatalf("%s %s: %v", method, url, err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	err = openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(text)),
		Options: &openapi3filter.Options{ExcludeResponseBody: response.Header.Get("Content-Type") == "application/gzip"},
	})
	if err != nil || response.StatusCode != status {
		t.Fatalf("%s %s answered %d %s: %v", method, url, response.StatusCode, text, err)
	}
	if open := route.Operation.Security != nil; token == "" && open == (status == http.StatusUnauthorized) {
		t.Fatalf("%s %s answered %d without a token", method, url, status)
	}
	c.succeeded[method+" "+route.Path] = c.succeeded[method+" "+route.Path] || status == http.StatusOK
	return text
}

// CheckAllSucceeded fails for each operation that no Call has had a 200 from, but for some.
func (c *Checker) CheckAllSucceeded(except ...string) {
	for _, operation := range c.Operations {
		if !c.succeeded[operation] && !slices.Contains(except, operation) {
			c.t.Errorf("%s was never called with success", operation)
		}
	}
}
