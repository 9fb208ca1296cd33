package dev

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// proxyHeaders are added by proxies, and never by browsers.
var proxyHeaders = []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip"}

// onlyLocal keeps out other machines, which could read hidden state, and pages
// whose own name has been pointed at this one.
func onlyLocal(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = strings.Trim(r.Host, "[]")
		}
		named, _ := netip.ParseAddr(host)
		from, _ := netip.ParseAddrPort(r.RemoteAddr)
		if !from.Addr().Unmap().IsLoopback() || host != "localhost" && !named.IsLoopback() || proxied(r) {
			http.Error(w, "The inspector answers only on its own machine, at localhost or 127.0.0.1, and not through a proxy.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// proxied reports whether a request shows signs of a proxy. By default nginx adds no header, but speaks HTTP/1.0.
func proxied(r *http.Request) bool {
	return !r.ProtoAtLeast(1, 1) || slices.ContainsFunc(proxyHeaders, func(name string) bool { return r.Header[name] != nil })
}

// redirectTo sends a request to the same path on another listener, with its method and body.
func redirectTo(origin string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, origin+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	})
}
