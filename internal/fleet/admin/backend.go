package admin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/httpjson"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/token"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// The limits of what a game's backend sends.
const (
	maxBackendBody = 64 << 10
	maxPayload     = 16 << 10
	maxMessageKey  = 255
	defaultHold    = time.Minute
	maxHold        = time.Hour
	// patience is how long a request is repeated while its room is between workers, or Redis is away.
	patience = 10 * time.Second
)

// insist repeats a request for as long as its refusal is one that passes.
func insist[T any](ctx context.Context, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 400*time.Millisecond) {
		answer, err := request(ctx)
		refusal, refused := errors.AsType[*proto.Error](err)
		if err == nil || refused && refusal.Code != proto.CodeUnavailable || !clock.Sleep(ctx, pause) {
			return answer, err
		}
	}
}

// NewRoom is the body of POST /admin/v1/rooms.
type NewRoom struct {
	Game        string          `json:"game"`
	Key         string          `json:"key,omitempty"`
	Region      string          `json:"region,omitempty"`
	Options     json.RawMessage `json:"options,omitempty"`
	Payload     json.RawMessage `json:"payload,omitempty"`
	HoldSeconds float64         `json:"hold_seconds,omitempty"`
	Players     []NamedPlayer   `json:"players,omitempty"`
}

// NamedPlayer is a user of the backend's, by its token's Subject, or anyone by Session.
type NamedPlayer struct {
	Subject string `json:"subject,omitempty"`
	Session string `json:"session,omitempty"`
	Team    int    `json:"team,omitempty"`
}

func (n NewRoom) creation() (c admission.Creation, err error) {
	key, refusal := admission.PlainKey(n.Key)
	switch {
	case refusal != nil:
		return c, refusal
	case n.Game == "":
		return c, wire.Errorf(proto.CodeBadRequest, "name a game")
	case n.HoldSeconds < 0 || n.HoldSeconds > maxHold.Seconds():
		return c, wire.Errorf(proto.CodeBadRequest, "hold_seconds must be from 0 to %v", maxHold.Seconds())
	}
	c = admission.Creation{
		Room: ident.New(), Game: n.Game, Key: key, Region: n.Region, Options: n.Options, Payload: compact(n.Payload),
		Hold: cmp.Or(time.Duration(n.HoldSeconds*float64(time.Second)), defaultHold),
	}
	if len(c.Payload) > maxPayload {
		return c, wire.Errorf(proto.CodeBadRequest, "the payload is %d bytes, and the limit is %d", len(c.Payload), maxPayload)
	}
	for _, p := range n.Players {
		session := p.Session
		if p.Subject != "" {
			session = token.SessionOf(p.Subject)
		}
		if !ident.Valid(session) || p.Subject != "" && p.Session != "" {
			return c, wire.Errorf(proto.CodeBadRequest, `each player has either a "subject" or a "session"`)
		} else if slices.ContainsFunc(c.Players, func(other admission.Invited) bool { return other.Session == session }) {
			return c, wire.Errorf(proto.CodeBadRequest, "the player %.64q is named twice", cmp.Or(p.Subject, session))
		}
		c.Players = append(c.Players, admission.Invited{Session: session, Team: p.Team})
	}
	return c, nil
}

// compact takes valid JSON, and returns nil for null.
func compact(text json.RawMessage) json.RawMessage {
	var out bytes.Buffer
	if json.Compact(&out, text) != nil || out.String() == "null" {
		return nil
	}
	return out.Bytes()
}

func (a api) create(r *http.Request) (any, error) {
	var body NewRoom
	if err := httpjson.Read(r, &body); err != nil {
		return nil, err
	}
	creation, err := body.creation()
	if err != nil {
		return nil, err
	}
	return insist(r.Context(), func(ctx context.Context) (bus.Created, error) {
		return ask(ctx, a.bus, bus.Create, bus.Matchmakers, creation)
	})
}

func (a api) post(r *http.Request) (any, error) {
	var body json.RawMessage
	if err := httpjson.Read(r, &body); err != nil {
		return nil, err
	}
	key := strings.Trim(r.Header.Get("Idempotency-Key"), `" `)
	if len(key) > maxMessageKey || strings.ContainsFunc(key, func(c rune) bool { return c < ' ' || c > '~' }) {
		return nil, wire.Errorf(proto.CodeBadRequest, "Idempotency-Key is at most %d characters of ASCII", maxMessageKey)
	}
	return Post(r.Context(), a.bus, r.PathValue("id"), engine.Message{Name: r.PathValue("name"), Key: key, Body: body})
}

// Post returns once a room cannot lose a message. One without a key gets its own, so that repeating it here is harmless.
func Post(ctx context.Context, b *bus.Conn, room string, m engine.Message) (Done, error) {
	if m.Key, m.Body = cmp.Or(m.Key, ident.New()), compact(m.Body); m.Body == nil {
		m.Body = json.RawMessage("{}")
	}
	return insist(ctx, func(ctx context.Context) (Done, error) {
		done, err := Wake(ctx, b, room)
		if err == nil {
			_, err = askWorker(ctx, b, bus.Post, done.Worker, bus.PostRequest{Room: room, Message: m})
		}
		return Done{Room: room}, err
	})
}

// Wake gives a room a worker if it sleeps.
func Wake(ctx context.Context, b *bus.Conn, room string) (Done, error) {
	if !ident.Valid(room) {
		return Done{}, noSuchRoom(room)
	}
	owner, err := ask(ctx, b, bus.Wake, bus.Matchmakers, bus.RoomOrder{Room: room})
	return Done{Room: room, Worker: owner.Worker}, err
}
