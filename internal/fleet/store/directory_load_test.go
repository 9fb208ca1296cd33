package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/proto"
)

func (r *rig) loaded(id string, share float64, rooms int, roomCost float64) {
	load := Load{Share: share, Cores: 1, Limit: 0.8, Measured: rooms}
	if roomCost > 0 {
		load.Games = map[string]GameLoad{"g": {Rooms: 1, Cores: roomCost}}
	}
	r.renew(Lease{Worker: id, Slots: 100, Length: time.Hour, Load: load})
}

// create returns the worker of a new room, or else the refusal.
func (r *rig) create(mayWait bool) string {
	r.workers++
	place, code := r.admit(fmt.Sprint("s", r.workers), admission.Request{Create: proto.AccessPublic, MayWait: mayWait}, spec, patient)
	return place.Owner.Worker + string(code)
}

func TestRoomsThatAWorkerHasYetToMeasureCountAgainstItsLimit(t *testing.T) {
	onEach(t, func(r *rig) {
		r.loaded("a", 0, 0, 0)
		for range 5 { // each is guessed at a fifth of a core
			r.equal(r.create(true), "a")
		}
		r.equal([]string{r.create(true), r.create(false)}, "[measuring a]")
		r.loaded("a", 0.55, 6, 0.1)
		r.equal([]string{r.create(true), r.create(true), r.create(true), r.create(false)}, "[a a measuring fleet_full]")
		r.loaded("a", 0.75, 8, 0.1)
		r.equal(r.create(true), proto.CodeFleetFull)
	})
}

func TestATransferGetsItsRoomWhateverTheLoad(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		r.loaded("w", 2, 1, 0.5)
		r.equal([]string{r.create(false), s.start().Owner.Worker}, "[fleet_full w]")
	})
}

func TestAWorkerThatReportsNoLoadDoesNotSeemTheIdlest(t *testing.T) {
	onEach(t, func(r *rig) {
		r.loaded("new", 0.5, 0, 0)
		r.loaded("old", 0, 0, 0)
		r.must(r.Store.redis.HDel(r.Context(), r.key("worker:old"), "load", "cores", "limit", "measured").Err())
		placed := map[string]int{}
		for range 10 {
			placed[r.create(false)]++
		}
		r.equal(placed, "map[new:5 old:5]")
	})
}

func TestALargeFleetIsSampledUntilItIsNearlyFull(t *testing.T) {
	onEach(t, func(r *rig) {
		const workers = 60
		for i := range workers {
			r.renew(Lease{Worker: fmt.Sprint(i), Slots: 1, Length: time.Duration(i+1) * time.Hour})
		}
		for i := range workers {
			var worker int
			_, err := fmt.Sscan(r.create(false), &worker)
			r.must(err)
			r.equal(worker >= workers-24, i < 24) // those that renewed last
		}
		r.equal(r.create(false), proto.CodeFleetFull)
	})
}
