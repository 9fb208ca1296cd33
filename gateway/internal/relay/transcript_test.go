package relay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// TestTranscripts runs the files in testdata. Each block has events, one a line, and
// below the dashes their effects and the viewers' changes of state. After a change,
// run it with -rewrite and read the difference. The events are:
//
//	new [pings] [tokens]          starts again with an empty relay, and hides the effects of the block
//	accept NAME                   a socket opens
//	join NAME [PLACE] [spectator] [quick] [resume] [late] [watch-only]
//	play NAME [PLACE]             a join, a welcome, keyframe 1 and a pong
//	watch NAME [PLACE]            the same for a spectator
//	client NAME WHAT              input N, command N, ack N, pong [ID], say N, resync, leave, become ROLE, text T or bytes HEX
//	bus KIND [VALUE] [stream=1] [room=r1] [owner=w1@1] [size=BYTES] [timeline=t1] [event=N] [command=N] [position=N] [garbled]
//	bus welcome [1] [following=N] 1 is a game that screens spectators
//	bus screened|heard VIEWER [command=N] [refusal=CODE]
//	admitted NAME [PLACE] [refusal=CODE message=TEXT]
//	transfer-found NAME [PLACE] [none] [failed] [ended=CODE]
//	located [room=r1] [owner=w1@1] [missing] [ended=CODE] [bus-down] [failed]
//	disconnect NAME, exit NAME, close NAME CODE, backlog NAME BYTES
//	wait DURATION                 steps the clock, and calls Maintain when it is due
//	repeat N EVENT                # is the round, and "; " parts events; it shows the last round, and any close
//	spectators, metrics, rooms    show the report for Redis, the counters that have risen, and what is held
//
// A PLACE is [room=r1] [owner=w1@1] [gen=1], where w1@1 is worker w1 at epoch 1. Unless the relay
// was made with "pings", clients answer pings at once, and pings, round trips and Alive are hidden.
// Resume tokens are hidden unless it was made with "tokens".
func TestTranscripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		var w *world
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			lines := strings.Split(strings.TrimSpace(d.FullCmd()+"\n"+d.Input), "\n")
			if d.Cmd == "new" {
				w, lines = newWorld(t, d.HasArg("pings")), lines[1:]
				w.showTokens = d.HasArg("tokens")
			}
			w.out = nil
			for _, line := range lines {
				w.run(line)
			}
			if d.Cmd == "new" {
				return "ok"
			}
			return cmp.Or(strings.Join(w.out, "\n"), "nothing")
		})
	})
}

var (
	stateNames = []string{"admitting", "joining", "quickJoining", "resuming", "takingSeat", "withdrawing", "active", "steppingOut", "leaving", "closed"}
	kindNames  = map[bus.Kind]string{
		bus.Attach: "Attach", bus.Detach: "Detach", bus.Leave: "Leave", bus.Client: "Client", bus.Resync: "Resync",
		bus.RoundTrip: "RoundTrip", bus.Deposed: "Deposed", bus.Alive: "Alive", bus.Audience: "Audience", bus.Shown: "Shown",
		bus.Screen: "Screen", bus.Speak: "Speak",
	}
	kinds = map[string]bus.Kind{
		"delta": bus.Delta, "keyframe": bus.Keyframe, "event": bus.Event, "notice": bus.Notice, "idle": bus.KeepAlive, "welcome": bus.Welcome,
		"closed": bus.Closed, "moved": bus.Moved, "waiting": bus.Waiting, "ended": bus.Ended, "banned": bus.Banned, "recover": bus.Recover,
		"screened": bus.Screened, "heard": bus.Heard, "even": bus.EvenInstants,
	}
	upNames = []string{wire.UpInput: "input", wire.UpEventAck: "ack", wire.UpCommand: "command"}
)

// world is all that surrounds a relay. It is its Outbox and its Lookups.
type world struct {
	t          *testing.T
	relay      *Relay
	registry   *prometheus.Registry
	now        time.Duration
	clients    []*testClient
	showPings  bool
	showTokens bool
	stamp      string // the time into a wait
	out        []string
}

func newWorld(t *testing.T, showPings bool) *world {
	w := &world{t: t, registry: prometheus.NewRegistry(), now: time.Hour, showPings: showPings}
	w.relay = New(Config{
		Outbox: w, Lookups: w, Metrics: NewMetrics(w.registry), PongTimeout: 10 * time.Second,
		ResumeToken: resumeToken, RenewTokenEvery: time.Second,
	})
	return w
}

func resumeToken(who wire.Profile, room string) string { return who.Session + " in " + room }

func (w *world) print(format string, args ...any) {
	w.out = append(w.out, w.stamp+fmt.Sprintf(format, args...))
}

// event is one line of a transcript: its plain words, and those with an equals sign.
type event struct {
	words []string
	named map[string]string
}

func parseEvent(line string) event {
	e := event{named: map[string]string{}}
	for word := range strings.FieldsSeq(line) {
		if name, value, ok := strings.Cut(word, "="); ok {
			e.named[name] = value
		} else {
			e.words = append(e.words, word)
		}
	}
	e.words = append(e.words, "", "", "")
	return e
}

func (e event) has(word string) bool { return slices.Contains(e.words, word) }

func (e event) place() admission.Place {
	worker, epoch, _ := strings.Cut(cmp.Or(e.named["owner"], "w1@1"), "@")
	return admission.Place{
		Room:       cmp.Or(e.named["room"], "r1"),
		Owner:      ident.Owner{Worker: worker, Fence: ident.Fence{Epoch: number(epoch)}},
		Generation: number(cmp.Or(e.named["gen"], "1")),
	}
}

func (e event) reason(name string) *proto.Error {
	if e.named[name] == "" {
		return nil
	}
	return &proto.Error{Code: proto.Code(e.named[name]), Message: e.named["message"]}
}

func number(text string) uint64 {
	n, _ := strconv.ParseUint(text, 10, 64)
	return n
}

func (w *world) run(line string) {
	e := parseEvent(line)
	switch name := e.words[1]; e.words[0] {
	case "accept":
		w.client(name)
	case "join":
		w.join(w.client(name), e)
	case "play", "watch":
		w.run(strings.Replace(line, e.words[0], "join", 1) + map[string]string{"watch": " spectator"}[e.words[0]])
		to := fmt.Sprintf(" stream=%d room=%s owner=%s", w.client(name).viewer.stream.id, e.place().Room, cmp.Or(e.named["owner"], "w1@1"))
		w.run("bus welcome" + to)
		w.run("bus keyframe 1" + to)
		w.run("client " + name + " pong")
	case "client":
		message, text := w.client(name).compose(e.words[2], e.words[3])
		w.client(name).viewer.Receive(w.now, message, text)
	case "bus":
		w.receive(e)
	case "admitted":
		w.client(name).viewer.Admitted(w.now, e.place(), e.reason("refusal"))
	case "transfer-found":
		place := e.place()
		if e.has("none") || e.has("failed") {
			place = admission.Place{}
		}
		var err error
		if e.has("failed") {
			err = errors.New("no answer")
		} else if ended := e.reason("ended"); ended != nil {
			err = ended
		}
		w.client(name).viewer.TransferFound(w.now, place, err)
	case "located":
		records := []store.Room{{RoomInfo: proto.RoomInfo{ID: e.place().Room}, Owner: e.place().Owner, Missing: e.has("missing"), Ended: e.reason("ended")}}
		if e.has("failed") {
			records = nil
		}
		w.relay.Located(w.now, records, !e.has("bus-down"))
	case "disconnect":
		w.client(name).viewer.Disconnect(CodeLost)
	case "exit":
		w.client(name).viewer.Exit()
	case "close":
		w.client(name).viewer.Close(&proto.Error{Code: proto.Code(e.words[2])})
	case "backlog":
		w.client(name).backlog = int(number(e.words[2]))
	case "wait":
		w.wait(name)
	case "repeat":
		w.repeat(int(number(name)), strings.SplitN(line, " ", 3)[2])
	case "spectators":
		renew, gone := w.relay.Spectators(w.now)
		w.print("renew %v, gone %v", renew, gone)
	case "metrics":
		w.printMetrics()
	case "rooms":
		w.print("%d rooms (%d by id), %d streams", len(w.relay.rooms), len(w.relay.roomsByID), len(w.relay.streamsByID))
	default:
		w.t.Fatalf("unknown event %q", line)
	}
	w.afterStep()
}

// afterStep shows changes of state, and answers pings.
func (w *world) afterStep() {
	for _, c := range w.clients {
		if c.state != c.viewer.state {
			c.state = c.viewer.state
			w.print("%s is %s", c.name, stateNames[c.state])
		}
		if c.owesPong && !w.showPings {
			c.owesPong = false
			c.viewer.Receive(w.now, []byte{wire.UpPong, c.lastPing}, asBinary)
		}
	}
}

func (w *world) client(name string) *testClient {
	for _, c := range w.clients {
		if c.name == name {
			return c
		}
	}
	c := &testClient{world: w, name: name}
	c.viewer = w.relay.NewViewer("g."+name, c)
	w.clients = append(w.clients, c)
	return c
}

func (w *world) join(c *testClient, e event) {
	join := proto.Join{Room: e.place().Room, Role: proto.RolePlayer, Resume: e.has("resume")}
	if e.has("spectator") {
		join.Role = proto.RoleSpectator
	}
	if e.has("quick") {
		join.Room = ""
	}
	session := strings.TrimRight(c.name, "0123456789") // ann2 is another socket of ann's
	if e.has("late") {
		c.viewer.ProbeFirst()
	}
	c.viewer.Join(w.now, admission.Request{Join: join, Profile: wire.Profile{Session: session}, WatchOnly: e.has("watch-only")}, e.place())
}

func (w *world) receive(e event) {
	place, value := e.place(), e.words[2]
	batch := &bus.Batch{From: bus.Worker(place.Owner.Worker), RoomID: []byte(place.Room), Fence: place.Owner.Fence, Position: number(e.named["position"])}
	item := bus.Item{Kind: kinds[e.words[1]], Stream: number(cmp.Or(e.named["stream"], "1")), Number: number(value)}
	switch item.Kind {
	case 0:
		w.t.Fatalf("unknown kind %q", e.words[1])
	case bus.Welcome:
		item.Data, _ = json.Marshal(proto.Welcome{
			Room: place.Room, Timeline: cmp.Or(e.named["timeline"], "t1"),
			Event: uint32(number(e.named["event"])), Command: uint32(number(e.named["command"])),
			Following: proto.PlayerID(number(e.named["following"])),
		})
	case bus.Screened, bus.Heard:
		item.Data, _ = json.Marshal(wire.Receipt{Command: wire.SpectatorCommandBase + uint32(number(e.named["command"])), Error: e.reason("refusal")})
	case bus.Closed, bus.Ended:
		item.Data = fmt.Appendf(nil, `{"code":%q}`, value)
	case bus.Moved, bus.Waiting:
		item.Data = []byte(place.Owner.Worker)
	case bus.Banned:
		item.Data = []byte(value)
	default:
		label := e.words[1] + " " + value
		item.Data = []byte(label + strings.Repeat(" ", max(int(number(e.named["size"]))-len(label), 0)))
	}
	if e.has("garbled") {
		item.Data = []byte("?")
	}
	if item.Kind >= bus.Moved {
		item.Stream = 0
	}
	w.relay.Receive(w.now, batch, item)
}

func (w *world) wait(duration string) {
	d, err := time.ParseDuration(duration)
	if err != nil {
		w.t.Fatal(err)
	}
	start := w.now
	for w.now = start.Truncate(MaintainEvery) + MaintainEvery; w.now <= start+d; w.now += MaintainEvery {
		w.stamp = fmt.Sprintf("+%.1fs ", (w.now - start).Seconds())
		w.relay.Maintain(w.now)
		w.afterStep()
	}
	w.now, w.stamp = start+d, ""
}

func (w *world) repeat(rounds int, line string) {
	for round := 1; round <= rounds; round++ {
		before := len(w.out)
		for part := range strings.SplitSeq(line, "; ") {
			w.run(strings.ReplaceAll(part, "#", strconv.Itoa(round)))
		}
		if round < rounds {
			w.out = append(w.out[:before], slices.DeleteFunc(w.out[before:], func(s string) bool { return !strings.Contains(s, "close") })...)
		}
	}
}

func (w *world) printMetrics() {
	families, err := w.registry.Gather()
	if err != nil {
		w.t.Fatal(err)
	}
	for _, family := range families {
		for _, m := range family.Metric {
			name := strings.TrimPrefix(family.GetName(), "roomtide_")
			for _, label := range m.Label {
				name += " " + label.GetValue()
			}
			if value := m.GetCounter().GetValue(); value > 0 && name != "socket_sent_bytes_total" && !strings.HasPrefix(name, "viewer_") {
				w.print("%s: %v", name, value)
			}
		}
	}
}

func (w *world) Send(to bus.Peer, room bus.Room, item bus.Item) {
	detail := ""
	switch item.Kind {
	case bus.Client:
		detail = fmt.Sprintf(" %s %d", upNames[item.Data[0]], item.Data[1])
	case bus.Shown:
		detail, item.Stream = fmt.Sprintf(" position %d of epoch %d", item.Number, item.Stream), 0
	case bus.Audience, bus.Screen, bus.Speak:
		detail = fmt.Sprint(" ", item.Number)
	case bus.RoundTrip:
		detail = fmt.Sprint(" ", time.Duration(item.Number)*time.Microsecond)
	}
	if w.showPings || item.Kind != bus.RoundTrip && item.Kind != bus.Alive {
		w.printItem(to, room, item.Kind, item.Stream, detail)
	}
}

func (w *world) SendJSON(to bus.Peer, room bus.Room, kind bus.Kind, stream uint64, body any) {
	var detail string
	switch b := body.(type) {
	case bus.Departure:
		detail = fmt.Sprintf(" %s gen=%d", b.Session, b.Generation)
	case bus.Attachment:
		detail = fmt.Sprintf(" gen=%d fresh=%v", b.Generation, b.Fresh)
		if b.Player == nil {
			detail = fmt.Sprintf(" spectators timeline=%s event=%d", b.Timeline, b.Event)
		}
		if b.Follow != 0 {
			detail += fmt.Sprint(" follow=", b.Follow)
		}
	}
	w.printItem(to, room, kind, stream, detail)
}

func (w *world) printItem(to bus.Peer, room bus.Room, kind bus.Kind, stream uint64, detail string) {
	where := room.ID
	if room.Epoch != 0 {
		where += fmt.Sprint("@", room.Epoch)
	}
	if stream != 0 {
		where += fmt.Sprint(" stream ", stream)
	}
	if where != "" {
		where = " (" + where + ")"
	}
	w.print("%s <- %s%s%s", to.ID(), kindNames[kind], detail, where)
}

func (w *world) AskForPlace(_ *Viewer, r admission.Request) {
	w.print("matchmaker <- admit %s as %s to %s, inside=%v spectator=%q", r.Profile.Session, r.Role, r.Room, r.Inside, r.Spectator)
	if len(r.Avoid) > 0 {
		w.print("  in any room but %v", r.Avoid)
	}
	if r.Replaces != admission.NoSeat {
		w.print("  in place of seat %s", r.Replaces)
	}
}

func (w *world) FindTransferredSeat(_ *Viewer, session, fromRoom string, generation uint64) {
	w.print("redis <- find the transfer of %s@%d from %s", session, generation, fromRoom)
}

func (w *world) Locate(rooms []string) { w.print("redis <- locate %s", strings.Join(rooms, " ")) }

// testClient is a Client that prints what it is sent.
type testClient struct {
	world    *world
	name     string
	viewer   *Viewer
	state    state // as last shown
	role     proto.Role
	backlog  int
	lastPing byte
	owesPong bool
}

func (c *testClient) compose(what, value string) (message []byte, text bool) {
	switch what {
	case "pong":
		return []byte{wire.UpPong, cmp.Or(byte(number(value)), c.lastPing)}, asBinary
	case "say":
		return wire.AppendAck(nil, wire.UpCommand, wire.SpectatorCommandBase+uint32(number(value))), asBinary
	case "resync":
		return []byte{wire.UpResync}, asBinary
	case "leave":
		return []byte(`{"leave":{}}`), asText
	case "become":
		return fmt.Appendf(nil, `{"become":%q}`, value), asText
	case "text":
		return []byte(value), asText
	case "bytes":
		_, _ = fmt.Sscanf(value, "%x", &message) // no value is an empty message
		return message, asBinary
	}
	if !slices.Contains(upNames, what) {
		c.world.t.Fatalf("unknown message %q", what)
	}
	return []byte{byte(slices.Index(upNames, what)), byte(number(value))}, asBinary
}

func (c *testClient) Send(message []byte, text bool) int {
	var m wire.ServerMessage
	switch {
	case !text && message[0] == wire.DownPing:
		c.lastPing, c.owesPong = message[1], true
		if c.world.showPings {
			c.world.print("%s <- ping %d", c.name, message[1])
		}
	case !text:
		c.world.print("%s <- %s", c.name, strings.TrimSpace(string(message)))
	case json.Unmarshal(message, &m) == nil && m.Welcome != nil:
		c.world.print("%s <- welcome to %s as %s, timeline=%s event=%d", c.name, m.Welcome.Room, c.role, m.Welcome.Timeline, m.Welcome.Event)
	case m.ResumeToken != "" && !c.world.showTokens:
	case m.Refused != nil:
		c.world.print("%s <- refused: %s", c.name, m.Refused.Code)
	case m.Receipt != nil:
		outcome := cmp.Or(m.Receipt.Error, &proto.Error{Code: "delivered"})
		c.world.print("%s <- receipt %d: %s", c.name, m.Receipt.Command-wire.SpectatorCommandBase, outcome.Code)
	case m.NotFollowing != nil:
		c.world.print("%s <- not following %d: %s", c.name, m.NotFollowing.Player, m.NotFollowing.Error.Code)
	case m.Status != nil:
		c.world.print("%s <- status: %s", c.name, m.Status.State)
	default:
		c.world.print("%s <- %s", c.name, message)
	}
	return c.backlog
}

func (c *testClient) SetRole(role proto.Role) { c.role = role }

func (c *testClient) Close(reason *proto.Error) {
	if reason == nil {
		c.world.print("%s <- close without a goodbye", c.name)
	} else {
		c.world.print("%s <- close: %s", c.name, reason.Code)
	}
}
