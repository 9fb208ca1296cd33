package store

import (
	"context"
	"strings"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/proto"
)

var lookupScript = newScript("directory/look_up_code", "code")

// runWithCode runs a script that may need a new code, until it gets one that is free.
func (s *client) runWithCode(ctx context.Context, script script, args func(code string) []any) (row, error) {
	for {
		reply, err := s.run(ctx, script, args(ident.NewCode())...)
		if r := rowOf(reply); r.text(0) != "code_taken" {
			return r, err
		}
	}
}

// LookUp says what a code opens. A wrong one is charged to the guesser. A refusal is a *proto.Error.
func (s Directory) LookUp(ctx context.Context, code, guesser string) (proto.CodeInfo, error) {
	info := proto.CodeInfo{Code: code}
	reply, err := s.run(ctx, lookupScript, code, guesser)
	if err == nil {
		err = rowOf(reply).refusal()
	}
	id, isRoom := strings.CutPrefix(rowOf(reply).text(1), "room:")
	if info.Party = !isRoom; err != nil || info.Party {
		return info, err
	}
	rooms, err := s.Locate(ctx, id)
	if err != nil {
		return info, err
	} else if rooms[0].Missing {
		return info, row{string(proto.CodeUnknownCode)}.refusal()
	}
	info.Room = &rooms[0].RoomInfo
	return info, nil
}
