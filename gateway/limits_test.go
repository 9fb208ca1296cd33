package gateway

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"testing"
	"time"
)

func TestAForwardedAddressCountsOnlyFromATrustedProxy(t *testing.T) {
	a := newAddresses(1, []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")})
	for _, c := range []struct{ peer, forwarded, want string }{
		{"198.51.100.7:1", "203.0.113.1", "198.51.100.7"},
		{"192.0.2.1:1", "203.0.113.1", "203.0.113.1"},
		{"192.0.2.1:1", "198.51.100.9, 203.0.113.1:5000,192.0.2.2", "203.0.113.1"},
		{"192.0.2.1:1", "203.0.113.1, unknown", "192.0.2.1"},
		{"192.0.2.1:1", "", "192.0.2.1"},
		{"[::ffff:192.0.2.1]:1", "2001:db8:1:2:3:4:5:6", "2001:db8:1:2::"},
	} {
		r := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.forwarded}}}
		if got := a.of(r).String(); got != c.want {
			t.Errorf("%q from %s counted as %s, not %s", c.forwarded, c.peer, got, c.want)
		}
	}
}

func TestEachAddressHasItsOwnSocketsAndGetsThemBack(t *testing.T) {
	a, one, two := newAddresses(2, nil), netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("192.0.2.2")
	opened := []bool{a.open(one) == nil, a.open(one) == nil, a.open(one) == nil, a.open(two) == nil}
	a.release(one)
	a.forgetIdle()
	opened = append(opened, a.open(one) == nil, a.open(one) == nil)
	if want := []bool{true, true, false, true, true, false}; !slices.Equal(opened, want) {
		t.Fatalf("opened %v, want %v", opened, want)
	}
}

func TestOnlyOwnAndListedOriginsAreAllowed(t *testing.T) {
	patterns := []string{"*.example.com", "https://Game.test/", "localhost:*", ""}
	for origin, want := range map[string]bool{
		"": true, "http://gateway.test:8080": true, "https://a.example.com": true, "https://game.test": true, "http://localhost:5173": true,
		"http://gateway.test:8081": false, "https://example.com.evil.test": false, "http://game.test": false, "null": false, "::": false,
	} {
		r := httptest.NewRequest(http.MethodGet, "http://gateway.test:8080/v1/ws", nil)
		r.Header.Set("Origin", origin)
		if originAllowed(r, patterns) != want {
			t.Errorf("origin %q: allowed should be %v", origin, want)
		}
	}
}

func TestOnlyRecentInputsAreSentAgain(t *testing.T) {
	var recent recentInputs
	const step = 10 * time.Millisecond
	for i := 100; i < 250; i++ {
		now := time.Duration(i) * step
		recent.add([]byte{byte(i)}, now)
		kept := slices.Concat(slices.Collect(recent.all(now))...)
		oldest := now - time.Duration(kept[0])*step
		if !slices.IsSorted(kept) || int(kept[0])+len(kept) != i+1 || oldest >= 2*recentSpan || oldest < recentSpan && kept[0] != 100 {
			t.Fatalf("at input %d it keeps %v", i, kept)
		}
	}
	if stale := slices.Collect(recent.all(250*step + 2*recentSpan)); len(stale) > 0 {
		t.Fatalf("after a silence it keeps %v", stale)
	}
}

func TestOneStallDoesNotMoveTheRoundTrip(t *testing.T) {
	f := flow{samples: [5]time.Duration{50, 2000, 48, 1000, 52}, sampled: 9}
	if got := fmt.Sprint(f.roundTrip(), (&flow{}).roundTrip()); got != "52ns 0s" {
		t.Fatal(got)
	}
}
