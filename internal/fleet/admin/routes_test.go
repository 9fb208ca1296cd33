package admin

import (
	"maps"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/internal/test/openapi"
)

func TestOpenAPINamesExactlyTheRealRoutes(t *testing.T) {
	if described, routes := openapi.Load(t, "openapi.yaml").Operations, slices.Sorted(maps.Keys(api{}.routes())); !slices.Equal(described, routes) {
		t.Fatalf("openapi.yaml has\n%q\nand the API has\n%q", described, routes)
	}
}
