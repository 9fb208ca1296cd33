package store

import (
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/proto"
)

func (r *rig) hostWithBots(bots bool) {
	_, err := r.Renew(r.Context(), Lease{Worker: "w", Slots: 3, Length: 9 * time.Hour, Games: []HostedGame{{Info: proto.GameInfo{Name: "g", Bots: bots}}}})
	r.must(err)
}

// lasts returns how long a room without players is kept, while a spectator stays for the given time.
func (r *rig) lasts(room string, stays time.Duration) (waited time.Duration) {
	const step = 5 * time.Second
	rules := SweepRules{EnforceTimeouts: true, EmptyAfter: 2 * step, WatchedFor: 10 * time.Minute, WaitForWorker: time.Hour}
	for ; len(r.sweep(rules)) == 0 && waited < time.Hour; waited += step {
		r.later(step)
		_, err := r.ReportSpectators(r.Context(), []Spectator{{room, "s", "c"}}, waited < stays)
		r.must(err)
	}
	return waited
}

func TestASpectatorGetsANewRoomOnlyOfAGameWithBots(t *testing.T) {
	onEach(t, func(r *rig) {
		r.hostWithBots(true)
		_, refused := r.watch("c", proto.Join{}, 0)
		r.equal(refused, proto.CodeUnknownRoom)
		first, _ := r.watch("c", proto.Join{}, 9)
		second, _ := r.watch("d", proto.Join{}, 9)
		r.equal([]any{first.Created, second.Room, r.seat("a").Room}, []any{true, first.Room, first.Room})
	})
}

func TestSpectatorsKeepARoomThatIsPrivateOrHasBots(t *testing.T) {
	for name, c := range map[string]struct {
		bots      bool
		access    proto.Access
		stays     time.Duration
		low, high time.Duration
	}{
		"public":                {false, proto.AccessPublic, time.Hour, 10 * time.Second, 15 * time.Second},
		"with bots":             {true, proto.AccessPublic, time.Minute, time.Minute, 80 * time.Second},
		"private":               {false, proto.AccessPrivate, time.Minute, 6 * time.Minute, 380 * time.Second},
		"watched without pause": {true, proto.AccessPublic, time.Hour, 10 * time.Minute, 620 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(r *rig) {
				r.hostWithBots(c.bots)
				p := r.enter("s", admission.Request{Create: c.access}, spec)
				r.enter("s", admission.Request{Join: proto.Join{Room: p.Room}, Inside: true, Spectator: "c"}, spec)
				left := &Roster{Departed: map[string]uint64{"s": p.Generation}}
				r.save("w", Write{Room: p.Room, Claim: r.claim(p.Room, "w"), Seq: 1, Checkpoint: []byte("c"), Roster: left})
				if lasted := r.lasts(p.Room, c.stays); lasted < c.low || lasted > c.high {
					r.Errorf("the room lasted %v", lasted)
				}
			})
		})
	}
}

func TestARoomThatOnlySpectatorsKeepGivesWayWhenSlotsRunOut(t *testing.T) {
	onEach(t, func(r *rig) {
		r.hostWithBots(true)
		watched, _ := r.watch("c", proto.Join{}, 9)
		rules := SweepRules{EnforceTimeouts: true, WatchedFor: time.Hour, WaitForWorker: time.Hour}
		r.equal(r.sweep(rules), "[]")
		for _, session := range []string{"a", "b", "c"} {
			r.admit(session, admission.Request{Create: proto.AccessPrivate}, spec, patient)
		}
		r.equal([]any{r.sweep(rules), r.room(watched.Room).Missing}, []any{[]ChangeKind{RoomEmptied}, true})
	})
}
