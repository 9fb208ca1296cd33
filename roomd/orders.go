package roomd

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// serveOrders answers the requests of the admin API and of matchmakers until the returned function is called.
func (w *worker) serveOrders() (stop func(), err error) {
	self := bus.Worker(w.ID)
	var stops []func()
	serve := func(stop func(), failure error) {
		if failure == nil {
			stops = append(stops, stop)
		}
		err = cmp.Or(err, failure)
	}
	serve(bus.Inspect.Serve(w.Bus, self, w.inspect))
	serve(bus.MoveRoom.Serve(w.Bus, self, w.moveRoom))
	serve(bus.EndRoom.Serve(w.Bus, self, w.endRoom))
	serve(bus.Offer.Serve(w.Bus, self, w.offer))
	serve(bus.Kick.Serve(w.Bus, self, w.kick))
	serve(bus.Drain.Serve(w.Bus, self, func(context.Context, struct{}) (struct{}, *proto.Error) {
		w.startDrain(nil)
		return struct{}{}, nil
	}))
	return func() {
		var stopping sync.WaitGroup
		for _, stop := range stops {
			stopping.Go(stop)
		}
		stopping.Wait()
	}, err
}

var errNotHere = wire.Errorf(proto.CodeUnavailable, "the room is between workers, or busy")

// inRoom runs f on a room's goroutine. What f writes may be read only if it returns nil.
func (w *worker) inRoom(ctx context.Context, id string, f func(*room)) *proto.Error {
	if r := w.find([]byte(id)); r == nil || !r.order(ctx, func() { f(r) }) {
		return errNotHere
	}
	return nil
}

func (w *worker) inspect(ctx context.Context, o bus.RoomOrder) ([]bus.RoomReport, *proto.Error) {
	if o.Room != "" {
		var report bus.RoomReport
		if err := w.inRoom(ctx, o.Room, func(r *room) { report = r.report(true) }); err != nil {
			return nil, err
		}
		return []bus.RoomReport{report}, nil
	}
	// Rooms are asked all at once, so that a slow one does not hide the others.
	ctx, cancel := context.WithTimeout(ctx, bus.RequestTimeout*3/4)
	defer cancel()
	rooms := w.appendRooms(nil)
	answers := make(chan bus.RoomReport, len(rooms))
	var asking sync.WaitGroup
	for _, r := range rooms {
		asking.Go(func() { r.order(ctx, func() { answers <- r.report(false) }) })
	}
	asking.Wait()
	reports := make([]bus.RoomReport, len(answers))
	for i := range reports {
		reports[i] = <-answers
	}
	return reports, nil
}

func (r *room) report(withRoster bool) bus.RoomReport {
	t := r.usage.recent()
	report := bus.RoomReport{
		ID: r.id, Build: r.game.build, Timeline: r.timeline, Tick: r.core.Tick(), Overruns: r.usage.overruns,
		TickMeanMs: ms(t.work / time.Duration(max(t.ticks, 1))), TickMaxMs: ms(t.worst),
		BytesPerSecond: float64(int(float64(t.bytes) / max(t.to-t.from, r.game.period).Seconds())),
	}
	if !withRoster {
		return report
	}
	for session, s := range r.seats {
		p := bus.PlayerReport{Player: s.player, Session: session, Name: s.Profile.Name, Connected: s.viewer != nil}
		if s.viewer != nil {
			p.Gateway, p.RoundTripMs = s.viewer.gateway.peer.ID(), ms(s.viewer.roundTrip)
		}
		report.Roster = append(report.Roster, p)
	}
	slices.SortFunc(report.Roster, func(a, b bus.PlayerReport) int { return cmp.Compare(a.Player, b.Player) })
	return report
}

func (w *worker) moveRoom(ctx context.Context, o bus.RoomOrder) (string, *proto.Error) {
	r := w.find([]byte(o.Room))
	if r == nil || !r.playing.Load() {
		return "", errNotHere
	}
	if free, err := w.Store.Directory.Vacancies(ctx, r.game.name, w.ID); err != nil {
		return "", wire.Errorf(proto.CodeUnavailable, "%v", err)
	} else if free == 0 {
		return "", wire.Errorf(proto.CodeFleetFull, "no other worker has a free slot for %s", r.game.name)
	}
	r.move(ctx)
	select {
	case <-r.done:
		return r.movedTo, nil
	default:
		return "", errNotHere
	}
}

func (w *worker) endRoom(ctx context.Context, o bus.RoomOrder) (struct{}, *proto.Error) {
	var done <-chan struct{}
	if err := w.inRoom(ctx, o.Room, func(r *room) {
		done, r.ending = r.done, wire.Errorf(proto.CodeRoomEnded, "%s", cmp.Or(o.Reason, "an operator ended the room"))
	}); err != nil {
		return struct{}{}, err
	}
	select {
	case <-done:
		return struct{}{}, nil
	case <-ctx.Done():
		return struct{}{}, wire.Errorf(proto.CodeUnavailable, "the room has stopped, and will end once Redis answers")
	}
}

func (w *worker) kick(ctx context.Context, o bus.RoomOrder) (struct{}, *proto.Error) {
	return struct{}{}, w.inRoom(ctx, o.Room, func(r *room) {
		if s := r.seats[o.Session]; s != nil {
			r.unseat(s, wire.Errorf(proto.CodeKicked, "%s", cmp.Or(o.Reason, "an operator removed the player")), w.Clock.Now())
		}
	})
}
