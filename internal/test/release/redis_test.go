package release

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/proto"
)

var bundledGames = []string{"dots", "shooter", "serpent", "sea"}

// stored is redis.json, which tells what a release's redis.txt holds beyond the constants below.
type stored struct {
	// Crashed are rooms whose worker was killed, so that each has a checkpoint and a journal. Each has a bot too.
	Crashed []storedRoom
	// Parked is a private room of tally, whose worker drained while no other was free.
	Parked    storedRoom
	PartyCode string
	// Ticket is of the user "waiter", who has the stored rating, as does the user "rival".
	Ticket string
	// Ended is a room with a result.
	Ended string
}

type storedRoom struct {
	User, Game, Room, Code, Timeline string
	Player                           proto.PlayerID
	Team                             int
	// Tick is where the release's own worker takes a crashed room up again.
	Tick int `json:",omitempty"`
}

const (
	storedRating = 2500
	banReason    = "Zoë's wall hack"
)

// grownGames have gained state since the first release. A journal's hash covers all of the state, so theirs differ.
// A recording has a hash for each field, and shows that the old fields still play the same.
var grownGames = []string{"sea", "shooter", "serpent"}

func TestAReleasesRedisDataOpensWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, released version) {
		var want stored
		must(t, json.Unmarshal(readFile(t, released.file("redis.json")), &want))
		f, recordings := startOnDump(t, today, readLines(t, released.file("redis.txt")))

		// The ticket comes first, because it expires unless it is asked after.
		f.checkTicketAndRatings(want.Ticket)
		f.checkParty(want.PartyCode)
		f.checkBan()
		f.checkResult(want.Ended)
		f.checkParkedRoom(want.Parked)
		for _, room := range want.Crashed {
			f.resume(room)
		}
		f.checkListed(want.Crashed)

		worker := f.first(cluster.Worker)
		if n := worker.Metric("roomtide_room_starts_total", "origin=recovered"); int(n) != len(want.Crashed) {
			t.Errorf("%v rooms started from their latest checkpoint, want %d", n, len(want.Crashed))
		}
		for _, room := range want.Crashed {
			if n := worker.Metric("roomtide_replay_divergences_total", "game="+room.Game); n > 0 && !slices.Contains(grownGames, room.Game) {
				t.Errorf("the journal of %s played differently than it had", room.Game)
			}
		}
		worker.Stop()
		for _, room := range want.Crashed {
			if tick := firstTick(t, today, recordings, room); tick != room.Tick {
				t.Errorf("the room of %s went on from tick %d, and its journal leads to %d", room.Game, tick, room.Tick)
			}
		}
	})
}

// startOnDump starts a fleet on stored data. Its one worker records into the folder that is returned.
func startOnDump(t *testing.T, v version, dump []string) (f *fleet, recordings string) {
	recordings = t.TempDir()
	f = startFleet(t, v, 0)
	loadRedis(t, f.Redis.Client, dump)
	f.Launch(cluster.Gateway)
	f.Launch(cluster.Matchmaker)
	f.Launch(cluster.Worker, "--record="+recordings)
	for _, kind := range kinds {
		f.first(kind).WaitReady()
	}
	return f, recordings
}

// resume takes a stored seat back.
func (f *fleet) resume(room storedRoom) *viewer {
	f.t.Helper()
	v := f.join(client.Config{Token: f.token(room.User), Room: room.Room, Resume: true})
	if w := v.Welcome(); w.Game != room.Game || w.Player != room.Player || w.Team != room.Team || w.Code != room.Code {
		f.t.Errorf("%+v came back as player %d of team %d in %s, with the code %q", room, w.Player, w.Team, w.Game, w.Code)
	}
	return v
}

func (f *fleet) checkParkedRoom(room storedRoom) {
	f.t.Helper()
	host := f.resume(room)
	if s := host.now(); s.welcome.Timeline != room.Timeline || s.joins != 1 || s.input == 0 {
		f.t.Errorf("the parked room came back in timeline %s, with %d joins and the input %d", s.welcome.Timeline, s.joins, s.input)
	}
	friend := f.join(client.Config{Code: room.Code})
	if got := friend.Welcome().Room; got != room.Room {
		f.t.Errorf("the code opens room %s, want %s", got, room.Room)
	}
	awaitPlay(host, friend)
}

func (f *fleet) checkListed(rooms []storedRoom) {
	f.t.Helper()
	for _, room := range rooms {
		listed, err := f.api().Rooms(f.patient(), room.Game)
		must(f.t, err)
		if !slices.ContainsFunc(listed, func(info proto.RoomInfo) bool { return info.ID == room.Room && info.Players == 2 }) {
			f.t.Errorf("room %s is not listed with its players in %+v", room.Room, listed)
		}
	}
}

// checkTicketAndRatings has the rival queue. Without its stored rating it would never meet the stored ticket.
func (f *fleet) checkTicketAndRatings(id string) {
	f.t.Helper()
	_, err := f.api().Enqueue(f.patient(), f.token("rival"), proto.TicketRequest{Game: tally})
	must(f.t, err)
	ticket, err := f.api().AwaitTicket(f.patient(), f.token("waiter"), id, nil)
	if err != nil || ticket.State != proto.TicketMatched {
		f.t.Fatalf("the stored ticket did not meet its rival: %+v, %v", ticket, err)
	}
	f.join(client.Config{Token: f.token("waiter"), Room: ticket.Room})
}

func (f *fleet) checkParty(code string) {
	f.t.Helper()
	party, err := f.api().JoinParty(f.patient(), f.token("third"), code)
	must(f.t, err)
	if want := []proto.PartyMember{{Name: "leader"}, {Name: "member"}, {Name: "third", You: true}}; !slices.Equal(party.Members, want) {
		f.t.Errorf("the party has %+v, want %+v", party.Members, want)
	}
	if party, err = f.api().Party(f.patient(), f.token("member"), 0); err != nil || party.Code != code {
		f.t.Errorf("a member finds the party %+v, %v", party, err)
	}
}

func (f *fleet) checkBan() {
	f.t.Helper()
	_, err := f.api().Reserve(f.patient(), proto.Join{Token: f.token("cheat"), Game: tally})
	if refusal, ok := errors.AsType[*proto.Error](err); !ok || refusal.Code != proto.CodeBanned {
		f.t.Errorf("a banned user's join gave %v", err)
	}
	var page struct {
		Bans []struct {
			Session, Reason string
			ExpiresAt       time.Time `json:"expires_at"`
		}
	}
	f.first(cluster.Gateway).Admin("bans", &page)
	if len(page.Bans) != 1 || page.Bans[0].Session != "u-cheat" || page.Bans[0].Reason != banReason || page.Bans[0].ExpiresAt.IsZero() {
		f.t.Errorf("the bans are %+v", page.Bans)
	}
}

func recordingOf(t *testing.T, recordings string, room storedRoom) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(recordings, "*"+room.Room+"*.rtrec"))
	if err != nil || len(paths) != 1 {
		t.Fatalf("room %s has the recordings %q: %v", room.Room, paths, err)
	}
	return paths[0]
}

// firstTick returns the tick at which a worker took a room up, which is where its recording starts.
func firstTick(t *testing.T, v version, recordings string, room storedRoom) int {
	t.Helper()
	first, _ := verify(t, v.server(t), recordingOf(t, recordings, room))
	return first
}
