package roster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// TestTranscripts runs the files in testdata. Every line above a "----" is an event, and below it
// is what they led to. A route is written GATEWAY/STREAM, and a seat SESSION@GENERATION, with
// +PAYLOAD if a transfer made it. After a change, run with -rewrite and read the difference.
//
//	new [core=S,S+PAYLOAD] [redis=SEAT,SEAT] [used=S:D] [transferring=S]   a roster on timeline t1, with 10 s of grace
//	new ... remembering            the same, with what witnesses kept of the roster before
//	new ... recalled=S,S issued=G  the same, where only witnesses had those players' Join, and Redis has granted generation G
//	new ... rejoined=G             the same, where Redis granted generation G to a join and not to a resume
//	new ... left=S,S               the same, where only witnesses had those players' Leave
//	new ... keep                   the same, for a game with KeepSeats
//	new ... follows=E:P epoch=E    the same, going on from position P of epoch E; attach and watch then take shown=E:P
//	attach ROUTE SEAT [fresh]      watch ROUTE [timeline=T event=N]      leave ROUTE SEAT
//	detach, resync, client, round-trip, audience, garbled-attach or garbled-leave ROUTE [VALUE]
//	offer SEAT [final]      kick S      answer S [REFUSAL]
//	rules kick S, unread S, read, calls N, running N, idle S, transfer S, event ROUTE, overflow ROUTE, lock players|spectators|none
//	tick      frame ROUTE delta|event NUMBER      wait D      pause D
//	outage on|off      unsaved on|off      silence GATEWAY      elsewhere SEAT
//	move      the room is about to leave      end      what the room's end would wait for
//	show      the seats and their states
//	save      what Redis is told, if it must be told
func TestTranscripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		var s script
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			var out strings.Builder
			s.t, s.out = t, &out
			first := d.Cmd
			for _, arg := range d.CmdArgs {
				first += " " + arg.String()
			}
			for line := range strings.Lines(first + "\n" + d.Input) {
				s.run(strings.Fields(line))
				s.printEffects()
			}
			return cmp.Or(out.String(), "nothing")
		})
	})
}

const (
	start  = time.Hour
	period = 50 * time.Millisecond
)

type script struct {
	t      *testing.T
	out    *strings.Builder
	prefix string // the time, while it passes

	now    time.Duration
	core   *fakeCore
	roster *Roster
	report engine.Report
	fleet  Fleet
	silent bus.Peer
	asked  map[string]proto.PlayerID // by session, whose transfer was last started
}

func (s *script) printf(format string, args ...any) {
	fmt.Fprintf(s.out, s.prefix+format+"\n", args...)
}

var simpleKinds = map[string]bus.Kind{
	"detach": bus.Detach, "resync": bus.Resync, "client": bus.Client, "round-trip": bus.RoundTrip, "audience": bus.Audience,
	"garbled-attach": bus.Attach, "garbled-leave": bus.Leave,
}

func (s *script) run(words []string) {
	args := map[string]string{}
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		args[key] = value
	}
	words = append(words, "", "") // for arguments that may be left out
	switch words[0] {
	case "new":
		s.start(args)
	case "attach":
		seat := parseSeat(words[2])
		s.send(words[1], bus.Attach, bus.Attachment{Player: &seat.Profile, Generation: seat.Generation, Fresh: words[3] == "fresh", Shown: point(args["shown"])})
	case "watch":
		s.send(words[1], bus.Attach, bus.Attachment{Timeline: args["timeline"], Event: uint32(number(args["event"])), Shown: point(args["shown"])})
	case "leave":
		seat := parseSeat(words[2])
		s.send(words[1], bus.Leave, bus.Departure{Session: seat.Profile.Session, Generation: seat.Generation, Reason: wire.Errorf(proto.CodeLeft, "")})
	case "offer":
		if refusal := s.roster.Offer(s.now, parseSeat(words[1]), words[2] == "final"); refusal != nil {
			s.printf("offer refused: %s", refusal.Code)
		} else {
			s.printf("offer taken")
		}
	case "kick":
		if refusal := s.roster.Kick(s.now, words[1], "by an operator"); refusal != nil {
			s.printf("kick refused: %s", refusal.Code)
		}
	case "answer":
		var refusal *proto.Error
		if words[2] != "" {
			refusal = &proto.Error{Message: words[2]}
		}
		s.roster.TransferAnswered(s.asked[words[1]], refusal)
	case "rules":
		s.rules(words[1], words[2])
	case "tick":
		s.report.Kicked, s.core.kicks = s.core.kicks, nil
		s.roster.AfterTick(s.now, &s.report)
		s.report = engine.Report{}
	case "frame":
		kind := map[string]wire.FrameKind{"delta": wire.Delta, "event": wire.Event}[words[2]]
		if to, ok := s.roster.Viewers.RouteFrame(s.now, s.viewerAt(words[1]), kind, uint32(number(words[3]))); ok {
			s.printf("%s <- %s", formatRoute(to), words[2])
		}
	case "wait":
		for range duration(words[1]) / period {
			s.pass(period)
		}
	case "pause":
		s.pass(duration(words[1]))
	case "outage":
		s.fleet.Reachable = words[1] == "off"
	case "unsaved":
		s.fleet.Unsaved = words[1] == "on"
	case "silence":
		s.silent = bus.Gateway(words[1])
	case "elsewhere":
		s.fleet.Elsewhere = append(s.fleet.Elsewhere, parseSeat(words[1]))
	case "move":
		s.roster.StopWaiting(s.now)
	case "end":
		s.printf("events delivered: %v, awaits gateways: %v", s.roster.Delivered(), s.roster.AwaitsGateways())
	case "show":
		s.show()
	case "save":
		s.save()
	default:
		kind, ok := simpleKinds[words[0]]
		if !ok {
			s.t.Fatalf("unknown event %q", words)
		}
		s.receive(words[1], bus.Item{Kind: kind, Number: number(words[2]), Data: []byte(words[2])})
	}
}

func (s *script) start(args map[string]string) {
	list := func(key string) []string {
		return strings.FieldsFunc(args[key], func(c rune) bool { return c == ',' })
	}
	var memory Memory
	if _, ok := args["remembering"]; ok {
		memory = s.roster.Remember(0)
	}
	*s = script{t: s.t, out: s.out, now: start, asked: map[string]proto.PlayerID{}}
	s.fleet = Fleet{Reachable: true, Silent: func(gateway bus.Peer, _ time.Duration) bool { return gateway == s.silent }}
	s.core = &fakeCore{printf: s.printf, viewers: map[engine.ViewerID]string{}, owed: map[engine.ViewerID]bool{}}
	for _, session := range list("core") {
		s.core.seat(parseSeat(strings.Replace(session, "+", "@+", 1)).Profile)
	}
	for _, session := range list("transferring") {
		s.run([]string{"rules", "transfer", session})
	}
	held := map[string]store.Seat{}
	for _, text := range list("redis") {
		seat := parseSeat(text)
		seat.Issued, seat.Rejoined = number(args["issued"]), number(args["rejoined"])
		held[seat.Profile.Session] = seat
	}
	session, used, _ := strings.Cut(args["used"], ":")
	config := Config{Timeline: "t1", Follows: point(args["follows"]), Epoch: number(args["epoch"]), Grace: 10 * time.Second, Period: period}
	_, config.KeepSeats = args["keep"]
	for _, session := range list("recalled") {
		config.Recalled = append(config.Recalled, s.core.id(session))
	}
	for _, session := range list("left") {
		p, _ := s.core.PlayerOf(session)
		config.Left = append(config.Left, p)
		s.core.unseat(p.ID)
	}
	s.roster = New(s.now, s.core, config, held, map[string]time.Duration{session: duration(used)}, memory)
}

func (s *script) send(route string, kind bus.Kind, body any) {
	data, err := json.Marshal(body)
	if err != nil {
		s.t.Fatal(err)
	}
	s.receive(route, bus.Item{Kind: kind, Data: data})
}

func (s *script) receive(route string, item bus.Item) {
	from := parseRoute(route)
	item.Stream = from.Stream
	if err := s.roster.Receive(s.now, Message{From: from.Gateway, Arrived: s.now, Item: item}); err != nil {
		s.printf("unreadable")
	}
}

func (s *script) rules(action, subject string) {
	switch action {
	case "kick":
		s.core.kicks = append(s.core.kicks, engine.Kick{Player: s.core.id(subject), Reason: "by the rules"})
		s.core.unseat(s.core.id(subject))
	case "idle":
		s.core.idle = append(s.core.idle, s.core.id(subject))
	case "transfer":
		s.core.transfers = append(s.core.transfers, engine.Transfer{Player: s.core.id(subject), To: wire.Destination{Room: "r2"}})
	case "unread":
		s.core.unread = s.core.id(subject)
	case "read":
		s.core.unread = 0
	case "calls":
		s.core.waiting = int(number(subject))
	case "running":
		s.core.running = int(number(subject))
	case "event":
		s.core.owed[s.viewerAt(subject)] = true
	case "overflow":
		s.report.Overflowed = append(s.report.Overflowed, s.viewerAt(subject))
	case "lock":
		s.core.locks = map[string]wire.Locks{"players": wire.PlayersLocked, "spectators": wire.SpectatorsLocked}[subject]
	default:
		s.t.Fatalf("the rules cannot %q", action)
	}
}

// viewerAt returns zero, which is no viewer's id, for an unknown route.
func (s *script) viewerAt(route string) engine.ViewerID {
	return cmp.Or(s.roster.Viewers.byRoute[parseRoute(route)], &viewer{}).id
}

func (s *script) pass(d time.Duration) {
	s.now += d
	if s.roster.TidyDue(s.now) {
		s.prefix = fmt.Sprintf("%v: ", s.now-start)
		s.roster.Tidy(s.now, s.fleet)
		s.fleet.Elsewhere = nil
		s.printEffects()
		s.prefix = ""
	}
}

func (s *script) show() {
	used := s.roster.GraceUsed()
	for i, p := range s.roster.Players() {
		seat := s.roster.seats[i]
		line := fmt.Sprintf("%s@%d: player %d, %s", p.Session, seat.Generation, p.Player, []string{away: "away", connected: "connected", restored: "restored"}[seat.presence])
		if p.Connected {
			line += fmt.Sprintf(" through %s (%v ms)", p.Gateway, p.RoundTripMs)
		}
		if used[p.Session] > 0 {
			line += fmt.Sprintf(", %v of grace used", used[p.Session])
		}
		s.printf("%s%s", line, []string{staying: "", asking: ", asking to transfer", answered: ", transfer answered"}[seat.transfer])
	}
	if len(s.core.viewers) != len(s.roster.Viewers.all) {
		s.t.Errorf("the core has %d viewers, and the roster %d", len(s.core.viewers), len(s.roster.Viewers.all))
	}
	s.printf("%d seated, %d streams", s.roster.Len(), len(s.core.viewers))
}

func (s *script) save() {
	if !s.roster.Changed() {
		s.printf("Redis need not hear")
		return
	}
	u := s.roster.TakeUpdate()
	var seats, departed []string
	for _, seat := range u.Seats {
		seats = append(seats, fmt.Sprintf("%s@%d", seat.Profile.Session, seat.Generation))
	}
	for _, session := range slices.Sorted(maps.Keys(u.Departed)) {
		departed = append(departed, fmt.Sprintf("%s@%d", session, u.Departed[session]))
	}
	s.printf("Redis hears: seats %v, departed %v, locks %d", seats, departed, u.Locks)
	for _, p := range slices.SortedFunc(slices.Values(u.Passed), func(a, b store.Passage) int { return cmp.Compare(a.Session, b.Session) }) {
		s.printf("and that %s@%d had arrived", p.Session, p.Generation)
	}
	if u.Generation > 0 && len(u.Seats)+len(u.Departed) == 0 {
		s.printf("and that generations have reached %d", u.Generation)
	}
	if u.Calling {
		s.printf("and that the room is not empty yet")
	}
	for _, e := range u.Held {
		s.printf("and then %s", s.describe(e))
	}
}

func (s *script) printEffects() {
	for _, e := range s.roster.TakeEffects() {
		s.printf("%s", s.describe(e))
	}
}

func (s *script) describe(e Effect) string {
	switch to := formatRoute(e.To); e.Kind {
	case Welcome:
		if e.Player.ID == 0 {
			return fmt.Sprintf("%s <- welcome spectators after event %d", to, e.Cursors.Event)
		}
		return fmt.Sprintf("%s <- welcome %s as player %d", to, e.Player.Session, e.Player.ID)
	case Close:
		return strings.TrimSuffix(fmt.Sprintf("%s <- close %s: %s", to, e.Reason.Code, e.Reason.Message), ": ")
	case KeepAlive:
		return fmt.Sprintf("%s <- still at snapshot %d", to, e.Number)
	case StartTransfer:
		s.asked[e.Player.Session] = e.Transfer.Player
		return fmt.Sprintf("start the transfer of %s to %s", e.Player.Session, e.Transfer.To.Room)
	case SaveNow:
		return "wake the saver"
	case Forked:
		return "start a new timeline"
	case Departed:
		return "count a departure: " + string(e.Reason.Code)
	case Refused:
		return "count a refusal"
	}
	return fmt.Sprintf("unknown effect %+v", e)
}

func parseRoute(text string) Route {
	gateway, stream, _ := strings.Cut(text, "/")
	return Route{bus.Gateway(gateway), number(stream)}
}

func formatRoute(r Route) string { return fmt.Sprintf("%s/%d", r.Gateway.ID(), r.Stream) }

func parseSeat(text string) store.Seat {
	session, generation, _ := strings.Cut(text, "@")
	generation, payload, _ := strings.Cut(generation, "+")
	profile := wire.Profile{Session: session}
	if payload != "" {
		profile.Arrival = wire.Arrival{From: "r0", Payload: []byte(payload)}
	}
	return store.Seat{Profile: profile, Generation: number(generation)}
}

// number and duration read an argument. One that is missing is zero.
func number(text string) uint64 {
	n, _ := strconv.ParseUint(text, 10, 64)
	return n
}

func duration(text string) time.Duration {
	d, _ := time.ParseDuration(text)
	return d
}

func TestTidyCountsSpectatorsAndAllocatesNothing(t *testing.T) {
	s := script{t: t, out: &strings.Builder{}}
	for _, line := range []string{"new", "attach g1/1 ann@1 fresh", "watch g1/2", "audience g1/2 5", "watch g2/1", "audience g2/1 7"} {
		s.run(strings.Fields(line))
	}
	var players, spectators int
	allocations := testing.AllocsPerRun(100, func() {
		s.now += time.Second
		s.roster.TakeEffects()
		players, spectators = s.roster.Tidy(s.now, s.fleet)
	})
	if players != 1 || spectators != 12 || allocations != 0 {
		t.Errorf("%d players and %d spectators, with %v allocations", players, spectators, allocations)
	}
}

func point(text string) bus.Point {
	epoch, position, _ := strings.Cut(text, ":")
	return bus.Point{Epoch: number(epoch), Position: number(position)}
}
