package cluster

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

var opsClient = &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// Service is a running gateway, worker, matchmaker or dev process.
type Service struct {
	*child
	Kind Kind
	// Addr is the host and port of the public listener, and URL is "http://"+Addr.
	// Both are empty for a worker or a matchmaker.
	Addr, URL string
	OpsURL    string
}

// Get requests a path of the ops listener, with the admin token. The status is 0
// if there was no answer.
func (s *Service) Get(path string) (status int, body string) { return get(s.OpsURL + path) }

func get(url string) (status int, body string) {
	req, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return 0, err.Error()
	}
	req.Header.Set("Authorization", "Bearer "+AdminToken)
	resp, err := opsClient.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		return 0, err.Error()
	}
	return resp.StatusCode, string(text)
}

func (s *Service) mustGet(path string) string {
	s.t.Helper()
	status, body := s.Get(path)
	if status != http.StatusOK {
		s.t.Fatalf("%s: GET %s: %d %s", s.Name, path, status, body)
	}
	return body
}

// Ready reports whether /readyz answers 200.
func (s *Service) Ready() bool {
	status, _ := s.Get("/readyz")
	return status == http.StatusOK
}

// WaitReady waits until Ready.
func (s *Service) WaitReady() {
	s.t.Helper()
	s.await("to be ready", s.Ready)
}

// ID returns the id that the service logged when it started.
func (s *Service) ID() string {
	s.t.Helper()
	var entry struct{ Msg, ID string }
	Eventually(s.t, s.Name+" to log its id", func() bool {
		for line := range strings.Lines(s.Log()) {
			if json.Unmarshal([]byte(line), &entry) == nil && entry.Msg == "started" {
				return true
			}
		}
		return false
	})
	return entry.ID
}

// Metric sums the series of a metric that have all the given labels, each written
// as name=value. A histogram is read as NAME_sum or NAME_count. An unknown name is fatal.
func (s *Service) Metric(name string, labels ...string) (sum float64) {
	s.t.Helper()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(s.mustGet("/metrics")))
	check(s.t, err)
	family := families[name]
	if family == nil {
		family = families[strings.TrimSuffix(strings.TrimSuffix(name, "_sum"), "_count")]
	}
	if family == nil {
		s.t.Fatalf("%s has no metric %s", s.Name, name)
	}
	for _, m := range family.GetMetric() {
		matched := 0
		for _, l := range m.GetLabel() {
			if slices.Contains(labels, l.GetName()+"="+l.GetValue()) {
				matched++
			}
		}
		switch {
		case matched < len(labels):
		case m.GetHistogram() == nil:
			sum += m.GetCounter().GetValue() + m.GetGauge().GetValue() + m.GetUntyped().GetValue()
		case strings.HasSuffix(name, "_count"):
			sum += float64(m.GetHistogram().GetSampleCount())
		default:
			sum += m.GetHistogram().GetSampleSum()
		}
	}
	return sum
}

// Admin decodes the answer of an admin route, such as "rooms", into v.
func (s *Service) Admin(route string, v any) {
	s.t.Helper()
	check(s.t, json.Unmarshal([]byte(s.mustGet("/admin/v1/"+route)), v))
}

// Room is an entry of the admin route "rooms".
type Room struct {
	ID, Game, Worker string
	Players          int
}

// Rooms lists the fleet's rooms.
func (s *Service) Rooms() []Room {
	s.t.Helper()
	var page struct{ Rooms []Room }
	s.Admin("rooms", &page)
	return page.Rooms
}

// Result is an entry of the admin route "results".
type Result struct {
	Cursor, Room, Game string
	Result             json.RawMessage
}

// Results reads every stored result, oldest first.
func (s *Service) Results() (all []Result) {
	s.t.Helper()
	for cursor := ""; ; cursor = all[len(all)-1].Cursor {
		var page struct{ Results []Result }
		s.Admin("results?cursor="+url.QueryEscape(cursor), &page)
		if len(page.Results) == 0 {
			return all
		}
		all = append(all, page.Results...)
	}
}

// Owner waits until Redis names a running worker as the owner of a room, and returns it.
func (c *Cluster) Owner(room string) (owner *Service) {
	c.t.Helper()
	Eventually(c.t, "a running worker to own room "+room, func() bool {
		for _, r := range c.Running(Matchmaker)[0].Rooms() {
			for _, w := range c.Running(Worker) {
				if r.ID == room && r.Worker == w.ID() {
					owner = w
				}
			}
		}
		return owner != nil
	})
	return owner
}
