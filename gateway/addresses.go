package gateway

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// maxAddresses bounds the table. When it is full, addresses with no socket are forgotten.
const maxAddresses = 1 << 21

// addresses limits what one client address may use: limit sockets, and limit
// requests a second in bursts of four times that. An address is never an identity.
type addresses struct {
	limit   int
	proxies []netip.Prefix

	mu    sync.Mutex
	usage map[netip.Addr]*addressUsage
}

type addressUsage struct {
	sockets  int
	requests *rate.Limiter
}

func newAddresses(limit int, proxies []netip.Prefix) *addresses {
	return &addresses{limit: limit, proxies: proxies, usage: map[netip.Addr]*addressUsage{}}
}

// of returns a request's client: the last hop that is not a trusted proxy. An
// IPv6 client is its /64, which one household commonly has to itself.
func (a *addresses) of(r *http.Request) netip.Addr {
	client := parseHop(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		next := parseHop(strings.TrimSpace(hop))
		if !next.IsValid() || !slices.ContainsFunc(a.proxies, func(p netip.Prefix) bool { return p.Contains(client) }) {
			break
		}
		client = next
	}
	if client.Is6() {
		return netip.PrefixFrom(client, 64).Masked().Addr()
	}
	return client
}

func parseHop(text string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap().WithZone("")
	}
	address, _ := netip.ParseAddr(text) // invalid if malformed
	return address.Unmap().WithZone("")
}

func (a *addresses) request(client netip.Addr) *proto.Error { return a.take(client, 0) }

// open counts a socket, to be matched by release unless it refuses.
func (a *addresses) open(client netip.Addr) *proto.Error { return a.take(client, 1) }

func (a *addresses) take(client netip.Addr, sockets int) *proto.Error {
	if a.limit == 0 {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	u := a.usage[client]
	if u == nil {
		if len(a.usage) >= maxAddresses {
			a.forget(func(*addressUsage) bool { return true })
		}
		u = &addressUsage{requests: rate.NewLimiter(rate.Limit(a.limit), max(4*a.limit, 20))}
		a.usage[client] = u
	}
	if !u.requests.Allow() {
		return wire.Errorf(proto.CodeRateLimited, "more than %d requests a second from this address (--max-per-address)", a.limit)
	}
	if u.sockets+sockets > a.limit {
		return wire.Errorf(proto.CodeRateLimited, "more than %d sockets from this address (--max-per-address)", a.limit)
	}
	u.sockets += sockets
	return nil
}

func (a *addresses) release(client netip.Addr) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if u := a.usage[client]; u != nil {
		u.sockets--
	}
}

func (a *addresses) forgetIdle() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.forget(func(u *addressUsage) bool { return u.requests.Tokens() >= float64(u.requests.Burst()) })
}

func (a *addresses) forget(idle func(*addressUsage) bool) {
	for client, u := range a.usage {
		if u.sockets == 0 && idle(u) {
			delete(a.usage, client)
		}
	}
}
