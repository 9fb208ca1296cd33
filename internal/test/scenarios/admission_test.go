package scenarios

import (
	"bytes"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/proto"
)

func TestCodesLocksAndTeamsOutliveAMoveACrashAndAnEmptyRedis(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Workers: 3})
	host, made := f.create(`{}`, true)
	typed := strings.ToLower(made.Code[:3]) + " - " + made.Code[3:]
	friend, watcher := f.visit(client.Config{Code: typed}), f.visit(client.Config{Code: typed, Spectate: true})
	token := f.Session()
	host.order(testgame.VerbLock, "yes")

	for n, fault := range []func(){
		func() {},
		func() { f.Owner(made.Room).Stop() },
		func() { f.Owner(made.Room).Kill() },
		func() { f.Redis.Kill(); f.Redis.Start() },
		func() { old := f.Running(gateway)[0]; old.Kill(); f.Restart(old) },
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
}

func TestRoomsAreFoundByModeRegionAndFreeSeats(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Flags: flags{gateway: {"--default-region=us"}}})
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
}

func TestViewersChangeRolesOnOneSocket(t *testing.T) {
	onQuietAndBusy(t, cluster.Config{}, func(t *testing.T, f *fleet) {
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

func TestATransferKeepsTheSocketAndARefusedOneKeepsTheSeat(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Workers: 2, Matchmakers: 2})
	_, lobby := f.create(`{}`, false)
	unwelcome := f.visit(client.Config{Room: lobby.Room, Name: testgame.RefusedName})
	_, strict := f.create(`{"mode":"strict"}`, true)
	_, full := f.create(`{"seats":1,"teams":0}`, false)
	for room, reason := range map[string]string{strict.Room: testgame.RefusalReason, full.Room: "taken", lobby.Room: "already", "a b": "no such room"} {
		unwelcome.order(testgame.VerbRoom, room)
		unwelcome.until("a failure for "+reason, func(s visit) bool { return strings.Contains(s.failure, reason) })
	}
	if s := unwelcome.plays(1); s.joins != 2 || len(s.rooms) != 1 {
		t.Fatalf("the refused player sees %+v", s)
	}

	// Inputs that are numbered for the old room must not be taken for the new one's.
	for n := range int64(150) {
		unwelcome.Input(func(in client.Fields) { in.SetInt("n", 2+n) })
	}
	unwelcome.order(testgame.VerbKey, "cellar")
	unwelcome.until("the transfer by key", func(s visit) bool { return s.from == lobby.Room && s.payload == `"Unwelcome"` })
	cellar := unwelcome.plays(500).room
	unwelcome.order(testgame.VerbRoom, lobby.Room)
	unwelcome.until("the way back", func(s visit) bool { return s.from == cellar && s.sentOn == 1 && s.players == 2 })

	friend := f.visit(client.Config{Room: lobby.Room})
	friend.order(testgame.VerbStart, "")
	started := func(s visit) bool { return s.room != lobby.Room && s.players == 3 }
	a, b := unwelcome.until("the match", started), friend.until("the match", started)
	if a.room != b.room || a.room == cellar || a.disconnects+b.disconnects > 0 || f.Listed(a.room).ID != "" {
		t.Fatalf("the lobby's players see %+v and %+v", a, b)
	}
	f.Eventually("the lobby to end", func() bool { return f.Listed(lobby.Room).ID == "" })
}

func TestNobodyBouncesBackFromATransferThatIsInterrupted(t *testing.T) {
	t.Parallel()
	f := startExactly(t, cluster.Config{Gateways: 1, Matchmakers: 1})
	lossy := cluster.NewNATSProxy(t, f.NATS[0])
	for range 3 {
		f.Start(worker, "--nats="+lossy.URL())
	}
	link, urls := f.proxied()
	_, home := f.create(`{}`, false)
	traveller := f.visit(client.Config{URLs: urls, Room: home.Room})

	// The room never hears how the transfer went, and then its worker dies.
	var answers atomic.Int32
	lossy.Drop(func(subject string, body []byte) bool {
		answer := bytes.Contains(body, []byte(`"body":{}`)) && !strings.Contains(subject, string(bus.Worker("")))
		if answer {
			answers.Add(1)
		}
		return answer
	})
	traveller.order(testgame.VerbKey, "one")
	f.Eventually("the transfer to settle", func() bool { return answers.Load() > 0 })
	f.Owner(home.Room).Kill()
	lossy.Drop(nil)
	first := traveller.until("the first transfer", func(s visit) bool { return s.from == home.Room })
	if first.disconnects > 0 {
		t.Error("the socket did not follow")
	}

	// The client never hears of it, and comes back to the room that it knows.
	link.Stall()
	traveller.order(testgame.VerbRoom, home.Room)
	f.Eventually("the way home", func() bool { return f.Listed(home.Room).Players == 2 })
	link.Cut()
	link.Heal()
	traveller.until("home", func(s visit) bool { return s.from == first.room && s.players == 2 })

	// The transfer waits for a matchmaker, through a move of its room.
	owner := f.Owner(home.Room)
	f.Running(matchmaker)[0].Kill()
	traveller.order(testgame.VerbKey, "two")
	traveller.plays(1)
	owner.Stop()
	f.Start(matchmaker)
	last := traveller.until("the second transfer", func(s visit) bool { return s.from == home.Room })
	if traveller.plays(2); len(last.rooms) != 4 {
		t.Fatalf("the player went through %v", last.rooms)
	}
}
