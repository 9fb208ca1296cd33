package gateway

import (
	"net/http"
	"net/url"
	"path"
	"strings"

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
		pattern, target := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(pattern)), "/"), u.Host
		if strings.Contains(pattern, "://") {
			target = u.Scheme + "://" + u.Host
		}
		if matches, _ := path.Match(pattern, target); matches && pattern != "" {
			return true
		}
	}
	return false
}

func refuseOrigin(w http.ResponseWriter, r *http.Request) {
	httpjson.RefuseAs(w, http.StatusForbidden, wire.Errorf(proto.CodeUnauthorized,
		"pages from %.100q may not use this gateway: add their host to --origins", r.Header.Get("Origin")))
}

// checkOrigin refuses other sites' pages, and gives the allowed ones their CORS headers.
func (g *gateway) checkOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Add("Vary", "Origin")
		if !originAllowed(r, g.flags.Origins) {
			refuseOrigin(w, r)
			return
		}
		if origin := r.Header.Get("Origin"); origin != "" {
			h.Set("Access-Control-Allow-Origin", origin)
		}
		if r.Method != http.MethodOptions {
			next.ServeHTTP(w, r)
			return
		}
		h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
		h.Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
	})
}
