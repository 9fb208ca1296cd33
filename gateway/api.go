package gateway

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/token"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

//go:embed openapi.yaml
var openAPI []byte

const socketRoute = "GET /v1/ws"

// api is every route under /v1 but the socket. A test holds openapi.yaml to it.
func (g *gateway) api(pages http.Handler) map[string]http.Handler {
	return map[string]http.Handler{
		"POST /v1/sessions":       httpjson.Handle(g.postSession),
		"GET /v1/games":           httpjson.Handle(g.getGames),
		"GET /v1/rooms":           httpjson.Handle(g.getRooms),
		"POST /v1/rooms":          g.signedIn(g.postRoom),
		"POST /v1/seats":          g.signedIn(g.postSeat),
		"GET /v1/codes/{code}":    g.signedIn(g.getCode),
		"POST /v1/tickets":        g.signedIn(g.postTicket),
		"GET /v1/tickets/{id}":    g.signedIn(g.getTicket),
		"DELETE /v1/tickets/{id}": g.signedIn(g.deleteTicket),
		"POST /v1/party":          g.signedIn(g.postParty),
		"GET /v1/party":           g.signedIn(g.getParty),
		"DELETE /v1/party":        g.signedIn(g.deleteParty),
		"GET /v1/builds/{game}":   pages,
		"GET /v1/openapi.yaml": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/yaml")
			_, _ = w.Write(openAPI) // a failure means that the caller has gone
		}),
	}
}

func (g *gateway) routes(pages http.Handler) http.Handler {
	api := http.NewServeMux()
	for pattern, handler := range g.api(pages) {
		api.Handle(pattern, handler)
	}
	api.Handle("/", httpjson.Handle(func(r *http.Request) (any, error) {
		return nil, wire.Errorf(proto.CodeNotFound, "there is no route %.100q: see /v1/openapi.yaml", r.Method+" "+r.URL.Path)
	}))
	mux := http.NewServeMux()
	mux.HandleFunc(socketRoute, g.upgrade)
	mux.Handle("/v1/", g.checkOrigin(g.limitRequests(api)))
	mux.Handle("/", pages)
	return mux
}

func (g *gateway) limitRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusal := g.addresses.request(g.addresses.of(r)); refusal != nil {
			g.metrics.requestsRefused.Inc()
			httpjson.Refuse(w, refusal)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// signedIn answers the bearer of a valid token.
func (g *gateway) signedIn(f func(*http.Request, token.Identity) (any, error)) http.Handler {
	return httpjson.Handle(func(r *http.Request) (any, error) {
		who, refusal := g.identify(r.Context(), httpjson.Bearer(r), false)
		if refusal != nil {
			return nil, refusal
		}
		return f(r, who)
	})
}

func (g *gateway) identify(ctx context.Context, text string, resuming bool) (token.Identity, *proto.Error) {
	who, refusal := g.tokens.Check(ctx, text)
	if refusal == nil && who.ResumeOnly && !resuming {
		refusal = wire.Errorf(proto.CodeUnauthorized, "the token is good only for reconnecting")
	}
	if refusal != nil {
		g.metrics.tokensRefused.Inc()
	}
	return who, refusal
}

// readCode returns a typed code as Redis has it, and who is charged if it is wrong:
// the address, which is not stored as it is, or the session if addresses have no limits.
func (g *gateway) readCode(typed string, address netip.Addr, session string) (code, guesser string, refusal *proto.Error) {
	code, ok := ident.ParseCode(typed)
	if !ok && typed != "" {
		return "", "", wire.Errorf(proto.CodeUnknownCode, "a code is %d letters and digits", ident.CodeLength)
	}
	if typed == "" || g.flags.MaxPerAddress == 0 {
		return code, session, nil
	}
	mac := hmac.New(sha256.New, []byte(g.flags.Secret))
	mac.Write([]byte("guesser " + address.String()))
	return code, hex.EncodeToString(mac.Sum(nil)[:12]), nil
}

func (g *gateway) region(asked string) string { return cmp.Or(asked, g.flags.DefaultRegion) }

func (g *gateway) postSession(r *http.Request) (any, error) {
	var body struct {
		Name string `json:"name"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return nil, err
	}
	session, err := g.tokens.Guest(body.Name, g.Clock.Wall())
	if err == nil {
		g.metrics.sessions.Inc()
	}
	return session, err
}

func (g *gateway) postRoom(r *http.Request, who token.Identity) (any, error) {
	var body proto.RoomRequest
	if err := httpjson.Read(r, &body); err != nil {
		return nil, err
	}
	request := admission.Request{Profile: who.Profile, Join: proto.Join{Game: body.Game, Options: body.Options, Region: g.region(body.Region)}, Create: proto.AccessPublic}
	if body.Private {
		request.Create = proto.AccessPrivate
	}
	return g.reserve(request)
}

func (g *gateway) postSeat(r *http.Request, who token.Identity) (any, error) {
	var body struct {
		Game    string          `json:"game"`
		Room    string          `json:"room"`
		Code    string          `json:"code"`
		Region  string          `json:"region"`
		Options json.RawMessage `json:"options"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return nil, err
	}
	code, guesser, refusal := g.readCode(body.Code, g.addresses.of(r), who.Session)
	if refusal != nil {
		return nil, refusal
	}
	return g.reserve(admission.Request{
		Profile: who.Profile, Guesser: guesser, Join: proto.Join{Game: body.Game, Room: body.Room, Code: code, Options: body.Options, Region: g.region(body.Region)},
	})
}

func (g *gateway) reserve(request admission.Request) (any, error) {
	place, refusal := g.admit(request)
	if refusal != nil {
		return nil, refusal
	}
	query := url.Values{"room": {place.Room}}
	if place.Code != "" {
		query = url.Values{"code": {place.Code}}
	}
	return proto.Reservation{Room: place.Room, Game: place.Game, Code: place.Code, Invite: "/play/" + place.Game + "?" + query.Encode()}, nil
}

func (g *gateway) admit(request admission.Request) (admission.Place, *proto.Error) {
	ctx, cancel := context.WithTimeout(context.Background(), bus.RequestTimeout)
	defer cancel()
	return bus.Admit.Request(ctx, g.Bus, bus.Matchmakers, request)
}

func (g *gateway) getCode(r *http.Request, who token.Identity) (any, error) {
	code, guesser, refusal := g.readCode(r.PathValue("code"), g.addresses.of(r), who.Session)
	if refusal != nil {
		return nil, refusal
	}
	return g.Store.Directory.LookUp(r.Context(), code, guesser)
}
