package sim_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

func TestResultsAreReadByCursorBehindTheAdminToken(t *testing.T) {
	simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
		players := f.JoinAll(5, func(_ int, c *probe.Config) { c.Options = probe.Options(1, 0) })
		var page struct {
			Results []cluster.Result
			Next    string
		}
		var read, want []string
		// The reader catches up after three results, and goes on from its cursor later.
		for _, batch := range [][]*probe.Probe{players[:3], players[3:]} {
			for _, p := range batch {
				f.EndAll([]*probe.Probe{p})
				want = append(want, p.RoomID())
			}
			for more := true; more; more = len(page.Results) > 0 {
				f.Admin().Admin("results?limit=2&cursor="+page.Next, &page)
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
		if reason := f.Refusal(client.Config{Room: want[0]}); reason.Code != proto.CodeRoomEnded || probe.ParseResult(t, reason.Result).Room != want[0] {
			t.Errorf("a latecomer got %+v", *reason)
		}

		if status, body := f.Admin().Get("/admin/v1/results?cursor=yesterday"); status != http.StatusBadRequest {
			t.Errorf("a malformed cursor got %d %s", status, body)
		}
		const route = "/admin/v1/results"
		for _, c := range []struct{ url, token string }{
			{f.Admin().OpsURL, ""},
			{f.Admin().OpsURL, "not-the-token"},
			{f.URLs()[0], cluster.AdminToken},
			{f.Start(matchmaker, "--admin-token=").OpsURL, ""},
		} {
			req, err := http.NewRequestWithContext(f.Patient(), http.MethodGet, c.url+route, nil)
			must(t, err)
			req.Header.Set("Authorization", "Bearer "+c.token)
			resp, err := f.HTTP.Do(req)
			must(t, err)
			resp.Body.Close()
			if resp.StatusCode/100 != 4 {
				t.Errorf("%s with token %q answered %s", req.URL, c.token, resp.Status)
			}
		}
	})
}

func TestResultsExpire(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{worker: {"--result-ttl=3s"}}}, func(t *testing.T, f *fleet) {
		p := f.Join(client.Config{})
		began := time.Now()
		f.EndAll([]*probe.Probe{p})
		const slack = 250 * time.Millisecond // simredis expires keys that much early or late
		f.Sleep(3*time.Second - slack - time.Since(began))
		if len(f.Admin().Results()) != 1 {
			t.Fatal("the result went early")
		}
		gone := func() bool { return len(f.Admin().Results()) == 0 && len(f.Redis.Keys("*:result*")) == 0 }
		f.until("the result to go", gone)
		within(t, "the result was kept", 3*time.Second-slack, 3*time.Second+slack+2*tick+hops, time.Since(began))
	})
}
