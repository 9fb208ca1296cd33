package sim_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/proto"
)

func TestCodesLocksAndTeamsOutliveAMoveACrashAndAnEmptyRedis(t *testing.T) {
	simulate(t, sim.Config{Workers: 3}, func(t *testing.T, f *fleet) {
		host, made := f.create(`{}`, true)
		typed := strings.ToLower(made.Code[:3]) + " - " + made.Code[3:]
		friend, watcher := f.visit(client.Config{Code: typed}), f.visit(client.Config{Code: typed, Spectate: true})
		token := f.Session()
		host.order(testgame.VerbLock, "yes")

		for n, fault := range []func(){
			func() {},
			func() { f.Owner(made.Room).Stop() },
			func() { f.Owner(made.Room).Kill() },
			func() { f.Redis.Rewind(time.Hour) },
			func() { old := f.Running(gateway)[0]; old.Kill(); f.Relaunch(old).WaitReady() },
		} {
			fault()
			f.Eventually("the code to show a locked room", func() bool {
				info, err := f.API().LookUp(f.Patient(), token, typed)
				return err == nil && info.Room.Locked && info.Room.Players == 2
			})
			if a, b := host.plays(int64(n+1)), friend.plays(int64(n+1)); a.team != 1 || b.team != 2 || friend.Welcome().Team != 2 || a.joins != 2 {
				t.Fatalf("after fault %d the players see %+v and %+v", n, a, b)
			}
			f.Eventually("the spectator to be live", func() bool { return watcher.Status().State == client.Live })
			f.Refused(f.Refusal(client.Config{Code: typed}), proto.CodeRoomLocked)
			f.Refused(f.Refusal(client.Config{Room: made.Room, Spectate: true}), proto.CodeUnknownRoom)
			if f.Listed(made.Room).ID != "" {
				t.Fatal("the private room is listed")
			}
		}
		host.order(testgame.VerbHide, "yes")
		watcher.closes(proto.CodeSpectatorsLocked)
		f.Refused(f.Refusal(client.Config{Code: typed, Spectate: true}), proto.CodeSpectatorsLocked)
	})
}

func TestRoomsAreFoundByModeRegionAndFreeSeats(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{gateway: {"--default-region=us"}}}, func(t *testing.T, f *fleet) {
		join := func(options, region string) string {
			return f.visit(client.Config{Options: []byte(options), Region: region}).Welcome().Room
		}
		strict := `{"mode":"strict"}`
		full, us, eu, euStrict := join(`{"seats":1,"teams":0}`, "eu"), join(`{}`, ""), join(`{}`, "eu"), join(strict, "eu")
		if join(strict, " EU") != euStrict || join(`{}`, "us") != us {
			t.Fatal("equal quick joins did not meet")
		}
		for _, c := range []struct {
			filter client.RoomFilter
			want   []string
		}{
			{client.RoomFilter{Region: "eu"}, []string{full, eu, euStrict}},
			{client.RoomFilter{Open: true, Game: testgame.TeamsName}, []string{us, eu, euStrict}},
			{client.RoomFilter{Options: map[string]string{"mode": "open", "seats": "4"}}, []string{us, eu}},
			{client.RoomFilter{Game: testgame.Name}, nil},
		} {
			var got []string
			for c.filter.Limit = 1; ; {
				rooms, next, err := f.API().Browse(f.Patient(), c.filter)
				must(t, err)
				for _, room := range rooms {
					got = append(got, room.ID)
				}
				if c.filter.Cursor = next; next == "" {
					break
				}
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("%+v found %v, want %v", c.filter, got, c.want)
			}
		}
		refusal := f.Refusal(client.Config{Room: euStrict, Name: testgame.RefusedName})
		if f.Refused(refusal, proto.CodeRefused); refusal.Message != testgame.RefusalReason {
			t.Errorf("the game's reason came as %q", refusal.Message)
		}
		f.Eventually("the refused player's seat to be free", func() bool { return f.Listed(euStrict).Players == 2 })
	})
}

func TestViewersChangeRolesOnOneSocket(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		host, made := f.create(`{"seats":2,"mode":"strict"}`, true)
		watch := func(name string) *visitor { return f.visit(client.Config{Code: made.Code, Spectate: true, Name: name}) }
		unwelcome, fan := watch(testgame.RefusedName), watch("Fan")
		f.Refused(f.Refusal(client.Config{Code: made.Code, Spectate: true}), proto.CodeSpectatorsFull)
		f.Refused(host.Become(f.Patient(), proto.RoleSpectator), proto.CodeSpectatorsFull)
		f.Refused(unwelcome.Become(f.Patient(), proto.RolePlayer), proto.CodeRefused)

		// The refused player's reservation, and then the fan's place among the spectators, take a moment to be freed.
		f.Eventually("a seat for the fan", func() bool { return fan.Become(f.Patient(), proto.RolePlayer) == nil })
		fan.plays(1)
		f.Refused(unwelcome.Become(f.Patient(), proto.RolePlayer), proto.CodeRoomFull)
		host.plays(1)
		f.Eventually("the host to step out", func() bool { return host.Become(f.Patient(), proto.RoleSpectator) == nil })
		host.until("the host's seat to go", func(s visit) bool { return s.players == 1 && s.player == 0 })
		must(t, host.Become(f.Patient(), proto.RolePlayer))
		host.plays(2)

		idler, _ := f.create(`{"idle_after":1}`, false)
		idler.until("the idle player to watch", func(s visit) bool { return s.player == 0 && s.joins == 1 && s.players == 0 })
		for _, v := range []*visitor{host, unwelcome, fan, idler} {
			v.until("one socket", func(s visit) bool { return s.disconnects == 0 })
		}
	})
}

func TestASpectatorWhoTakesASeatGivesUpTheOneInAnotherRoom(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		seated, _ := f.create(`{"seats":2}`, false)
		_, other := f.create(`{"seats":3}`, true)
		secondTab := f.visit(client.Config{Code: other.Code, Spectate: true, Token: seated.Token()})
		must(t, secondTab.Become(f.Patient(), proto.RolePlayer))
		secondTab.plays(2)
		<-seated.Done()
		f.Refused(seated.Status().Err, proto.CodeSeatLost)
	})
}

func TestAQuickJoinThatARoomRefusesGetsAnother(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		picky := client.Config{Options: []byte(`{"mode":"picky"}`), Name: "Twin"}
		var rooms []string
		for range 7 { // past the number of running rooms that one join tries
			v := f.visit(picky)
			if s := v.plays(1); slices.Contains(rooms, s.room) || s.disconnects > 0 {
				t.Fatalf("after %v, the player sees %+v", rooms, s)
			}
			rooms = append(rooms, v.Welcome().Room)
		}

		// Rules that refuse a player everywhere cost one room, however often the player tries.
		for range 3 {
			refusal := f.Refusal(client.Config{Game: testgame.TeamsName, Options: []byte(`{"mode":"strict"}`), Name: testgame.RefusedName})
			f.Refused(refusal, proto.CodeRefused)
			f.Sleep(tick + saveEvery + hops)
		}
		if made := len(f.Admin().Rooms()) - len(rooms); made != 1 {
			t.Errorf("the refused player made %d rooms", made)
		}
	})
}
