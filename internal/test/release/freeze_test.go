package release

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/proto"
)

// TestFreeze makes the folder of a new release from that commit's own code, whatever the checkout holds.
func TestFreeze(t *testing.T) {
	released := version(os.Getenv("ROOMTIDE_FREEZE"))
	if released == "" {
		t.Skip("set ROOMTIDE_FREEZE to the commit of a new release")
	}
	if !commitName.MatchString(string(released)) {
		t.Fatalf("ROOMTIDE_FREEZE is %q: give a commit's hash, of 7 digits or more", released)
	}
	folder := released.file("")
	if exists(folder) {
		t.Fatalf("%s exists, and what a release promised is never rewritten", folder)
	}
	must(t, os.Mkdir(folder, 0o755))
	whole := false
	defer func() {
		if !whole {
			_ = os.RemoveAll(folder)
		}
	}()
	for name, list := range lists {
		writeLines(t, released.file(name), list(t, released))
	}
	freezeStoredData(t, released)
	whole = !t.Failed()
}

// freezeStoredData has a release's own fleet write the Redis data and the recordings of its folder.
func freezeStoredData(t *testing.T, released version) {
	f, recordings := startFleet(t, released, 1), t.TempDir()
	var data stored

	winner := f.create("winner", proto.RoomRequest{Game: tally})
	data.Ended = winner.Welcome().Room
	f.end(winner)

	host := f.create("host", proto.RoomRequest{Game: tally, Private: true})
	awaitPlay(host)
	data.Parked = storedAs("host", host)
	host.Close()
	f.first(cluster.Worker).Stop()

	// This worker leaves tally parked. Its lease is the default, which whoever opens the dump must wait out.
	worker := f.Start(cluster.Worker, "--record="+recordings, "--games=dots,shooter,serpent,sea", "--lease=2s")
	for _, game := range bundledGames {
		player := f.create(game+"-player", proto.RoomRequest{Game: game, Options: []byte(storedOptions(game))})
		data.Crashed = append(data.Crashed, storedAs(game+"-player", player))
	}
	// One bot comes and goes, so that the recordings have leaves. Another is playing at the crash.
	for _, bot := range f.startBots("2s") {
		bot.Wait()
	}
	f.startBots("0")
	time.Sleep(time.Second)
	f.storeLobby(&data)
	f.killWithJournals(worker, data.Crashed)
	f.first(cluster.Matchmaker).Kill()
	f.first(cluster.Gateway).Kill()
	dump := dumpRedis(t, f.Redis.Client)
	writeLines(t, released.file("redis.txt"), dump)

	var lengths []string
	for _, room := range data.Crashed {
		path := recordingOf(t, recordings, room)
		first, last := verify(t, released.server(t), path)
		lengths = append(lengths, describeRecording(room.Game, first, last))
		must(t, os.WriteFile(released.file(room.Game+".rtrec.gz"), compress(t, readFile(t, path)), 0o644))
	}
	writeLines(t, released.file("recordings.txt"), lengths)

	reopened, recordings := startOnDump(t, released, dump)
	for _, room := range data.Crashed {
		reopened.resume(room)
	}
	reopened.first(cluster.Worker).Stop()
	for i, room := range data.Crashed {
		data.Crashed[i].Tick = firstTick(t, released, recordings, room)
	}
	text, err := json.MarshalIndent(data, "", "  ")
	must(t, err)
	writeLines(t, released.file("redis.json"), []string{string(text)})
}

func storedAs(user string, v *viewer) storedRoom {
	w := v.Welcome()
	return storedRoom{User: user, Game: w.Game, Room: w.Room, Code: w.Code, Timeline: w.Timeline, Player: w.Player, Team: w.Team}
}

// startBots puts a bot in the room of each bundled game. A duration of 0 has them stay.
func (f *fleet) startBots(duration string) (bots []*cluster.Program) {
	for _, game := range bundledGames {
		bots = append(bots, cluster.StartProgram(f.t, "bots", nil, f.Binary, "bots",
			"--url="+f.URLs()[0], "--game="+game, "--options="+storedOptions(game), "--players=1", "--duration="+duration))
	}
	return bots
}

func storedOptions(game string) string {
	if game == "serpent" {
		return `{"bots":"none"}` // fifty serpents would make the files large
	}
	return "{}"
}

// killWithJournals kills a worker at a moment when each room has two players, and a journal beyond its checkpoint.
func (f *fleet) killWithJournals(worker *cluster.Service, rooms []storedRoom) {
	ctx, r := f.t.Context(), f.Redis.Client
	cluster.Eventually(f.t, "every room to have a journal", func() bool {
		worker.Freeze()
		for _, room := range rooms {
			if key := "roomtide:room:" + room.Room; r.LLen(ctx, key+":journal").Val() < 5 || r.HLen(ctx, key+":seats").Val() != 2 {
				worker.Thaw()
				return false
			}
		}
		return true
	})
	worker.Kill()
}

// storeLobby leaves a party, a waiting ticket, two ratings and a ban.
func (f *fleet) storeLobby(data *stored) {
	party, err := f.api().CreateParty(f.patient(), f.token("leader"))
	must(f.t, err)
	_, err = f.api().JoinParty(f.patient(), f.token("member"), party.Code)
	must(f.t, err)
	data.PartyCode = party.Code

	for _, session := range []string{"u-waiter", "u-rival"} {
		f.put("sessions/"+session+"/ratings/"+tally, map[string]any{"rating": storedRating})
	}
	ticket, err := f.api().Enqueue(f.patient(), f.token("waiter"), proto.TicketRequest{Game: tally})
	must(f.t, err)
	data.Ticket = ticket.ID

	f.put("sessions/u-cheat/ban", map[string]any{"reason": banReason, "seconds": 3600})
}
