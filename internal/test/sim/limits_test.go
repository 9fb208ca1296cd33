package sim_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

// makeRooms asks for n rooms, each unlike the last, and returns how many it got before the first refusal.
func (f *fleet) makeRooms(n int, token func() string) (made int, err error) {
	for ; made < n; made++ {
		if _, err = f.API().CreateRoom(f.Patient(), token(), proto.RoomRequest{Game: testgame.Name, Options: probe.Options(2, made)}); err != nil {
			break
		}
	}
	return made, err
}

func TestARoomThatItsMakerAbandonsGoesAtOnceAndMakingRoomsHasALimit(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{worker: {"--rooms=8"}}}, func(t *testing.T, f *fleet) {
		token := f.Session()
		made, err := f.makeRooms(100, func() string { return token })
		f.Refused(err, proto.CodeRateLimited)
		within(t, "rooms made", 60, 60, made)
		within(t, "rooms left", 1, 1, len(f.Admin().Rooms()))
		f.idleRooms(7)
		within(t, "rooms running", 8, 8, f.Metric(worker, "roomtide_rooms"))
	})
}

func TestARoomThatAFriendHasVisitedOutlivesItsMaker(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		token := f.Session()
		made, err := f.API().CreateRoom(f.Patient(), token, proto.RoomRequest{Game: testgame.Name, Private: true})
		must(t, err)
		must(t, f.Join(client.Config{Code: made.Code, Game: testgame.Name}).Leave(f.Patient()))
		f.Join(client.Config{Token: token})
		f.Join(client.Config{Code: made.Code, Game: testgame.Name})
	})
}

func TestNewSessionsDoNotEscapeAnAddressesLimitOnRooms(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{gateway: {"--max-per-address=10"}}}, func(t *testing.T, f *fleet) {
		made, err := f.makeRooms(100, func() string { f.Sleep(300 * time.Millisecond); return f.Session() })
		f.Refused(err, proto.CodeRateLimited)
		within(t, "rooms made", 20, 20, made)
		f.Sleep(time.Minute)
		_, err = f.makeRooms(1, f.Session)
		must(t, err)
	})
}

func TestChangesOfRoleHaveALimitAndTheSocketStays(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		host := f.Join(client.Config{})
		room, err := client.Join(f.Patient(), client.Config{URLs: f.URLs(), HTTPClient: f.HTTP, Room: host.RoomID()})
		must(t, err)
		defer room.Close()
		roles, changes := []proto.Role{proto.RoleSpectator, proto.RolePlayer}, 0
		for ; err == nil; changes++ {
			err = room.Become(f.Patient(), roles[changes%2])
		}
		f.Refused(err, proto.CodeRateLimited)
		within(t, "changes", 10, 11, changes-1)
		f.Sleep(2 * time.Second)
		must(t, room.Become(f.Patient(), roles[(changes-1)%2]))
	})
}

func TestMadeUpRegionsShareOneQueueOnceThereAreMany(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{worker: {"--region=eu"}}}, func(t *testing.T, f *fleet) {
		f.Sleep(2 * time.Second)
		enqueue := func(region string) {
			_, err := f.API().Enqueue(f.Patient(), f.Session(), proto.TicketRequest{Game: testgame.Name, Region: region})
			must(t, err)
		}
		for i := range 100 {
			enqueue(fmt.Sprint("region-", i))
		}
		enqueue("eu")
		within(t, "queues", 64+2, 64+2, len(f.Redis.Keys("roomtide:queue:*")))
	})
}

func TestListingsThatMatchNothingAreChargedForTheRoomsThatTheyLookAt(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{gateway: {"--max-per-address=150"}}}, func(t *testing.T, f *fleet) {
		f.idleRooms(100)
		f.Sleep(5 * time.Second)
		var err error
		for range 200 { // a lobby's visitors share one page
			_, _, err = f.API().Browse(f.Patient(), client.RoomFilter{})
			must(t, err)
		}
		calls := 0
		for ; err == nil; calls++ {
			_, _, err = f.API().Browse(f.Patient(), client.RoomFilter{Region: fmt.Sprint("nowhere-", calls)})
		}
		f.Refused(err, proto.CodeRateLimited)
		within(t, "calls", 49, 56, calls)
		f.Join(client.Config{Spectate: true, Game: testgame.Name})
		f.Sleep(time.Second)
		rooms, _, err := f.API().Browse(f.Patient(), client.RoomFilter{})
		must(t, err)
		within(t, "rooms listed a second later", 50, 100, len(rooms))
	})
}
