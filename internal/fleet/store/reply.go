package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// run runs a script, and returns its reply or its refusal.
func run[Reply any](ctx context.Context, c *client, s script, a args, more ...any) (reply Reply, err error) {
	raw, err := c.eval(ctx, s, a, more...)
	if err != nil {
		return reply, err
	}
	return readReply[Reply](c, s, raw)
}

// readReply reads what reply or refuse in base.lua wrote.
func readReply[Reply any](c *client, s script, raw any) (reply Reply, err error) {
	var value any
	if err := json.Unmarshal(fmt.Append(nil, raw), &value); err != nil {
		return reply, c.failed(s.name, err)
	}
	if fields, _ := value.(map[string]any); fields["Refusal"] != nil {
		return reply, refusal(proto.Code(fmt.Sprint(fields["Refusal"])), fmt.Sprint(fields["Message"]))
	}
	reply, err = decodeAs[Reply](value)
	return reply, c.failed(s.name, err)
}

// decodeAs returns a value as a T, or else a zero T and an error.
func decodeAs[T any](value any) (none T, err error) {
	var out T
	if err := decode(value, reflect.ValueOf(&out).Elem()); err != nil {
		return none, err
	}
	return out, nil
}

// decode fills out from part of a reply. It is stricter than encoding/json, in that a
// struct needs every one of its fields, under its Go name, but for those tagged store:"-". In other ways it suits Lua:
//   - A nil pointer is false, and an empty list may be an empty object.
//   - A number may be a string, and a time is a number of milliseconds.
//   - A string in place of a struct or a map is stored JSON.
func decode(value any, out reflect.Value) error {
	text, isText := value.(string)
	if number, ok := value.(float64); ok && number < 1e14 {
		text = strconv.FormatFloat(number, 'f', -1, 64) // a larger one has lost digits
	}
	fields, isObject := value.(map[string]any)
	list, isList := value.([]any)
	switch kind := out.Kind(); {
	case value == nil:
		return errors.New("missing")
	case kind == reflect.Pointer && value == false:
	case kind == reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		return decode(value, out.Elem())
	case kind == reflect.Bool && (value == true || value == false):
		out.SetBool(value == true)
	case kind == reflect.String && isText:
		out.SetString(text)
	case out.Type() == reflect.TypeFor[json.RawMessage]() && isText:
		out.SetBytes([]byte(text))
	case out.Type() == reflect.TypeFor[time.Time]():
		ms, err := strconv.ParseInt(text, 10, 64)
		out.Set(reflect.ValueOf(time.UnixMilli(ms).UTC()))
		return err
	case kind == reflect.Slice && (isList || isObject && len(fields) == 0):
		out.Set(reflect.MakeSlice(out.Type(), len(list), len(list))) // never nil, which an API would show as null
		for i, item := range list {
			if err := decode(item, out.Index(i)); err != nil {
				return err
			}
		}
	case kind == reflect.Struct && isObject:
		for field, target := range out.Fields() {
			part := fields[field.Name]
			if field.Tag.Get("store") == "-" {
				continue
			} else if field.Anonymous {
				part = fields
			}
			if err := decode(part, target); err != nil {
				return fmt.Errorf("%s: %w", field.Name, err)
			}
		}
	default:
		return json.Unmarshal([]byte(text), out.Addr().Interface())
	}
	return nil
}

var (
	// ErrLost means that the room has ended or belongs to a higher owner.
	ErrLost = errors.New("the room is not this worker's")
	// ErrOutdated means that Redis names a worker that has since given the room up, or may have.
	ErrOutdated = errors.New("the room's record is older than its worker's memory")
	// ErrBehind means that Redis lacks the journal that a handover follows on from.
	ErrBehind = errors.New("the room's journal has a gap")
	// ErrNoOtherRelease means that a new room has failed, and has no other release to try.
	ErrNoOtherRelease = errors.New("no worker of another release is free")
	// ErrArchived means that a sleeping room's state must be put back from the archive first.
	ErrArchived = errors.New("the room's state is in the archive")
	// errDiscarded means that a room's state has been removed, since the room had ended.
	errDiscarded = errors.New("the room's state has been discarded")
	// errCodeTaken means that a new room or party needs another code.
	errCodeTaken = errors.New("the code is in use")
)

// SuspectError means that the room's last worker died just after recovering it, among that many rooms.
type SuspectError int

func (SuspectError) Error() string { return "the room may be what kills its workers" }

// AsleepError is the id of a room that must be woken before the request can be answered.
type AsleepError string

func (AsleepError) Error() string { return "the room is asleep" }

// Answered reports whether an owner's request got an answer from Redis, even if that is a refusal.
func Answered(err error) bool {
	_, suspect := errors.AsType[SuspectError](err)
	return err == nil || suspect || slices.ContainsFunc([]error{ErrLost, ErrOutdated, ErrBehind, ErrNoOtherRelease}, func(e error) bool { return errors.Is(err, e) })
}

var refusalMessages = map[proto.Code]string{
	proto.CodeBanned:           "this session is banned",
	proto.CodeUnknownRoom:      "there is no such room",
	proto.CodeUnknownCode:      "no room or party has that code",
	proto.CodeRateLimited:      "too many wrong codes: wait a minute",
	proto.CodeRoomFull:         "every seat in the room is taken",
	proto.CodeRoomLocked:       "the room is locked",
	proto.CodeSpectatorsFull:   "the room takes no more spectators",
	proto.CodeSpectatorsLocked: "the room is closed to spectators",
	proto.CodeSeatLost:         "the seat is no longer held",
	proto.CodeFleetFull:        "no worker has a free slot for a new room",
	proto.CodeUnavailable:      "the room is between workers",
	proto.CodeNotLeader:        "only the party's leader can queue it",
	proto.CodeOverloaded:       "the queue is full",
}

// refusal turns a script's code into an error. Without a message, the code's usual one is used.
func refusal(code proto.Code, message string) error {
	switch code {
	case "lost":
		return ErrLost
	case "suspect":
		among, _ := strconv.Atoi(message) // the script wrote a number
		return SuspectError(among)
	case "outdated":
		return ErrOutdated
	case "behind":
		return ErrBehind
	case "no_other_release":
		return ErrNoOtherRelease
	case "asleep":
		return AsleepError(message)
	case "archived":
		return ErrArchived
	case "discarded":
		return errDiscarded
	case "code_taken":
		return errCodeTaken
	case "ended":
		return decodeReason(message)
	}
	return wire.Errorf(code, "%s", cmp.Or(message, refusalMessages[code]))
}

// decodeReason reads why a room ended.
func decodeReason(text string) *proto.Error {
	reason := wire.Errorf(proto.CodeRoomEnded, "the room has ended")
	_ = json.Unmarshal([]byte(text), reason) // an unreadable reason leaves the general one
	return reason
}
