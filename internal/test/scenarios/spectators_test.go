package scenarios

import (
	"errors"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

// startChat runs a fleet that hosts the game of docs/chat.md. The test goes on in parallel once that is built.
func startChat(t *testing.T, gateways int) *fleet {
	binary := cluster.Build(t, "./internal/test/chat/serve")
	t.Parallel()
	c := cluster.New(t, cluster.Config{Binary: binary, Gateways: gateways, Workers: 1, Matchmakers: 1})
	return &fleet{c, probe.NewClients(t, c, http.DefaultClient), t}
}

// talker is a viewer of the chat game.
type talker struct {
	*client.Room
	f *fleet

	mu          sync.Mutex
	lines       []string
	undelivered []error
	guests      []proto.PlayerID // in the last snapshot
	purses      int64
	frames      int
}

func (f *fleet) tryChat(config client.Config) (*talker, error) {
	c := &talker{f: f}
	if config.URLs == nil {
		config.URLs = f.URLs()
	}
	config.OnEvent = func(e client.Event) {
		c.locked(func() { c.frames, c.lines = c.frames+1, append(c.lines, e.Text("name")+": "+e.Text("text")) })
	}
	config.OnUndelivered = func(_ string, why error) { c.locked(func() { c.undelivered = append(c.undelivered, why) }) }
	config.OnSnapshot = func(s *client.Snapshot) {
		c.locked(func() {
			c.frames, c.guests = c.frames+1, nil
			for row, fields := range s.Rows("guests") {
				c.guests, c.purses = append(c.guests, row.Owner), c.purses+fields.Int("purse")
			}
		})
	}
	var err error
	if c.Room, err = client.Join(f.Patient(), config); err == nil {
		f.t.Cleanup(c.Close)
	}
	return c, err
}

func (f *fleet) chat(config client.Config) *talker {
	f.t.Helper()
	c, err := f.tryChat(config)
	must(f.t, err)
	return c
}

func (c *talker) locked(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

func (c *talker) until(what string, done func() bool) {
	c.f.t.Helper()
	c.f.Eventually(what, func() (ok bool) {
		c.locked(func() { ok = done() })
		return ok
	})
}

// say returns once the speaker has heard its own line.
func (c *talker) say(name, text string) {
	c.f.t.Helper()
	must(c.f.t, c.Send("say", func(line client.Fields) { line.SetText("text", text) }))
	c.hears(name + ": " + text)
}

func (c *talker) hears(line string) {
	c.f.t.Helper()
	c.until("the line "+line, func() bool { return slices.Contains(c.lines, line) })
}

func (c *talker) sees(players ...*talker) {
	c.f.t.Helper()
	var want []proto.PlayerID
	for _, p := range players {
		want = append(want, p.Welcome().Player)
	}
	c.until("the right guests", func() bool { return slices.Equal(c.guests, want) })
}

// ban has the host ban a name, and waits until the rules have read that.
func (c *talker) ban(name string) {
	c.f.t.Helper()
	must(c.f.t, c.Send("moderate", func(order client.Fields) {
		order.SetText("name", name)
		order.SetInt("ban", 1)
	}))
	c.say("Ann", "bye, "+name)
}

// replaceWorker stops the only worker, and waits until the viewers have snapshots from its successor.
func (f *fleet) replaceWorker(stop func(*cluster.Service), viewers ...*talker) {
	old := f.Running(worker)[0]
	f.Start(worker)
	stop(old)
	f.Eventually("the room's spectators", func() bool { return f.Metric(worker, "roomtide_followed_players") > 0 })
	for _, c := range viewers {
		f.Eventually("a live viewer", func() bool { return c.Status().State == client.Live })
	}
}

func TestSpectatorsTalkAndFollowThroughAMoveACrashAndAReconnection(t *testing.T) {
	f := startChat(t, 2)
	ann := f.chat(client.Config{Game: "chat", Name: "Ann"})
	room := ann.Welcome().Room
	bob, cat := f.chat(client.Config{Room: room, Name: "Bob"}), f.chat(client.Config{Room: room, Name: "Cat"})
	sam := f.chat(client.Config{Room: room, Name: "Sam", Spectate: true})
	sue := f.chat(client.Config{Room: room, Name: "Sue", Spectate: true, URLs: f.URLs()[1:]})
	tom := f.chat(client.Config{Room: room, Name: "Tom", Spectate: true, URLs: f.URLs()[1:]})
	sam.sees(ann, bob, cat)
	sam.say("Sam", "one")
	ann.hears("Sam: one")
	if err := sam.Send("moderate", nil); err == nil {
		t.Error("a spectator sent the host's command")
	}

	must(t, sam.Follow(f.Patient(), bob.Welcome().Player))
	must(t, sue.Follow(f.Patient(), bob.Welcome().Player))
	must(t, tom.Follow(f.Patient(), ann.Welcome().Player))
	f.Refused(sue.Follow(f.Patient(), cat.Welcome().Player), proto.CodeOverloaded)
	sue.sees(ann, bob, cat)
	must(t, tom.Follow(f.Patient(), cat.Welcome().Player)) // the view that it leaves makes room
	tom.sees(cat)
	f.Refused(sue.Follow(f.Patient(), 99), proto.CodeNotFound)
	must(t, sue.Follow(f.Patient(), bob.Welcome().Player))
	sue.sees(bob)

	f.replaceWorker((*cluster.Service).Stop, sam, sue)
	ann.say("Ann", "two")
	sam.hears("Ann: two")
	sam.say("Sam", "three")
	f.replaceWorker((*cluster.Service).Kill, sam, sue)
	ann.say("Ann", "four")
	sam.hears("Ann: four")
	sue.hears("Ann: four")
	sam.sees(bob)
	sue.locked(func() {
		if want := []string{"Sam: one", "Ann: two", "Sam: three", "Ann: four"}; !slices.Equal(sue.lines, want) || sue.purses != 0 {
			t.Errorf("Sue heard %q, and saw %d in purses", sue.lines, sue.purses)
		}
	})

	old := f.Running(gateway)[1]
	old.Kill()
	f.Eventually("the loss of the socket", func() bool { return sue.Status().State != client.Live })
	sue.locked(func() { sue.guests = nil })
	f.Restart(old)
	sue.sees(bob)

	must(t, bob.Leave(f.Patient()))
	sue.sees(ann, cat)
	if following := sue.Welcome().Following; following != 0 {
		t.Errorf("Sue still follows player %d", following)
	}
}

func TestASpectatorIsToldOfEachCommandOverItsLimit(t *testing.T) {
	f := startChat(t, 1)
	ann := f.chat(client.Config{Game: "chat", Name: "Ann"})
	sam := f.chat(client.Config{Room: ann.Welcome().Room, Name: "Sam", Spectate: true})
	const sent = 40
	for range sent {
		must(t, sam.Send("say", nil))
	}
	sam.until("a line or a refusal for each", func() bool { return len(sam.lines)+len(sam.undelivered) == sent })
	sam.locked(func() {
		if len(sam.lines) < 5 || len(sam.undelivered) == 0 {
			t.Errorf("%d lines were heard", len(sam.lines))
		}
		for _, why := range sam.undelivered {
			f.Refused(why, proto.CodeRateLimited)
		}
		delivered := f.Metric(worker, "roomtide_spectator_commands_total", "outcome=delivered")
		if refused := f.Metric(gateway, "roomtide_spectator_commands_refused_total"); int(delivered) != len(sam.lines) || delivered+refused != sent {
			t.Errorf("the metrics count %v delivered and %v refused", delivered, refused)
		}
	})
}

func TestARefusedSpectatorSeesNothingWhicheverWayItComes(t *testing.T) {
	f := startChat(t, 1)
	ann := f.chat(client.Config{Game: "chat", Name: "Ann"})
	room := ann.Welcome().Room
	bob := f.chat(client.Config{Room: room, Name: "Bob"})
	sam := f.chat(client.Config{Room: room, Name: "Sam", Spectate: true})
	sue := f.chat(client.Config{Room: room, Name: "Sue", Spectate: true}) // so that the gateway's stream runs on
	must(t, sue.Follow(f.Patient(), ann.Welcome().Player))
	sam.say("Sam", "boo")
	bob.say("Bob", "boo")
	ann.ban("Sam")
	ann.ban("Bob")

	must(t, sam.Send("say", nil))
	f.Eventually("the kick", func() bool { return sam.Status().State == client.Closed })
	f.Refused(sam.Status().Err, proto.CodeKicked)
	comeBack := func() {
		again, err := f.tryChat(client.Config{Room: room, Token: sam.Token(), Spectate: true})
		if refusal, _ := errors.AsType[*proto.Error](err); refusal == nil || refusal.Code != proto.CodeRefused || refusal.Message != "the host has banned you" || again.frames > 0 {
			t.Errorf("coming back gave %v and %d frames", err, again.frames)
		}
	}
	comeBack()
	f.replaceWorker((*cluster.Service).Stop, bob, sue)
	ann.say("Ann", "moved")
	bob.hears("Ann: moved")
	comeBack()

	f.Refused(bob.Become(f.Patient(), proto.RoleSpectator), proto.CodeRefused)
	ann.sees(ann, bob)
	must(t, ann.Become(f.Patient(), proto.RoleSpectator))
	ann.say("Ann", "from the side")
	if refused := f.Metric(worker, "roomtide_spectators_refused_total"); refused < 2 {
		t.Errorf("the metric counts %v refusals", refused)
	}
}

func TestAnIdlePlayerWhomTheGameRefusesAsASpectatorIsSentAway(t *testing.T) {
	f := startChat(t, 1)
	ann := f.chat(client.Config{Game: "chat", Name: "Ann", Options: []byte(`{"idle_after":3}`)})
	ann.say("Ann", "hello")
	must(t, ann.Send("moderate", func(order client.Fields) {
		order.SetText("name", "Ann")
		order.SetInt("ban", 1)
	}))
	f.Eventually("the end", func() bool { return ann.Status().State == client.Closed })
	f.Refused(ann.Status().Err, proto.CodeRefused)
}

func TestTheInspectorAndARecordingHaveWhatSpectatorsDid(t *testing.T) {
	binary, recordings := cluster.Build(t, "./internal/test/chat/serve"), t.TempDir()
	t.Parallel()
	c := cluster.New(t, cluster.Config{Binary: binary})
	dev := c.Start(cluster.Dev, "--record="+recordings)
	f, urls := &fleet{c, probe.NewClients(t, c, http.DefaultClient), t}, []string{dev.URL}
	ann := f.chat(client.Config{URLs: urls, Game: "chat", Name: "Ann"})
	room := ann.Welcome().Room
	sam := f.chat(client.Config{URLs: urls, Room: room, Name: "Sam", Spectate: true})
	must(t, sam.Follow(f.Patient(), ann.Welcome().Player))
	sam.say("Sam", "boo")
	ann.ban("Sam")
	_, err := f.tryChat(client.Config{URLs: urls, Room: room, Token: sam.Token(), Spectate: true})
	f.Refused(err, proto.CodeRefused)
	f.Eventually("the inspector's figures", func() bool {
		_, data := dev.Get("/inspect/data?room=" + room)
		return strings.Contains(data, `"followed":true`) && strings.Contains(data, `{"commands":1,"refused":0,"turnedAway":1}`)
	})

	// The ban names a session that only the spectator's command brought, so a replay without that would differ.
	dev.Stop()
	files, _ := filepath.Glob(filepath.Join(recordings, "*.rtrec"))
	if len(files) != 1 {
		t.Fatalf("the recordings are %q", files)
	}
	if out, err := exec.CommandContext(t.Context(), binary, "replay", "--verify", files[0]).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
