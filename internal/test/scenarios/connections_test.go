package scenarios

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

// allQuote checks that every service is unready, and has logged why.
func (f *fleet) allQuote(words, logged string) {
	f.t.Helper()
	for _, s := range f.services() {
		f.Eventually(s.Name+" to quote "+words, func() bool {
			status, body := s.Get("/readyz")
			return status == http.StatusServiceUnavailable && strings.Contains(body, words)
		})
		if !slices.ContainsFunc(strings.Split(s.Log(), "\n"), func(line string) bool { return strings.Contains(line, logged) && strings.Contains(line, words) }) {
			f.t.Errorf("%s did not log %q with %q", s.Name, logged, words)
		}
	}
}

func (f *fleet) allRecover(logged string) {
	f.t.Helper()
	for _, s := range f.services() {
		s.WaitReady()
		if n := strings.Count(s.Log(), logged); n != 1 {
			f.t.Errorf("%s logged %q %d times", s.Name, logged, n)
		}
	}
	f.Playing(f.Join(client.Config{}))
}

func TestEveryServiceQuotesAnACLThatLacksACommand(t *testing.T) {
	t.Parallel()
	f := startExactly(t, cluster.Config{})
	must(t, f.Redis.Client.ACLSetUser(t.Context(), "default", "-time").Err())
	f.Launch(worker) // which cannot finish starting
	f.allQuote("(TIME)", "Redis refuses")
	must(t, f.Redis.Client.ACLSetUser(t.Context(), "default", "+time").Err())
	f.allRecover("Redis refuses")
}

func TestEveryServiceQuotesAFullRedis(t *testing.T) {
	t.Parallel()
	f := startExactly(t, cluster.Config{})
	gauges := func(full float64) {
		for _, s := range f.services() {
			if s.Metric("roomtide_redis_full") != full || s.Metric("roomtide_redis_up") != 1 {
				t.Errorf("%s does not show Redis as up, with redis_full at %v", s.Name, full)
			}
		}
	}
	must(t, f.Redis.Client.ConfigSet(t.Context(), "maxmemory", "1").Err())
	f.allQuote("OOM command not allowed", "Redis is full")
	gauges(1)
	must(t, f.Redis.Client.ConfigSet(t.Context(), "maxmemory", "0").Err())
	f.allRecover("Redis is full")
	gauges(0)
}

func TestRenewedCertificatesAreUsedAtTheNextConnection(t *testing.T) {
	t.Parallel()
	f := startExactly(t, cluster.Config{Secure: true})
	p := f.Join(client.Config{})
	f.Playing(p)
	f.NATS[0].Kill()
	f.Redis.Stop()
	f.RenewCerts()
	f.Redis.Start()
	f.NATS[0].Start()
	f.Playing(p, f.Join(client.Config{}))
}

// With -v, this prints how long the Sentinels and the services took.
func TestServicesOutliveAFrozenPrimaryAndAFrozenSentinel(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, cluster.Config{Binary: probe.Binary(t)})
	sentinels, url := c.StartSentinels(sized(1500*time.Millisecond, 5*time.Second))
	services := []*cluster.Service{c.Start(matchmaker, "--redis="+url), c.Start(worker, "--redis="+url, "--rooms=2"), c.Start(gateway, "--redis="+url)}
	clients := probe.NewClients(t, c, http.DefaultClient)
	p := clients.Join(client.Config{})
	clients.Playing(p)

	c.Redis.Freeze()
	sentinels[0].Freeze()
	frozen := time.Now()
	clients.Eventually("the promotion", func() bool { return c.Replica.Client.Set(t.Context(), "writable", 1, 0).Err() == nil })
	promoted := time.Since(frozen)
	for _, s := range services {
		clients.Eventually(s.Name+" to be back", func() bool { return strings.Contains(s.Log(), "Redis is back") && s.Ready() })
	}
	t.Logf("promoted after %v, and all back after %v", promoted, time.Since(frozen))
	clients.Playing(p, clients.Join(client.Config{}))
}
