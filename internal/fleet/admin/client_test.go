package admin

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/roomtide/roomtide/internal/fleet/store"
)

func TestListsRunOverPages(t *testing.T) {
	const total = 2*store.MaxPage + 5
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from, _ := strconv.Atoi(r.FormValue("cursor"))
		limit, _ := strconv.Atoi(r.FormValue("limit"))
		to := min(from+limit, total)
		next := strconv.Itoa(to)
		if to == total && r.URL.Path == "/admin/v1/rooms" {
			next = ""
		}
		entries := make([]struct{}, to-from)
		_ = json.NewEncoder(w).Encode(map[string]any{"rooms": entries, "results": entries, "next": next})
	}))
	defer server.Close()

	client := Client{URL: server.Listener.Addr().String()}
	for limit, want := range map[int]int{0: total, 3: 3, store.MaxPage + 1: store.MaxPage + 1, total + 1: total} {
		rooms, err := client.Rooms(t.Context(), "", "", limit)
		if err != nil || len(rooms.Rooms) != want {
			t.Errorf("a limit of %d gave %d rooms and %v, want %d", limit, len(rooms.Rooms), err, want)
		}
		results, err := client.Results(t.Context(), "", limit)
		if err != nil || len(results.Results) != want || results.Next != strconv.Itoa(want) {
			t.Errorf("a limit of %d gave %d results up to %q and %v, want %d", limit, len(results.Results), results.Next, err, want)
		}
	}
}
