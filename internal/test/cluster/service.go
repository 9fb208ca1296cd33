package cluster

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

var opsClient = &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// Service is a running gateway, worker, matchmaker or dev process.
type Service struct {
	*child
	Ops
	Kind Kind
	// Addr is the host and port of the public listener, and URL is "http://"+Addr.
	// Both are empty for a worker or a matchmaker.
	Addr, URL string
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
