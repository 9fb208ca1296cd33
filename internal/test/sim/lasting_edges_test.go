package sim_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/fleet/admin"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/game"
)

// swap leaves one worker, of another release.
func (f *fleet) swap(name string, g game.Definition) {
	for _, n := range f.Running(worker) {
		n.Stop()
	}
	f.Release = releaseOf(name, g)
	f.Start(worker)
	f.Sleep(6 * time.Second)
}

// ruinous is a vault that forgets all that it holds, and has no Close.
type ruinous struct {
	Deposit, Break game.Message[struct{ N int }]
	Result         testgame.VaultResult
}

func (w *ruinous) Step(*game.Room) {
	w.Result.Held = nil
	for range w.Break.All() {
		panic("a bad release")
	}
}

func ruinousVault(keep time.Duration) game.Definition {
	return game.Define[ruinous, struct{}](game.Config{Name: "vault", TickRate: 20, Seats: 8, Teams: 2, Keep: keep, JoinByKey: true})
}

func TestARollbackUndoesWhatABadReleaseDidToAWokenRoom(t *testing.T) {
	onBothRedises(t, sim.Config{Archive: true}, func(t *testing.T, f *fleet) {
		room := f.stock("k")
		f.Asleep(room, true)
		f.swap("bad", ruinousVault(testgame.VaultKeep))
		f.post(room, "deposit", 8)
		f.Sleep(20 * time.Second)
		refusedFor(t, f.Backend().Post(f.Patient(), room, "break", 0, ""), "crashed")
		f.Sleep(time.Minute)
		f.swap("first", testgame.Vault)
		f.post(room, "deposit", 9)
		if held := f.EndVault(room).Held; !slices.Equal(held, []int{7, 8, 9}) {
			t.Errorf("the vault holds %v", held)
		}
	})
}

func TestRoomsThatFailLongAfterADeployLockNobodyOut(t *testing.T) {
	onBothRedises(t, sim.Config{}, func(t *testing.T, f *fleet) {
		rooms := []string{f.stock("0"), f.stock("1"), f.stock("2"), f.stock("3")}
		f.Asleep(rooms[3], false)
		f.swap("next", testgame.NextVault)
		for _, room := range rooms {
			refusedFor(t, f.Backend().Post(f.Patient(), room, "break", 0, ""), "crashed")
		}
		for i, room := range rooms {
			f.findsStock(fmt.Sprint(i), room)
		}
		if f.Sleep(5 * time.Second); !f.Running(worker)[0].Ready() {
			t.Error("the only release is no longer ready")
		}
	})
}

func TestASleeperGetsTheCloseOfTheBuildThatRunsNow(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		f.swap("before", ruinousVault(testgame.VaultKeep))
		room := f.prepare(admin.NewRoom{})
		f.Asleep(room, false)
		f.swap("after", testgame.Vault)
		if why := f.EndVault(room).Why; why != "stopped" {
			t.Errorf("it closed as %q", why)
		}
	})
}

func TestASleeperOfARetiredGameEndsAfterWaitingForAWorker(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{matchmaker: {"--wait-for-worker=1m"}}}, func(t *testing.T, f *fleet) {
		room := f.stock("k")
		f.Asleep(room, false)
		f.swap("retired", testgame.Kiosk)
		must(t, f.Admin().Order(http.MethodPost, "rooms/"+room+"/end"))
		within(t, "its wait", time.Minute, 80*time.Second, f.timeUntil("its end", func() bool {
			f.Sleep(time.Second)
			return !f.Backend().Describe(f.Patient(), room).Asleep
		}))
		refusedFor(t, f.Refusal(client.Config{Room: room}), "an operator ended")
	})
}

func TestARoomThatEndsOnABuildWithoutKeepLeavesNoFile(t *testing.T) {
	simulate(t, sim.Config{Archive: true}, func(t *testing.T, f *fleet) {
		room := f.stock("k")
		f.Asleep(room, true)
		f.swap("brief", ruinousVault(0))
		f.post(room, "deposit", 1)
		f.until("the archive to forget the room", func() bool { return len(f.Bucket.Names()) == 0 })
	})
}

func TestAReservationThatIsGivenUpLeavesALastingRoomAlone(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		f.settle()
		join := proto.Join{Token: f.Session(), Game: "vault", Key: "k"}
		room, err := f.API().Reserve(f.Patient(), join)
		must(t, err)
		f.post(room, "deposit", 7)
		join.Key = "other"
		_, err = f.API().Reserve(f.Patient(), join)
		must(t, err)
		f.findsStock("k", room)
	})
}

func TestAMessageThatCameJustBeforeAPanicIsAcknowledged(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		room := f.stock("k")
		heal := f.Net.Partition(f.Running(worker)[0].Host, f.Redis.Host)
		deposited, broke, backend, ctx := make(chan error, 1), make(chan error, 1), f.Backend(), f.Patient()
		go func() { deposited <- backend.Post(ctx, room, "deposit", 8, "") }()
		f.Sleep(150 * time.Millisecond)
		go func() { broke <- backend.Post(ctx, room, "break", 0, "") }()
		f.Sleep(150 * time.Millisecond)
		heal()
		must(t, <-deposited)
		refusedFor(t, <-broke, "crashed")
		if held := f.EndVault(room).Held; !slices.Equal(held, []int{7, 8}) {
			t.Errorf("the vault holds %v", held)
		}
	})
}

func TestAPlayerWithAKeptSeatWaitsForAWorker(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		f.settle()
		room := f.prepare(admin.NewRoom{Game: "letters", HoldSeconds: 5})
		ann, _ := f.Visit(client.Config{Room: room}), f.Visit(client.Config{Room: room})
		must(t, ann.Leave(f.Patient()))
		f.Owner(room).Kill()
		f.Sleep(3 * time.Second)
		if refusal := f.Refusal(client.Config{Room: room, Token: ann.Token()}); !refusal.Retry {
			t.Errorf("Ann gets %v", refusal)
		}
	})
}

func TestAPrivateRoomWakesOnlyForItsCodeAndWakesHaveAQuota(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{matchmaker: {"--empty-after=1s"}}}, func(t *testing.T, f *fleet) {
		host := f.Session()
		private, err := f.API().CreateRoom(f.Patient(), host, proto.RoomRequest{Game: "vault", Private: true})
		must(t, err)
		must(t, f.Visit(client.Config{Token: host, Code: private.Code}).Leave(f.Patient()))
		f.Asleep(private.Room, false)
		refusedFor(t, f.Refusal(client.Config{Room: private.Room}), "no such room")
		if wakes := f.Metric(matchmaker, "roomtide_room_wakes_total"); wakes != 0 {
			t.Errorf("there were %v wakes", wakes)
		}
		if info, err := f.API().LookUp(f.Patient(), host, private.Code); err != nil || info.Room == nil || !info.Room.Asleep {
			t.Errorf("the code opens %+v, %v", info, err)
		}
		greedy, err := f.API().NewSession(f.Patient(), "")
		must(t, err)
		_, err = f.Redis.Do("SET", f.Key("made:"+greedy.ID), "59")
		must(t, err)
		other := f.stock("k")
		f.Asleep(other, false)
		if room := f.Visit(client.Config{Token: greedy.Token, Code: private.Code}).Welcome().Room; room != private.Room {
			t.Errorf("the code leads to %s", room)
		}
		refusedFor(t, f.Refusal(client.Config{Token: greedy.Token, Room: other}), "wait a minute")
	})
}
