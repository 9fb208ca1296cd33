package client

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// buy starts a request, and returns how it stands.
func buy(ctx context.Context, room *Room, n int64) func() string {
	outcome := make(chan string, 1)
	go func() {
		answer, err := room.Request(ctx, "buy", func(f Fields) { f.SetInt("n", n) })
		var refusal *proto.Error
		switch {
		case errors.As(err, &refusal):
			outcome <- fmt.Sprint(refusal.Code, ": ", refusal.Message)
		case errors.Is(err, ErrUnanswered):
			outcome <- "unanswered"
		default:
			outcome <- fmt.Sprint(answer.Len("ids"), answer.Int("ids.1"), err)
		}
	}()
	synctest.Wait()
	return func() string {
		if synctest.Wait(); len(outcome) == 0 {
			return "waiting"
		}
		return <-outcome
	}
}

// answer sends an event that answers a request, or with a reason refuses it.
func (s *socket) answer(event, request uint32, id int64, reason string) {
	layout := &s.schema.Events[1]
	record := layout.NewRecord()
	reply := bind(layout, record)
	reply.SetInt("request", int64(request))
	reply.SetInt("refused", int64(len(reason)))
	reply.SetText("reason", reason)
	reply.SetInt("answer.ids.1", id)
	s.send(codec.AppendEvent(nil, event, s.schema.AppendEventBody(nil, codec.Event{Type: 1, Record: record}))...)
}

func TestEachRequestGetsItsOwnAnswerOnce(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		room, s := f.join(Config{OnEvent: func(e Event) { t.Errorf("an answer came as the event %s", e.Name) }})
		must(t, say(room, 1))
		first, second := buy(t.Context(), room, 2), buy(t.Context(), room, 3)
		s.answer(1, 3, 1<<62+1, "")
		s.answer(2, 3, 5, "")
		same(t, []string{first(), second()}, "[waiting 2 4611686018427387905 <nil>]")
		s.answer(3, 2, 0, "no gold")
		same(t, first(), "refused: no gold")
		_, err := room.Request(t.Context(), "say", nil)
		same(t, err, `the command "say" of dots has no answer: use Send`)
	})
}

func TestANewTimelineFailsTheRequestsThatWereTakenAndRenumbersTheRest(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		room, s := f.join(Config{})
		must(t, say(room, 1))
		taken, kept := buy(t.Context(), room, 2), buy(t.Context(), room, 3)
		s.send(wire.AppendAck(nil, wire.DownCommandAck, 2)...)
		s.welcome(proto.Welcome{Command: 2})
		same(t, []string{taken(), kept()}, "[waiting waiting]")
		s.transcript()
		s.welcome(proto.Welcome{Timeline: "new"})
		same(t, s.transcript(), "[command:1=3]")
		s.answer(1, 1, 7, "")
		same(t, []string{taken(), kept()}, "[unanswered 2 7 <nil>]")
	})
}

func TestARequestEndsWithItsContextOrAfter30SecondsOrWithTheRoom(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		room, s := f.join(Config{})
		long, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		plain, patient := buy(t.Context(), room, 1), buy(long, room, 2)
		for range 30 {
			same(t, plain(), "waiting")
			s.send(wire.DownPing, 1, 0)
			time.Sleep(time.Second)
		}
		same(t, []string{plain(), patient()}, "[unanswered waiting]")
		s.refuse(proto.CodeKicked)
		same(t, patient(), "unanswered")
	})
}
