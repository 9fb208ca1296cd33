package proto

import (
	"encoding/json"
	"fmt"
)

// Code names why a request was refused or a socket closed.
type Code string

// Codes after which the same request may succeed.
const (
	CodeUnavailable Code = "unavailable"  // Redis, NATS, a matchmaker or a worker did not answer
	CodeDraining    Code = "draining"     // the gateway is shutting down
	CodeOverloaded  Code = "overloaded"   // the gateway is at its connection cap
	CodeFleetFull   Code = "fleet_full"   // no worker has a free slot
	CodeRateLimited Code = "rate_limited" // too many messages, sockets or requests
	CodeTimeout     Code = "timeout"      // the client did not join, read or answer in time
)

// Codes after which a client must not retry by itself.
const (
	CodeLeft             Code = "left"
	CodeBadRequest       Code = "bad_request"
	CodeUnauthorized     Code = "unauthorized"
	CodeBanned           Code = "banned"
	CodeUnknownGame      Code = "unknown_game"
	CodeUnknownRoom      Code = "unknown_room"
	CodeRoomFull         Code = "room_full"
	CodeSpectatorsFull   Code = "spectators_full"
	CodeSeatLost         Code = "seat_lost"
	CodeReplaced         Code = "replaced"
	CodeKicked           Code = "kicked"
	CodeRoomEnded        Code = "room_ended"
	CodeRoomFailed       Code = "room_failed"
	CodeRoomLocked       Code = "room_locked"
	CodeRefused          Code = "refused" // by the game, whose reason is the message
	CodeIdle             Code = "idle"    // an idle player could not become a spectator
	CodeSpectatorsLocked Code = "spectators_locked"
	CodeUnknownCode      Code = "unknown_code"
)

// Codes that only HTTP requests get.
const (
	CodeNotFound       Code = "not_found"        // no such route, worker, player, ticket or party
	CodeSignInRequired Code = "sign_in_required" // guests are turned off
	CodePartyFull      Code = "party_full"
	CodeNotLeader      Code = "not_leader"
)

var closeCodes = map[Code]int{
	CodeLeft: 1000,

	CodeUnavailable: 4000, CodeDraining: 4001, CodeOverloaded: 4002,
	CodeFleetFull: 4003, CodeRateLimited: 4004, CodeTimeout: 4005,

	CodeBadRequest: 4100, CodeUnauthorized: 4101, CodeBanned: 4102,
	CodeUnknownGame: 4103, CodeUnknownRoom: 4104, CodeRoomFull: 4105,
	CodeSpectatorsFull: 4106, CodeSeatLost: 4107, CodeReplaced: 4108,
	CodeKicked: 4109, CodeRoomEnded: 4110, CodeRoomFailed: 4111,
	CodeRoomLocked: 4112, CodeRefused: 4113, CodeIdle: 4114, CodeSpectatorsLocked: 4115, CodeUnknownCode: 4116,
}

// CloseCode returns the WebSocket close code that goes with c.
func (c Code) CloseCode() int {
	if n, ok := closeCodes[c]; ok {
		return n
	}
	return 4199
}

// Retryable reports whether a client should reconnect after a socket closed
// with the given WebSocket code. A lost link, which has no code, is retryable.
func Retryable(closeCode int) bool {
	const normal, tooBig = 1000, 1009
	return closeCode != normal && closeCode != tooBig && (closeCode < 4100 || closeCode > 4999)
}

// Error is a refusal: the body of a failed HTTP request, or the last message
// before a gateway closes a socket.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Retry says whether trying again can help.
	Retry bool `json:"retry"`
	// Result is what the game ended its room with, if it did.
	Result json.RawMessage `json:"result,omitempty"`
}

// Errorf returns an Error whose Retry follows from its code.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Retry: Retryable(code.CloseCode())}
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }
