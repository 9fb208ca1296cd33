package sim_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/fleet/admin"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/game"
)

// onBothRedises runs a test of lasting rooms on one Redis and on a Cluster.
func onBothRedises(t *testing.T, config sim.Config, test func(t *testing.T, f *fleet)) {
	config.Flags = flags{matchmaker: append([]string{"--empty-after=1s"}, config.Flags[matchmaker]...), worker: config.Flags[worker]}
	for _, config.Sharded = range []bool{false, true} {
		t.Run(fmt.Sprint("sharded=", config.Sharded), func(t *testing.T) { simulate(t, config, test) })
	}
}

func (f *fleet) prepare(room admin.NewRoom) string {
	f.t.Helper()
	if room.HoldSeconds == 0 {
		room.HoldSeconds = 0.1
	}
	made, err := f.Backend().Create(f.Patient(), room)
	must(f.t, err)
	return made.Room
}

func (f *fleet) post(room, name string, n int) {
	f.t.Helper()
	must(f.t, f.Backend().Post(f.Patient(), room, name, n, ""))
}

// stock leaves a vault with a key that holds the number 7.
func (f *fleet) stock(key string) (room string) {
	f.t.Helper()
	v := f.Visit(client.Config{Key: key})
	must(f.t, v.Put(7))
	must(f.t, v.Leave(f.Patient()))
	return v.Welcome().Room
}

func (f *fleet) findsStock(key, room string) *probe.Visitor {
	f.t.Helper()
	v := f.Visit(client.Config{Key: key})
	if v.Welcome().Room != room || v.Count() != 1 {
		f.t.Fatalf("the key leads to room %s with %d numbers, and was left in %s with one", v.Welcome().Room, v.Count(), room)
	}
	return v
}

func (f *fleet) logged(message string) (lines int) {
	for _, e := range f.Log.Entries() {
		if e.Message == message {
			lines++
		}
	}
	return lines
}

func refusedFor(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal that says %q", err, words)
	}
}

func TestRacingJoinsShareTheRoomOfTheirKeyHoweverItIsTyped(t *testing.T) {
	onBothRedises(t, sim.Config{Gateways: 2, Workers: 2, Matchmakers: 2}, func(t *testing.T, f *fleet) {
		keys := []string{"café {1}:*", " café {1}:*\r\n", "cafe\u0301 {1}:*", "\ufeffcafé {1}:*"}
		race := func() (room string) {
			visitors := make([]*probe.Visitor, len(keys))
			var joins errgroup.Group
			for i, key := range keys {
				config, ctx := client.Config{URLs: f.URLs()[i%2:][:1], HTTPClient: f.HTTP, Key: key}, f.Patient()
				joins.Go(func() (err error) { visitors[i], err = probe.JoinVault(ctx, config); return err })
			}
			must(t, joins.Wait())
			for _, v := range visitors {
				if room = v.Welcome().Room; room != visitors[0].Welcome().Room {
					t.Errorf("one key has the rooms %s and %s", room, visitors[0].Welcome().Room)
				}
				must(t, v.Leave(f.Patient()))
			}
			return room
		}
		room := race()
		if asleep := f.Asleep(room, false); asleep.Key != keys[0] || f.Metric(worker, "roomtide_rooms") != 0 {
			t.Errorf("it sleeps with the key %q, and workers run %v rooms", asleep.Key, f.Metric(worker, "roomtide_rooms"))
		}
		if race() != room || f.prepare(admin.NewRoom{Key: keys[2]}) != room || f.Visit(client.Config{Key: "Café {1}:*"}).Welcome().Room == room {
			t.Error("the key has another room after a sleep or for the backend, or another key has the same")
		}
		if v := f.Visit(client.Config{}); v.Welcome().Room == room {
			t.Error("a quick join came into a room with a key")
		}
	})
}

func TestKeysAndJoinDataHaveLimitsAndTheRulesGetTheData(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		for words, config := range map[string]client.Config{
			"JoinByKey":     {Game: "kiosk", Key: "k"},
			"200 bytes":     {Game: "vault", Key: strings.Repeat("k", 201)},
			"on one line":   {Game: "vault", Key: "a\nb"},
			"limit is 1024": {Game: "vault", Data: []byte(`"` + strings.Repeat("d", 1023) + `"`)},
		} {
			refusedFor(t, f.Refusal(config), words)
		}
		v := f.Visit(client.Config{Key: "k", Data: []byte(`{"skin":3}`)})
		refusedFor(t, f.Refusal(client.Config{Game: "vault", Key: "k", Data: []byte(`"thief"`)}), "no thieves")
		watcher := f.Visit(client.Config{Key: "k", Spectate: true, Data: []byte(`2`)})
		must(t, watcher.Become(f.Patient(), proto.RolePlayer))
		if joins := f.EndVault(v.Welcome().Room).Joins; !slices.Equal(joins, []string{`{"skin":3}`, `2`}) {
			t.Errorf("the rules had the joins %q", joins)
		}
	})
}

func TestAWorldOutlivesEveryProcessADeployAndWithTheArchiveRedis(t *testing.T) {
	for _, archived := range []bool{false, true} {
		onBothRedises(t, sim.Config{Archive: archived}, func(t *testing.T, f *fleet) {
			room := f.stock("home")
			f.Asleep(room, archived)
			for _, n := range slices.Concat(f.Running(gateway), f.Running(worker), f.Running(matchmaker)) {
				n.Kill()
			}
			for _, shard := range f.Shards {
				if archived {
					shard.Rewind(time.Hour)
				}
			}
			f.Sleep(time.Minute)
			f.Release = sim.Release{Build: "next", Games: []game.Definition{testgame.NextVault}}
			f.Start(gateway)
			f.Start(worker)
			f.Start(matchmaker)
			if v := f.findsStock("home", room); !strings.Contains(string(v.Welcome().Schema), `"added"`) {
				t.Errorf("the room has the schema %s", v.Welcome().Schema)
			}
			within(t, "the sleep that the rules heard of", time.Minute, time.Minute+10*time.Second, f.EndVault(room).Slept)
			if archived {
				f.until("the archive to forget the room", func() bool { return len(f.Bucket.Names()) == 0 })
			}
		})
	}
}

func TestAnAlarmWakesARoomAndItsExpiryClosesIt(t *testing.T) {
	simulate(t, sim.Config{Archive: true, Flags: flags{matchmaker: {"--empty-after=1s"}}}, func(t *testing.T, f *fleet) {
		room := f.prepare(admin.NewRoom{Key: "clock"})
		f.post(room, "remind", 60_000)
		due := f.Net.Elapsed() + time.Minute
		f.Asleep(room, true)
		within(t, "the alarm's lateness", 0, 700*time.Millisecond, f.until("the alarm", func() bool { return f.Owner(room) != nil })-due+100*time.Millisecond)
		f.Asleep(room, true)
		f.Sleep(testgame.VaultKeep - 5*time.Second)
		if !f.Backend().Describe(f.Patient(), room).Asleep {
			t.Fatal("the room did not sleep for all of Keep")
		}
		if result := probe.VaultResult(t, f.Admin(), room); result.Rings != 1 || result.Why != "expired" {
			t.Errorf("the result is %+v", result)
		}
		if f.prepare(admin.NewRoom{Key: "clock"}) == room {
			t.Error("the key still has the room that expired")
		}
	})
}

func TestAMessageTakesEffectOnceThroughSleepsAndCrashes(t *testing.T) {
	onBothRedises(t, sim.Config{Workers: 2, Archive: true}, func(t *testing.T, f *fleet) {
		f.settle()
		room := f.prepare(admin.NewRoom{})
		deposit := func(n int, key string) error { return f.Backend().Post(f.Patient(), room, "deposit", n, key) }
		must(t, deposit(1, "a"))
		f.Owner(room).Kill()
		must(t, deposit(1, "a"))
		f.Asleep(room, true)
		must(t, deposit(1, "a"))
		must(t, deposit(2, "b"))
		refusedFor(t, deposit(3, "a"), "another message")
		refusedFor(t, deposit(-1, "c"), "deposit.n")
		refusedFor(t, f.Backend().Post(f.Patient(), room, "gift", 1, ""), `no message "gift"`)
		refusedFor(t, f.Backend().Post(f.Patient(), "nowhere", "deposit", 1, ""), "no such room")
		if held := f.EndVault(room).Held; !slices.Equal(held, []int{1, 2}) {
			t.Errorf("the vault holds %v", held)
		}
		refusedFor(t, deposit(4, "d"), "an operator ended the room")
	})
}

func TestAMessageIsNotAcknowledgedWhileRedisLacksIt(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		v := f.Visit(client.Config{Key: "k"})
		heal := f.Net.Partition(f.Running(worker)[0].Host, f.Redis.Host)
		answered, backend, ctx := make(chan error, 1), f.Backend(), f.Patient()
		go func() { answered <- backend.Post(ctx, v.Welcome().Room, "deposit", 1, "") }()
		if f.Sleep(time.Second); v.Count() != 1 || len(answered) > 0 {
			t.Errorf("the room has %d numbers, and the backend %d answers", v.Count(), len(answered))
		}
		heal()
		must(t, <-answered)
		if held := f.EndVault(v.Welcome().Room).Held; len(held) != 1 {
			t.Errorf("the vault holds %v", held)
		}
	})
}

func TestALastingRoomThatPanicsSleepsAsItWasAndAnotherCloses(t *testing.T) {
	onBothRedises(t, sim.Config{}, func(t *testing.T, f *fleet) {
		room := f.stock("fragile")
		refusedFor(t, f.Backend().Post(f.Patient(), room, "break", 0, ""), "crashed")
		f.Asleep(room, false)
		f.findsStock("fragile", room)
		if f.logged("the vault closes") != 0 {
			t.Error("Close ran for a room that lasts")
		}
		kiosk := f.prepare(admin.NewRoom{Game: "kiosk", HoldSeconds: 60})
		refusedFor(t, f.Backend().Post(f.Patient(), kiosk, "break", 0, ""), "crashed")
		if f.logged("the vault closes") != 1 {
			t.Error("Close did not run for the room that failed")
		}
	})
}

func TestCloseRunsForARoomThatEmptiesOrIsEndedInItsSleep(t *testing.T) {
	onBothRedises(t, sim.Config{Archive: true}, func(t *testing.T, f *fleet) {
		v := f.Visit(client.Config{Game: "kiosk"})
		must(t, v.Leave(f.Patient()))
		if why := probe.VaultResult(t, f.Admin(), v.Welcome().Room).Why; why != "emptied" {
			t.Errorf("the kiosk closed as %s", why)
		}
		room := f.stock("k")
		f.Asleep(room, true)
		if result := f.EndVault(room); result.Why != "stopped" || len(result.Held) != 1 {
			t.Errorf("the result is %+v", result)
		}
	})
}

func TestKeptSeatsWaitThroughSleepsAndOtherRoomsUntilTheRulesFreeThem(t *testing.T) {
	onBothRedises(t, sim.Config{Archive: true}, func(t *testing.T, f *fleet) {
		room := f.prepare(admin.NewRoom{Game: "letters", HoldSeconds: 5})
		ann, bob := f.Visit(client.Config{Room: room}), f.Visit(client.Config{Room: room})
		must(t, ann.Leave(f.Patient()))
		bob.Close()
		elsewhere := f.Visit(client.Config{Token: ann.Token()})
		if asleep := f.Asleep(room, true); asleep.Players != 2 {
			t.Errorf("it sleeps with %d players", asleep.Players)
		}
		if refusal := f.Refusal(client.Config{Room: room}); refusal.Code != proto.CodeRoomFull {
			t.Errorf("a stranger gets %v", refusal)
		}
		for _, back := range []struct {
			was    *probe.Visitor
			config client.Config
		}{{bob, client.Config{Token: bob.ResumeToken(), Room: room, Resume: true}}, {ann, client.Config{Token: ann.Token(), Room: room}}} {
			v := f.Visit(back.config)
			if v.Welcome().Player != back.was.Welcome().Player {
				t.Errorf("player %d is back as %d", back.was.Welcome().Player, v.Welcome().Player)
			}
			count := v.Count()
			must(t, v.Put(1))
			f.until("its command", func() bool { return v.Count() == count+1 })
			must(t, v.Leave(f.Patient()))
		}
		<-elsewhere.Done()
		f.post(room, "expel", int(bob.Welcome().Player))
		f.Visit(client.Config{Room: room})
		if result := f.EndVault(room); len(result.Joins) != 3 || result.Leaves != 1 {
			t.Errorf("the rules had %d joins and %d leaves", len(result.Joins), result.Leaves)
		}
	})
}

func TestTheBackendHoldsARoomAndSeatsForNamedPlayers(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{matchmaker: {"--empty-after=1s", "--no-client-rooms"}}}, func(t *testing.T, f *fleet) {
		f.settle()
		for _, config := range []client.Config{{Game: "vault"}, {Game: "vault", Key: "new"}} {
			refusedFor(t, f.Refusal(config), "only the game's backend")
		}
		_, err := f.API().Enqueue(f.Patient(), f.Session(), proto.TicketRequest{Game: "vault"})
		refusedFor(t, err, "only the game's backend")

		ann, err := f.API().NewSession(f.Patient(), "Ann")
		must(t, err)
		named := []admin.NamedPlayer{{Session: ann.ID, Team: 2}}
		for i := range 7 {
			named = append(named, admin.NamedPlayer{Subject: fmt.Sprint("user|", i)})
		}
		room := f.prepare(admin.NewRoom{Key: "final", HoldSeconds: 40, Players: named, Payload: []byte(`{"ballast": 5}`)})
		f.Sleep(35 * time.Second)
		if refusal := f.Refusal(client.Config{Game: "vault", Key: "final"}); refusal.Code != proto.CodeRoomFull {
			t.Errorf("a stranger gets %v", refusal)
		}
		if w := f.Visit(client.Config{Token: ann.Token, Key: "final"}).Welcome(); w.Room != room || w.Team != 2 {
			t.Errorf("Ann is in room %s on team %d", w.Room, w.Team)
		}
		f.Sleep(12 * time.Second)
		f.Visit(client.Config{Room: room})
		if result := f.EndVault(room); result.Ballast != 5 || result.Slept != 0 {
			t.Errorf("the result is %+v", result)
		}

		for words, bad := range map[string]admin.NewRoom{
			"named twice": {Players: []admin.NamedPlayer{{Subject: "a"}, {Session: "u-a"}}}, "8 seats": {Players: append(named, admin.NamedPlayer{Subject: "z"})},
			"2 teams": {Players: []admin.NamedPlayer{{Subject: "a", Team: 3}}}, "either": {Players: []admin.NamedPlayer{{}}}, "hold_seconds": {HoldSeconds: 3601},
			"16384": {Payload: []byte(`"` + strings.Repeat("p", 16<<10) + `"`)}, "65536": {Payload: []byte(`"` + strings.Repeat("p", 64<<10) + `"`)}, "no game": {Game: "chess"},
		} {
			_, err := f.Backend().Create(f.Patient(), bad)
			refusedFor(t, err, words)
		}
	})
}

func TestListsShowAndFilterListingsAwakeAndAsleep(t *testing.T) {
	onBothRedises(t, sim.Config{}, func(t *testing.T, f *fleet) {
		find := func(filter client.RoomFilter) (listings string) {
			rooms, _, err := f.API().Browse(f.Patient(), filter)
			must(t, err)
			for _, room := range rooms {
				listings += string(room.Listing)
			}
			return listings
		}
		f.Asleep(f.stock("old"), false)
		f.Visit(client.Config{Key: "other"})
		must(t, f.Visit(client.Config{Key: "é"}).Put(1))
		const want = `{"count":1,"due":false,"name":"é"}`
		within(t, "a listing's delay", 0, 1500*time.Millisecond, f.timeUntil("the listing", func() bool {
			f.Sleep(50 * time.Millisecond)
			return find(client.RoomFilter{Listing: map[string]string{"name": "e\u0301", "count": "1", "due": "false"}, Open: true}) == want
		}))
		if got := find(client.RoomFilter{Game: "vault", Asleep: true}); got != strings.Replace(want, "é", "old", 1) {
			t.Errorf("the sleeping rooms are %s", got)
		}
	})
}

func TestANewTeamReachesThePlayerRedisAndTheNextWorker(t *testing.T) {
	onBothRedises(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
		ann := f.Visit(client.Config{Key: "k"})
		f.post(ann.Welcome().Room, "regroup", int(ann.Welcome().Player))
		f.until("the new team", func() bool { return ann.Welcome().Team == 2 })
		f.Sleep(time.Second)
		if team := f.Visit(client.Config{Key: "k"}).Welcome().Team; team != 1 {
			t.Errorf("a newcomer is on team %d, with Ann", team)
		}
		must(t, f.Admin().Order(http.MethodPost, "rooms/"+ann.Welcome().Room+"/move"))
		if f.Sleep(time.Second); ann.Welcome().Team != 2 {
			t.Error("the move undid the change")
		}
	})
}

func TestSpectatorsAreToldOfASleep(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{matchmaker: {"--empty-after=1s", "--watched-for=10s"}}}, func(t *testing.T, f *fleet) {
		f.Asleep(f.stock("k"), false)
		watcher := f.Visit(client.Config{Key: "k", Spectate: true})
		within(t, "how long it watched", 9*time.Second, 14*time.Second, f.timeUntil("the sleep", func() bool { return watcher.Status().Err != nil }))
		refusedFor(t, watcher.Status().Err, "gone to sleep")
	})
}

func TestClientsMakeNoRoomPastTheLimitOfSleepers(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{matchmaker: {"--empty-after=1s", "--max-sleeping=1"}}}, func(t *testing.T, f *fleet) {
		room := f.stock("first")
		f.Asleep(room, false)
		refusedFor(t, f.Refusal(client.Config{Game: "vault", Key: "second"}), "sleeping rooms")
		f.Visit(client.Config{Game: "kiosk"})
		f.findsStock("first", room)
	})
}

func TestAnArchiveThatIsDownSlowOrDamagedLosesNothing(t *testing.T) {
	onBothRedises(t, sim.Config{Archive: true}, func(t *testing.T, f *fleet) {
		f.settle()
		restart := f.Bucket.Stop()
		room := f.stock("k")
		f.Asleep(room, false)
		f.Sleep(5 * time.Second)
		if f.Metric(matchmaker, "roomtide_archive_errors_total", "operation=put") == 0 || f.Metric(matchmaker, "roomtide_fleet_rooms_unarchived") != 1 {
			t.Error("the metrics do not show the outage")
		}
		must(t, f.findsStock("k", room).Leave(f.Patient()))
		restart()
		f.Asleep(room, true)
		f.Sleep(time.Second)
		for _, shard := range f.Shards {
			if keys := shard.Keys("*room:" + room + ":*"); len(keys) > 0 {
				t.Errorf("Redis still has %q", keys)
			}
		}

		restart = f.Bucket.Stop()
		refusedFor(t, f.Refusal(client.Config{Game: "vault", Key: "k"}), "archive")
		restart()
		name := f.Bucket.Names()[0]
		sound := f.Bucket.Replace(name, []byte("rot"))
		refusedFor(t, f.Refusal(client.Config{Game: "vault", Key: "k"}), "damaged")
		f.Bucket.Replace(name, sound)

		defer f.Bucket.Slow(2 * time.Second)()
		var crowd errgroup.Group
		for range 40 {
			config, ctx := client.Config{URLs: f.URLs(), HTTPClient: f.HTTP, Key: "k", Spectate: true}, f.Patient()
			crowd.Go(func() error {
				v, err := probe.JoinVault(ctx, config)
				if err == nil {
					v.Close()
				}
				return err
			})
		}
		f.Sleep(200 * time.Millisecond)
		began := f.Net.Elapsed()
		f.Visit(client.Config{Game: "kiosk"})
		within(t, "another room's join meanwhile", 0, 400*time.Millisecond, f.Net.Elapsed()-began)
		must(t, crowd.Wait())
		f.findsStock("k", room)
	})
}

func TestAnOperatorExportsDeletesAndImportsASleepingRoom(t *testing.T) {
	for _, archived := range []bool{false, true} {
		onBothRedises(t, sim.Config{Archive: archived}, func(t *testing.T, f *fleet) {
			room, backend := f.stock("k"), f.Backend()
			var file []byte
			export := func() error { return backend.Send(f.Patient(), http.MethodGet, "rooms/"+room+"/export", nil, &file) }
			bringIn := func(file []byte) error {
				return backend.Send(f.Patient(), http.MethodPost, "rooms/import", file, new(json.RawMessage))
			}
			remove := func(id string) error { return f.Admin().Order(http.MethodDelete, "rooms/"+id) }
			refusedFor(t, export(), "awake")
			refusedFor(t, remove(room), "awake")
			f.Asleep(room, archived)
			if page, err := backend.Sleeping(f.Patient(), "vault", 0); err != nil || !strings.Contains(page.String(), room) {
				t.Errorf("the list is %v, %v", page, err)
			}
			must(t, export())
			refusedFor(t, bringIn(file), "delete it first")
			refusedFor(t, bringIn(file[:len(file)-9]), "not a sound room file")
			must(t, remove(room))
			refusedFor(t, f.Refusal(client.Config{Room: room}), "deleted")

			usurper := f.stock("k")
			f.Asleep(usurper, false)
			refusedFor(t, bringIn(file), "the same key")
			must(t, remove(usurper))
			must(t, bringIn(file))
			f.Asleep(room, archived)
			f.Sleep(5 * time.Second)
			f.findsStock("k", room)
			if f.logged("the vault closes") != 0 {
				t.Error("Close ran for a room that was deleted")
			}
		})
	}
}

func TestTheBackendsRoomIsNotEndedAsEmptyBeforeAWorkerHasStartedIt(t *testing.T) {
	onBothRedises(t, sim.Config{}, func(t *testing.T, f *fleet) {
		f.settle()
		f.Running(worker)[0].Kill()
		room := f.prepare(admin.NewRoom{Payload: []byte(`{"ballast":5}`)})
		f.Sleep(10 * time.Second)
		f.Start(worker)
		f.Asleep(room, false)
		if result := f.EndVault(room); result.Ballast != 5 {
			t.Errorf("the result is %+v", result)
		}
	})
}
