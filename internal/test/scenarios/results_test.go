package scenarios

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

func parseResult(t *testing.T, text []byte) (result testgame.Result) {
	t.Helper()
	must(t, json.Unmarshal(text, &result))
	return result
}

// endAll ends the viewers' rooms, whose first viewer must be a player, and checks their results.
func (f *fleet) endAll(viewers []*probe.Probe) {
	f.t.Helper()
	for _, group := range byRoom(viewers) {
		_ = group[0].Do(testgame.OpEnd, 2) // it fails if the room has ended already
	}
	f.reported(viewers)
}

// reported checks that each room's result is stored once, and is what its viewers are told.
func (f *fleet) reported(viewers []*probe.Probe) {
	f.t.Helper()
	for room, group := range byRoom(viewers) {
		told := parseResult(f.t, f.closed(group[0], proto.CodeRoomEnded).Result)
		stored := slices.DeleteFunc(f.admin().Results(), func(r cluster.Result) bool { return r.Room != room })
		if len(stored) != 1 || parseResult(f.t, stored[0].Result) != told || told.Room != room {
			f.t.Fatalf("room %s announced %+v and stored %s", room, told, stored)
		}
		for _, p := range group {
			if got := parseResult(f.t, f.closed(p, proto.CodeRoomEnded).Result); got != told {
				f.t.Fatalf("one viewer was told %+v and another %+v", told, got)
			}
		}
	}
}

func TestResultsAreReadByCursorBehindTheAdminToken(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Workers: 2})
	players := f.joinAll(5, func(_ int, c *probe.Config) { c.Options = probe.Options(1, 0) })
	var page struct {
		Results []cluster.Result
		Next    string
	}
	var read, want []string
	// The reader catches up after three results, and goes on from its cursor later.
	for _, batch := range [][]*probe.Probe{players[:3], players[3:]} {
		for _, p := range batch {
			f.endAll([]*probe.Probe{p})
			want = append(want, roomOf(p))
		}
		for more := true; more; more = len(page.Results) > 0 {
			f.admin().Admin("results?limit=2&cursor="+page.Next, &page)
			if len(page.Results) > 2 {
				t.Fatalf("a page of two holds %s", page.Results)
			}
			for _, r := range page.Results {
				read = append(read, r.Room)
			}
		}
	}
	if !slices.Equal(read, want) {
		t.Errorf("read the results of %q, want %q", read, want)
	}
	if reason := f.refusal(client.Config{Room: want[0]}); reason.Code != proto.CodeRoomEnded || parseResult(t, reason.Result).Room != want[0] {
		t.Errorf("a latecomer got %+v", *reason)
	}

	if status, body := f.admin().Get("/admin/v1/results?cursor=yesterday"); status != http.StatusBadRequest {
		t.Errorf("a malformed cursor got %d %s", status, body)
	}
	const route = "/admin/v1/results"
	for _, c := range []struct{ url, token string }{
		{f.admin().OpsURL, ""},
		{f.admin().OpsURL, "not-the-token"},
		{f.URLs()[0], cluster.AdminToken},
		{f.Start(matchmaker, "ROOMTIDE_ADMIN_TOKEN=").OpsURL, ""},
	} {
		req, err := http.NewRequestWithContext(f.patient(), http.MethodGet, c.url+route, nil)
		must(t, err)
		req.Header.Set("Authorization", "Bearer "+c.token)
		resp, err := http.DefaultClient.Do(req)
		must(t, err)
		resp.Body.Close()
		if resp.StatusCode/100 != 4 {
			t.Errorf("%s with token %q answered %s", req.URL, c.token, resp.Status)
		}
	}
}

func TestResultsExpire(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Flags: flags{worker: {"--result-ttl=3s"}}})
	p := f.join(client.Config{})
	began := time.Now()
	f.endAll([]*probe.Probe{p})
	f.eventually("the result to go", func() bool { return len(f.admin().Results()) == 0 && len(f.Redis.Keys("*:result*")) == 0 })
	if kept := time.Since(began); kept < 3*time.Second {
		t.Errorf("it was kept for %v", kept)
	}
}
