package wire

import (
	"encoding/json"
	"fmt"

	"github.com/roomtide/roomtide/proto"
)

var closeCodes = map[proto.Code]int{
	proto.CodeLeft: 1000,

	proto.CodeUnavailable: 4000, proto.CodeDraining: 4001, proto.CodeOverloaded: 4002,
	proto.CodeFleetFull: 4003, proto.CodeRateLimited: 4004, proto.CodeTimeout: 4005,

	proto.CodeBadRequest: 4100, proto.CodeUnauthorized: 4101, proto.CodeBanned: 4102,
	proto.CodeUnknownGame: 4103, proto.CodeUnknownRoom: 4104, proto.CodeRoomFull: 4105,
	proto.CodeSpectatorsFull: 4106, proto.CodeSeatLost: 4107, proto.CodeReplaced: 4108,
	proto.CodeKicked: 4109, proto.CodeRoomEnded: 4110, proto.CodeRoomFailed: 4111,
	proto.CodeRoomLocked: 4112, proto.CodeRefused: 4113, proto.CodeIdle: 4114, proto.CodeSpectatorsLocked: 4115, proto.CodeUnknownCode: 4116,
	proto.CodeMaintenance: 4117,
}

// CloseCode returns the WebSocket close code that goes with c.
func CloseCode(c proto.Code) int {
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

// Errorf returns an Error whose Retry follows from its code.
func Errorf(code proto.Code, format string, args ...any) *proto.Error {
	return &proto.Error{Code: code, Message: fmt.Sprintf(format, args...), Retry: Retryable(CloseCode(code))}
}

// GameOver is why a room ends when its own rules have ended it.
func GameOver(result json.RawMessage) *proto.Error {
	over := Errorf(proto.CodeRoomEnded, "the game is over")
	over.Result = result
	return over
}
