package httpapi

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/token"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// A gateway asks for at most admissionsAtOnce newcomers' places at a time. Others wait for at most longestQueueing.
	admissionsAtOnce = 128
	longestQueueing  = 2500 * time.Millisecond
	// A join that needs a new room waits at most longestMeasuring for workers to report their load.
	longestMeasuring = time.Second
	measuringRetry   = 100 * time.Millisecond
	// roomsPerSocket is how many rooms an address may make in a minute, for each socket that it may have.
	roomsPerSocket = 2
	maxJoinData    = 1 << 10
)

// tokenCheck is a method of token.Authority.
type tokenCheck func(ctx context.Context, token string) (token.Identity, *proto.Error)

func (a *API) identify(ctx context.Context, check tokenCheck, text string, resuming bool) (token.Identity, *proto.Error) {
	who, refusal := check(ctx, text)
	if refusal == nil && who.ResumeOnly && !resuming {
		refusal = wire.Errorf(proto.CodeUnauthorized, "the token is good only for reconnecting")
	}
	if refusal != nil {
		a.tokensRefused.Inc()
	}
	return who, refusal
}

// pseudonym stands for an address in Redis. It is empty if addresses have no limits.
func (a *API) pseudonym(address netip.Addr) string {
	if a.flags.MaxPerAddress == 0 {
		return ""
	}
	mac := hmac.New(sha256.New, []byte(a.flags.Secret))
	mac.Write([]byte("guesser " + address.String()))
	return hex.EncodeToString(mac.Sum(nil)[:12])
}

// readCode returns a typed code as Redis has it, and who is charged if it is wrong: the address, or else the session.
func (a *API) readCode(typed string, address netip.Addr, session string) (code, guesser string, refusal *proto.Error) {
	code, ok := ident.ParseCode(typed)
	if !ok && typed != "" {
		return "", "", wire.Errorf(proto.CodeUnknownCode, "a code is %d letters and digits", ident.CodeLength)
	}
	if typed == "" {
		return code, session, nil
	}
	return code, cmp.Or(a.pseudonym(address), session), nil
}

// requestFor turns a client's join into a request to a matchmaker. The join travels whole,
// without its token and with its code, key and region in their plain forms.
func (a *API) requestFor(join proto.Join, who token.Identity, address netip.Addr) (admission.Request, *proto.Error) {
	code, guesser, refusal := a.readCode(join.Code, address, who.Session)
	key, badKey := admission.PlainKey(join.Key)
	if refusal = cmp.Or(refusal, badKey); len(join.Data) > maxJoinData {
		refusal = wire.Errorf(proto.CodeBadRequest, "a join's data is %d bytes, and the limit is %d", len(join.Data), maxJoinData)
	}
	join.Token = ""
	join.Key = key
	join.Code = code
	join.Region = cmp.Or(join.Region, a.flags.DefaultRegion)
	return admission.Request{Join: join, Profile: who.Profile, Guesser: guesser, Address: a.pseudonym(address), RoomsPerAddress: roomsPerSocket * a.flags.MaxPerAddress}, refusal
}

// CheckJoin checks a socket's first message.
func (a *API) CheckJoin(data []byte, text bool, address netip.Addr) (request admission.Request, refusal *proto.Error) {
	join, refusal := parseJoin(data, text)
	if refusal != nil {
		return request, refusal
	}
	who, refusal := a.identify(context.Background(), a.Tokens.Check, join.Token, join.Resume)
	if refusal != nil {
		return request, refusal
	}
	request, refusal = a.requestFor(*join, who, address)
	switch watches := join.Role == proto.RoleSpectator; {
	case !who.ResumeOnly, refusal != nil:
	case who.Room == "": // Redis gives a player who resumes only the seat that it has, but knows nothing of where a spectator was
		request.WatchOnly = watches
	case !watches: // a socket that ends during a transfer can leave the token a room ahead of the welcome
		request.Room = who.Room
	case who.Room != join.Room:
		a.tokensRefused.Inc()
		refusal = wire.Errorf(proto.CodeUnauthorized, "the token is good only for reconnecting to its own room")
	}
	return request, refusal
}

func parseJoin(data []byte, text bool) (*proto.Join, *proto.Error) {
	var message wire.ClientMessage
	if !text || json.Unmarshal(data, &message) != nil || message.Join == nil {
		return nil, wire.Errorf(proto.CodeBadRequest, `the first message must be text, like {"join":{"token":"…","game":"…"}}`)
	}
	join := message.Join
	join.Role = cmp.Or(join.Role, proto.RolePlayer)
	if join.Role != proto.RolePlayer && join.Role != proto.RoleSpectator {
		return nil, wire.Errorf(proto.CodeBadRequest, "role must be player or spectator")
	}
	return join, nil
}

// Admit asks any matchmaker for a place. Newcomers queue here first, so that a crowd does not
// fill the matchmakers' queues with requests that time out, nor hold up those who resume.
func (a *API) Admit(ctx context.Context, request admission.Request) (admission.Place, *proto.Error) {
	if !request.Resume || request.Role != proto.RolePlayer {
		queued, cancel := context.WithTimeout(ctx, longestQueueing)
		defer cancel()
		if a.admitting.Acquire(queued, 1) != nil {
			return admission.Place{}, wire.Errorf(proto.CodeOverloaded, "too many are joining through this gateway just now")
		}
		defer a.admitting.Release(1)
	}
	ctx, cancel := context.WithTimeout(ctx, bus.RequestTimeout)
	defer cancel()
	request.Replaces = admission.NoSeat
	for waitUntil := a.env.Clock.Now() + longestMeasuring; ; {
		request.MayWait = a.env.Clock.Now() < waitUntil
		place, refusal := bus.Admit.Request(ctx, a.env.Bus, bus.Matchmakers, request)
		switch {
		case refusal != nil && refusal.Code == admission.CodeSeated:
			request.Replaces = refusal.Message
		case refusal != nil && refusal.Code == admission.CodeMeasuring:
			a.env.Clock.Sleep(ctx, measuringRetry)
		default:
			return place, refusal
		}
	}
}

func (a *API) postRoom(r *http.Request, who token.Identity) (any, error) {
	var body proto.RoomRequest
	if err := httpjson.Read(r, &body); err != nil {
		return nil, err
	}
	if body.Rematch != "" && !ident.Valid(body.Rematch) {
		return nil, wire.Errorf(proto.CodeBadRequest, "rematch is at most 64 letters, digits, dashes and underscores")
	}
	request, _ := a.requestFor(proto.Join{Game: body.Game, Options: body.Options, Region: body.Region}, who, a.Addresses.Of(r)) // it has nothing that is refused
	request.Create, request.Rematch = proto.AccessPublic, body.Rematch
	if body.Private || body.Rematch != "" {
		request.Create = proto.AccessPrivate
	}
	return a.reserve(request)
}

func (a *API) postSeat(r *http.Request, who token.Identity) (any, error) {
	var join proto.Join
	if err := httpjson.Read(r, &join); err != nil {
		return nil, err
	}
	request, refusal := a.requestFor(join, who, a.Addresses.Of(r))
	if refusal != nil {
		return nil, refusal
	}
	return a.reserve(request)
}

// reserve asks for a seat.
func (a *API) reserve(request admission.Request) (any, error) {
	request.Role = proto.RolePlayer // only a socket can watch or resume
	request.Resume = false
	request.Reservation = true
	place, refusal := a.Admit(context.Background(), request)
	if refusal != nil {
		return nil, refusal
	}
	query := url.Values{"room": {place.Room}}
	if place.Code != "" {
		query = url.Values{"code": {place.Code}}
	}
	return proto.Reservation{Room: place.Room, Game: place.Game, Code: place.Code, Invite: "/play/" + place.Game + "?" + query.Encode()}, nil
}

func (a *API) getCode(r *http.Request, who token.Identity) (any, error) {
	code, guesser, refusal := a.readCode(r.PathValue("code"), a.Addresses.Of(r), who.Session)
	if refusal != nil {
		return nil, refusal
	}
	return a.env.Store.Directory.LookUp(r.Context(), code, guesser)
}
