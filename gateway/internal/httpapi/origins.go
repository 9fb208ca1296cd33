package httpapi

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/roomtide/roomtide/internal/fleet/config"
	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// originAllowed reports whether the page behind a request may use this gateway:
// its own pages, those of the patterns, and clients that are not browsers. A
// pattern with a scheme is matched against the scheme too.
func originAllowed(r *http.Request, patterns []string) bool {
	origin := strings.ToLower(r.Header.Get("Origin"))
	if origin == "" {
		return true
	}
	u, err := url.Parse(origin)
	if err != nil {
		return false
	}
	if u.Host != "" && strings.EqualFold(u.Host, r.Host) {
		return true
	}
	for _, pattern := range patterns {
		target := u.Host
		if origin == "null" && pattern == config.FileOrigin { // what a file's page gives as its origin, except on some browsers' sockets
			target = config.FileOrigin
		} else if strings.Contains(pattern, "://") {
			target = u.Scheme + "://" + u.Host
		}
		if matches, _ := path.Match(pattern, target); matches {
			return true
		}
	}
	return false
}

// RefuseOrigin refuses a request from a page that may not use this gateway, and reports whether it did.
func (a *API) RefuseOrigin(w http.ResponseWriter, r *http.Request) bool {
	if originAllowed(r, a.origins) {
		return false
	}
	if a.originLogs.AllowN(a.env.Clock.Wall(), 1) {
		a.env.Log.Warn("a page was refused, because --origins lacks its origin", "origin", fmt.Sprintf("%.100s", r.Header.Get("Origin")))
	}
	httpjson.RefuseAs(w, http.StatusForbidden, wire.Errorf(proto.CodeUnauthorized,
		"pages from %.100q may not use this gateway: add their host to --origins", r.Header.Get("Origin")))
	return true
}

// checkOrigin refuses other sites' pages. They get CORS headers too, or they could not read why.
func (a *API) checkOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Add("Vary", "Origin")
		if origin := r.Header.Get("Origin"); origin != "" {
			h.Set("Access-Control-Allow-Origin", origin)
		}
		if r.Method != http.MethodOptions {
			if !a.RefuseOrigin(w, r) {
				next.ServeHTTP(w, r)
			}
			return
		}
		h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
		h.Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
	})
}
