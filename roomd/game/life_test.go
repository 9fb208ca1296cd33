package game_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

type (
	parcel struct {
		ToID   string  `net:"len=8"`
		Coins  int     `net:"min=1,max=100"`
		Stacks []stack `net:"cap=2"`
		Stock  map[goods]float64
		Serial uint64
		Extra  json.RawMessage
	}
	estate struct {
		Post    game.Message[parcel]
		Ring    game.Message[none]
		Do      game.Command[struct{ What string }]
		Parcels []parcel `net:"unsent"`
		Diary   []string
		Due     time.Duration
	}
)

var farewell = game.NewCall("farewell", func(context.Context, string, game.Reason) (none, error) { return none{}, nil })

func (w *estate) note(words ...any) {
	w.Diary = append(w.Diary, strings.TrimSpace(fmt.Sprintln(words...)))
}

func (w *estate) Admit(r *game.Room, p game.Player) error {
	if string(r.JoinData(p)) == `"wrong"` {
		return errors.New("wrong password")
	}
	return nil
}

func (w *estate) Join(r *game.Room, p game.Player) {
	w.note("join", r.Subject(p), string(r.JoinData(p)), r.Key(), string(r.Payload(game.Nobody)))
}

func (w *estate) Leave(*game.Room, game.Player) { w.note("leave") }

func (w *estate) Wake(r *game.Room, s game.Sleep) { w.note("woke after", s.Duration, "at", r.Age()) }

func (w *estate) Close(r *game.Room, why game.Reason) {
	w.note("close", why, r.NumPlayers())
	farewell.Start(r, game.Nobody, why)
	r.End("from Close")
}

func (w *estate) Step(r *game.Room) {
	for range w.Ring.All() {
		w.note("ring after", len(w.Parcels))
	}
	w.Parcels = slices.AppendSeq(w.Parcels, w.Post.All())
	if w.Due != 0 && r.Age() >= w.Due {
		w.Due = 0
		w.note("due")
	}
	for p, do := range w.Do.All() {
		switch do.What {
		case "alarm":
			w.Due = r.Age() + time.Hour
			r.SetAlarm(w.Due)
		case "end":
			r.End("from Step")
		case "swap":
			r.SetTeam(p, 3-r.Team(p))
		case "stray":
			r.SetTeam(p, 3)
		case "data":
			w.note("data", r.JoinData(p) == nil)
		case "unlist":
			r.SetListing(nil)
		default:
			r.SetListing(map[string]string{"name": strings.Repeat(do.What, len(do.What))})
		}
	}
}

func estateGame(keepSeats bool) game.Definition {
	config := plain
	config.Keep, config.KeepSeats, config.Teams, config.Calls = 24*time.Hour, keepSeats, 2, []game.AnyCall{farewell}
	return game.Define[estate, none](config)
}

type estateRoom struct {
	*gametest.Room[estate, none]
	t   *testing.T
	ann *gametest.Client[estate, none]
}

func openEstate(t *testing.T, keepSeats bool) estateRoom {
	r := gametest.New[estate, none](t, estateGame(keepSeats), gametest.Config{Twin: true, Key: "clan", Payload: 7})
	ann, _ := r.Arrive(gametest.Arrival{Session: "ann", Claims: map[string]string{"sub": "auth0|1", "SUB": "x"}, Data: "red"})
	return estateRoom{r, t, ann}
}

func (r estateRoom) do(what string) {
	r.ann.Command("Do", struct{ What string }{what})
	r.Step(1)
}

func (r estateRoom) wrote(want ...string) {
	r.t.Helper()
	if got := r.World().Diary; !slices.Equal(got, want) {
		r.t.Errorf("the diary has %q, want %q", got, want)
	}
	r.World().Diary = nil
}

const annJoins = `join auth0|1 "red" clan 7`

func TestTheRulesKnowAPlayersSubjectAndItsDataOnlyWhileItJoins(t *testing.T) {
	r := openEstate(t, false)
	if _, err := r.Arrive(gametest.Arrival{Data: "wrong"}); err == nil || err.Error() != "wrong password" {
		t.Errorf("a wrong password gives %v", err)
	}
	r.Move()
	r.Join("Bob")
	r.do("data")
	r.wrote(annJoins, "join   clan 7", "data true")
}

func TestARoomSleepsUntilItsAlarmAndThenUntilItExpires(t *testing.T) {
	r := openEstate(t, false)
	r.do("alarm")
	if slept := r.Sleep(time.Minute); slept != time.Minute {
		t.Errorf("it slept for %v", slept)
	}
	r.Step(1)
	r.wrote(annJoins, "leave", "woke after 1m0s at 1m0.1s")
	r.Sleep(48 * time.Hour)
	r.Step(1)
	r.wrote("woke after 58m59.9s at 1h0m0.1s", "due")
	r.Sleep(48 * time.Hour)
	r.wrote("woke after 24h0m0s at 25h0m0.2s", "close expired 0")
}

func TestAKeptSeatIsItsPlayersAfterASleep(t *testing.T) {
	r := openEstate(t, true)
	r.Sleep(time.Hour)
	if back, err := r.Arrive(gametest.Arrival{Session: "ann"}); back != r.ann || err != nil {
		t.Errorf("Ann comes back as %v, %v", back.Player(), err)
	}
	r.wrote(annJoins, "woke after 1h0m0s at 1h0m0s")
}

func TestCloseRunsOnceAndItsCallsStart(t *testing.T) {
	for why, result := range map[game.Reason]string{game.Finished: `"from Step"`, game.Stopped: `"from Close"`} {
		r := openEstate(t, false)
		var heard []game.Reason
		gametest.Fake(r.Room, farewell, func(why game.Reason) (none, error) { heard = append(heard, why); return none{}, nil })
		if why == game.Finished {
			r.do("end")
		}
		r.Close(game.Stopped)
		r.Move()
		r.Close(game.Emptied)
		r.wrote(annJoins, fmt.Sprint("close ", why, " 1"))
		if got, ended := r.Result(); string(got) != result || !ended || !slices.Equal(heard, []game.Reason{why}) {
			t.Errorf("after %s the result is %s, and the backend heard %v", why, got, heard)
		}
	}
}

func TestAListingIsKeptAndOneTooLongLeavesTheLast(t *testing.T) {
	r := openEstate(t, false)
	r.do("<")
	r.do(strings.Repeat("x", 30))
	if r.Move(); string(r.Listing()) != `{"name":"<"}` || len(r.Warnings()) != 1 {
		t.Errorf("the listing is %s, with %q", r.Listing(), r.Warnings())
	}
	if r.do("unlist"); r.Listing() != nil {
		t.Errorf("the listing is still %s", r.Listing())
	}
}

func TestSetTeamLastsAndNeedsATeamOfTheRoom(t *testing.T) {
	r := openEstate(t, false)
	r.do("swap")
	r.do("stray")
	r.Move()
	if bob := r.Join("Bob"); r.ann.Team() != 2 || bob.Team() != 1 || len(r.Warnings()) != 1 {
		t.Errorf("Ann is on team %d and Bob on %d, with %q", r.ann.Team(), bob.Team(), r.Warnings())
	}
}

func TestAMessageIsReadByItsGeneratedNamesOrRefusedWithItsCause(t *testing.T) {
	r := openEstate(t, false)
	send := func(name, body string) string { return fmt.Sprint(r.Message(name, json.RawMessage(body))) }
	for body, want := range map[string]string{
		`[]`:                            "post must be a JSON object",
		`{"coin":1}`:                    `post has no field "coin"; it has ["toID" "coins" "stacks" "stock" "serial" "extra"]`,
		`{"coins":101}`:                 "post.coins is 101, outside its range of 1 to 100",
		`{"coins":1.5}`:                 "post.coins is 1.5, which is no int",
		`{"toID":"far too long"}`:       "post.toID has 12 bytes, over the limit of its tag",
		`{"stacks":[{},{},{}]}`:         "post.stacks has 3 elements, and can have at most 2",
		`{"stacks":[{"kind":"jewel"}]}`: `post.stacks[0].kind must be one of ["none" "wood" "stone"]`,
		`{"stock":{"wood":"much"}}`:     `post.stock["wood"] is "much", which is no float64`,
	} {
		if got := send("post", body); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", body, got, want)
		}
	}
	if got := send("gift", `{}`); got != `the game has no message "gift"; it has ["post" "ring"]` {
		t.Error(got)
	}
	got := send("Post", `{"toId":"ann","Coins":5,"stacks":[{"kind":"stone","count":2},null],"stock":{"wood":0.1},"serial":"18446744073709551615","extra":[1]}`)
	r.Step(2)
	want := []parcel{{"ann", 5, []stack{{2, 2}, {}}, map[goods]float64{1: 0.1}, 1<<64 - 1, json.RawMessage("[1]")}}
	if !reflect.DeepEqual(r.World().Parcels, want) {
		t.Errorf("%s, and the rules have %+v", got, r.World().Parcels)
	}
}

func TestTypeScriptHasTheBackendsMessages(t *testing.T) {
	gametest.CheckTypes(t, estateGame(false), "testdata/estate.ts.golden")
}

// openCore returns a bare room of the estate, new or restored, and its world.
func openCore(t *testing.T, g engine.Game, checkpoint []byte) (engine.Room, *estate) {
	t.Helper()
	core, err := g.NewRoom(engine.Setup{ID: "r1"})
	if checkpoint != nil {
		core, err = g.Restore(checkpoint)
	}
	if err != nil {
		t.Fatal(err)
	}
	return core, (*estate)(core.(*room.Room).World())
}

func TestMessagesKeepTheirOrderAndTakeEffectOnceAcrossACrash(t *testing.T) {
	g := engine.GameOf(estateGame(false))
	core, w := openCore(t, g, nil)
	checkpoint, _ := core.AppendCheckpoint(nil)
	post := func(core engine.Room, name, key, body string) string {
		return fmt.Sprint(core.Post(engine.Message{Name: name, Key: key, Body: []byte(body)}))
	}
	for _, m := range [][3]string{{"post", "a", `{}`}, {"post", "a", `{}`}, {"ring", "b", `{}`}, {"post", "c", `{}`}} {
		if got := post(core, m[0], m[1], m[2]); got != "<nil>" || core.Applied(m[1]) {
			t.Fatalf("%v: %s", m, got)
		}
	}
	for range 3 {
		core.Step(0)
	}
	journal := core.AppendJournal(nil)
	heir, replayed := openCore(t, g, checkpoint)
	if diverged, err := heir.Replay(journal); diverged > 0 || err != nil || journal[0] != 2 {
		t.Fatal(diverged, err, journal[0])
	}
	checkpoint, _ = heir.AppendCheckpoint(nil)
	later, restored := openCore(t, g, checkpoint)
	post(later, "post", "a", `{}`)
	later.Step(0)
	for _, w := range []*estate{w, replayed, restored} {
		if len(w.Parcels) != 2 || !slices.Equal(w.Diary, []string{"ring after 1"}) {
			t.Errorf("the rules have %d parcels and %q", len(w.Parcels), w.Diary)
		}
	}
	if got := post(later, "post", "a", `{"coins":2}`); !strings.Contains(got, "used for another message") || !later.Applied("c") {
		t.Error(got)
	}
	if journal = later.AppendJournal(nil); journal[0] != 1 {
		t.Errorf("a batch with no new entry has version %d", journal[0])
	}
}

func TestARoomTakes256MessagesAtOnceAndKnowsItsLast10000(t *testing.T) {
	core, _ := openCore(t, engine.GameOf(estateGame(false)), nil)
	for n := 0; n <= 10_000; {
		waiting := 0
		for ; n <= 10_000 && core.Post(engine.Message{Name: "post", Key: fmt.Sprint(n), Body: []byte(`{}`)}) == nil; n++ {
			waiting++
		}
		if n <= 10_000 && waiting != 256 {
			t.Fatalf("%d messages could wait", waiting)
		}
		for range 4 {
			core.Step(0)
		}
	}
	if core.Applied("0") || !core.Applied("1") || !core.Applied("10000") {
		t.Errorf("it knows the first two: %v, %v", core.Applied("0"), core.Applied("1"))
	}
}

type chatty struct{}

func (*chatty) Step(r *game.Room) {
	for n := range 3 {
		r.Log().With("n", n).Info("hello")
	}
}

func TestTheRulesLogWithTheRoomsFieldsUnderALimitAndNotInAReplay(t *testing.T) {
	var out bytes.Buffer
	g := room.Logging(engine.GameOf(game.Define[chatty, none](plain)), slog.NewTextHandler(&out, nil))
	core, _ := g.NewRoom(engine.Setup{ID: "r1"})
	checkpoint, _ := core.AppendCheckpoint(nil)
	for range 200 {
		core.Step(0)
	}
	first, _, _ := strings.Cut(out.String(), "\n")
	if lines := strings.Count(out.String(), "\n"); lines != 100+199 || !strings.HasSuffix(first, "msg=hello game=test room=r1 n=0 tick=1") {
		t.Errorf("20 s gave %d lines, the first being %s", lines, first)
	}
	out.Reset()
	heir, _ := g.Restore(checkpoint)
	if _, err := heir.Replay(core.AppendJournal(nil)); err != nil || out.Len() > 0 {
		t.Errorf("a replay gives %v and logs %q", err, &out)
	}
}

type (
	ownClose  struct{}
	lateClose struct{}
	copyWake  struct{}
)

func (*ownClose) Close() error               { return nil }
func (*ownClose) Wake(*game.Room)            {}
func (*lateClose) OnClose(game.Reason)       {}
func (copyWake) Wake(*game.Room, game.Sleep) {}

func TestOnlyAMethodWithANewTypeIsTakenForANewHook(t *testing.T) {
	for want, got := range map[string]string{
		"<nil>": refusal[ownClose](),
		"lateClose.OnClose would never be called: it must be named Close, and be a func(*game.Room, game.Reason)": refusal[lateClose](),
		"copyWake.Wake must have a pointer receiver":                                                              refusal[copyWake](),
		".Note: struct.To cannot be a *int": refusal[struct {
			Note game.Message[struct{ To *int }]
		}](),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("\n got: %s\nwant: %s", got, want)
		}
	}
}
