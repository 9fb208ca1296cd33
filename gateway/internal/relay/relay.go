// Package relay decides what passes between a gateway's viewers and the workers
// that run their rooms. It has no sockets, goroutines or clock. The methods of Relay
// and Viewer are steps: each takes one event, and the time if it needs it, and puts out its
// effects through Client, Outbox and Lookups. No effect may wait or start a step.
package relay

import (
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/metric"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// MaintainEvery is how often Maintain must be called.
	MaintainEvery = 100 * time.Millisecond
	// JoinTimeout is how long a client has to send its join, and a worker to answer a join or a leave.
	JoinTimeout = 5 * time.Second
	// retryEvery spaces the repeats of a question that has had no answer.
	retryEvery = 400 * time.Millisecond
)

// Client is one viewer's socket.
type Client interface {
	// Send queues a copy of a message, and returns how many bytes the kernel has yet to take.
	Send(message []byte, text bool) (backlog int)
	// SetRole says whether the messages that follow are for a player or a spectator.
	SetRole(proto.Role)
	// Close tells the client the reason, unless that is nil, and closes the socket.
	Close(reason *proto.Error)
}

// Outbox carries items to workers, and may lose them.
type Outbox interface {
	Send(to bus.Peer, room bus.Room, item bus.Item)
	SendJSON(to bus.Peer, room bus.Room, kind bus.Kind, stream uint64, body any)
}

// Lookups asks a matchmaker or Redis. Each question must get one answer, even if
// it fails: a call of Viewer.Admitted, Viewer.TransferFound or Relay.Located.
type Lookups interface {
	AskForPlace(v *Viewer, request admission.Request)
	FindTransferredSeat(v *Viewer, session, fromRoom string, generation uint64)
	Locate(rooms []string)
}

// Config connects a Relay to its gateway.
type Config struct {
	Outbox      Outbox
	Lookups     Lookups
	Metrics     *Metrics
	PongTimeout time.Duration
	// ResumeToken makes the token with which a viewer returns to a room. It gets a new one each RenewTokenEvery.
	ResumeToken     func(who wire.Profile, room string) string
	RenewTokenEvery time.Duration
}

// Relay holds the rooms that have viewers on one gateway. Only one step, of the
// Relay or of any of its viewers, may run at a time.
type Relay struct {
	config       Config
	rooms        []*room // oldest first, which is the order of their effects
	roomsByID    map[string]*room
	streamsByID  map[uint64]*stream
	lastStreamID uint64
	shown        shownLog
	notice       notice
	// A viewer gets a number when it first asks its room something as a spectator.
	viewersByNumber  map[uint64]*Viewer
	lastViewerNumber uint64

	aliveAt      time.Duration     // when workers were last told that this gateway is alive
	workers      map[bus.Peer]bool // those, and whether each has answered with EvenInstants
	evenInstants bool              // all had, the time before

	locatedAt time.Duration // when Locate was last asked
	locating  bool          // that question has had no answer yet

	renewedAt time.Duration     // when all spectators were last reported
	gone      []store.Spectator // those who have left since the last report
}

// New returns a relay with no viewers.
func New(config Config) *Relay {
	return &Relay{
		config: config, roomsByID: map[string]*room{}, streamsByID: map[uint64]*stream{}, viewersByNumber: map[uint64]*Viewer{},
		workers: map[bus.Peer]bool{}, shown: shownLog{rooms: map[string]*shown{}},
	}
}

// Receive takes the item that batch.Next last returned.
func (r *Relay) Receive(now time.Duration, batch *bus.Batch, item bus.Item) {
	if item.Kind == bus.Banned {
		r.Ban(string(item.Data))
	} else if item.Kind == bus.Recover {
		r.recover(now, batch)
	} else if item.Kind == bus.EvenInstants {
		r.noteEvenInstants(batch.From)
	} else if room := r.roomsByID[string(batch.RoomID)]; room != nil {
		room.receive(now, batch, item)
	} else {
		r.detachUnknown(batch, item)
	}
}

// detachUnknown tells a worker that a stream is gone, in case the first Detach was lost.
func (r *Relay) detachUnknown(batch *bus.Batch, item bus.Item) {
	if item.Stream != 0 && item.Kind != bus.Closed {
		room := bus.Room{ID: string(batch.RoomID), Fence: batch.Fence}
		r.config.Outbox.Send(batch.From, room, bus.Item{Kind: bus.Detach, Stream: item.Stream})
	}
}

// Ban closes a session's viewers.
func (r *Relay) Ban(session string) {
	for _, room := range r.rooms {
		for _, s := range room.streams {
			for _, v := range s.viewers {
				if v.identity.Session == session {
					v.Close(wire.Errorf(proto.CodeBanned, "this session is banned"))
				}
			}
		}
	}
}

// Maintain does all that is due by the clock: pings, timeouts, and repeating whatever
// the bus may have lost. It asks Redis about rooms whose owners do not answer, in
// case the news of their move or their end was lost.
func (r *Relay) Maintain(now time.Duration) {
	var unanswered []string
	for _, room := range r.rooms {
		answered := true
		room.screensAsked = 0
		for _, s := range room.streams {
			answered = s.maintain(now) && answered
		}
		room.report()
		if !answered {
			unanswered = append(unanswered, room.id)
		}
	}
	if now >= r.notice.until {
		r.SetNotice("", 0)
	}
	r.shown.forgetOld(now, r.roomsByID)
	if now-r.aliveAt >= time.Second-MaintainEvery/2 {
		r.sendAlive(now)
	}
	if len(unanswered) > 0 && !r.locating && now-r.locatedAt >= retryEvery {
		r.locating = true
		r.locatedAt = now
		r.config.Lookups.Locate(unanswered)
	}
}

// sendAlive keeps workers from dropping this gateway's streams.
func (r *Relay) sendAlive(now time.Duration) {
	r.aliveAt = now
	r.evenInstants = r.allEven()
	clear(r.workers)
	for _, room := range r.rooms {
		if _, told := r.workers[room.worker]; room.worker != "" && !told {
			r.workers[room.worker] = false
			r.config.Outbox.Send(room.worker, bus.Room{}, bus.Item{Kind: bus.Alive})
		}
	}
}

func (r *Relay) noteEvenInstants(worker bus.Peer) {
	if _, asked := r.workers[worker]; asked {
		r.workers[worker] = true
	}
}

func (r *Relay) allEven() bool {
	return len(r.rooms) > 0 && !slices.ContainsFunc(r.rooms, func(room *room) bool { return !r.workers[room.worker] })
}

// EvenInstants reports whether every room's worker has lately said that it needs inputs only before every other instant.
func (r *Relay) EvenInstants() bool { return r.evenInstants }

// Located answers Lookups.Locate with the records that could be read. busUp says
// whether the gateway is connected to NATS.
func (r *Relay) Located(now time.Duration, records []store.Room, busUp bool) {
	r.locating = false
	for _, record := range records {
		if room := r.roomsByID[record.ID]; room != nil {
			room.located(now, record, busUp)
		}
	}
}

// Spectators returns what to report to Redis: whose places to renew, and who has left.
// A place expires by itself, so a failed report needs no retry and a dead gateway no clean-up.
func (r *Relay) Spectators(now time.Duration) (renew, gone []store.Spectator) {
	if now-r.renewedAt >= store.SpectatorTTL/3 {
		r.renewedAt = now
		for _, room := range r.rooms {
			for _, follows := range slices.Sorted(maps.Keys(room.shared)) {
				for _, v := range room.shared[follows].viewers {
					renew = append(renew, v.spectatorIn(room.id))
				}
			}
		}
	}
	gone = r.gone
	r.gone = nil
	return renew, gone
}

// CodeLost labels a socket that ended without a goodbye from the gateway.
const CodeLost proto.Code = "lost"

// keyframeCause is why a gateway asked for a keyframe. It is a metric's label.
type keyframeCause string

const (
	keyframeForGap        keyframeCause = "bus_gap"
	keyframeForSlowClient keyframeCause = "slow_client"
	keyframeForClient     keyframeCause = "client"
	keyframeForNewcomer   keyframeCause = "newcomer"
)

// Metrics counts what happens to viewers. It is safe for concurrent use.
type Metrics struct {
	slowClients, sentBytes             prometheus.Counter
	joins, refusals, closes, keyframes *prometheus.CounterVec
	commandsRefused, watched, frozen   *prometheus.CounterVec
	roundTrip, joinTime                prometheus.Observer
}

// NewMetrics declares the relay's metrics.
func NewMetrics(registry prometheus.Registerer) *Metrics {
	m := metric.In(registry)
	waits := []float64{0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5, 1, 2.5, 5}
	either := []proto.Code{
		proto.CodeUnavailable, proto.CodeDraining, proto.CodeRateLimited, proto.CodeTimeout, proto.CodeBadRequest, proto.CodeBanned,
		proto.CodeSeatLost, proto.CodeReplaced, proto.CodeRoomEnded, proto.CodeRoomFailed, proto.CodeSpectatorsLocked,
	}
	return &Metrics{
		watched:     m.Counter("viewer_seconds_total", "Time that players and spectators spent in rooms, while their clients kept up.", "game"),
		frozen:      m.Counter("viewer_frozen_seconds_total", "Of that time, what they spent waiting for a stream that was due.", "game"),
		slowClients: m.Counter("slow_clients_total", "Times that forwarding stopped for a client that had fallen behind.").WithLabelValues(),
		sentBytes:   m.Counter("socket_sent_bytes_total", "Bytes of messages to clients, without WebSocket framing.").WithLabelValues(),
		roundTrip:   m.Histogram("round_trip_seconds", "Players' round trips to this gateway.", waits).WithLabelValues(),
		joinTime:    m.Histogram("join_duration_seconds", "From the grant of a place to the room's welcome.", waits).WithLabelValues(),
		joins: metric.AtZero(m.Counter("joins_total", "Viewers welcomed: a new player, a resume or a spectator.", "kind"),
			"player", "resume", "spectator"),
		refusals: metric.AtZero(m.Counter("join_refusals_total", "Sockets closed before their welcome, by close code.", "reason"),
			append([]proto.Code{
				proto.CodeOverloaded, proto.CodeFleetFull, proto.CodeUnauthorized, proto.CodeUnknownGame,
				proto.CodeUnknownRoom, proto.CodeRoomFull, proto.CodeSpectatorsFull,
				proto.CodeRoomLocked, proto.CodeRefused, proto.CodeUnknownCode, proto.CodeMaintenance,
			}, either...)...),
		closes: metric.AtZero(m.Counter("disconnects_total", "Sockets closed after their welcome, by close code, or lost.", "reason"),
			append([]proto.Code{CodeLost, proto.CodeLeft, proto.CodeKicked, proto.CodeIdle}, either...)...),
		commandsRefused: metric.AtZero(m.Counter("spectator_commands_refused_total", "Spectators' commands that this gateway did not pass on.", "reason"),
			proto.CodeRateLimited, proto.CodeOverloaded, proto.CodeUnavailable),
		keyframes: metric.AtZero(m.Counter("keyframe_requests_total", "Keyframes that this gateway asked for.", "cause"),
			keyframeForGap, keyframeForSlowClient, keyframeForClient, keyframeForNewcomer),
	}
}

// Declare starts a game's series at zero.
func (m *Metrics) Declare(game string) { m.of(game) }

func (m *Metrics) of(game string) gameCounters {
	return gameCounters{m.watched.WithLabelValues(game), m.frozen.WithLabelValues(game)}
}

// Refused counts a socket that was turned away before its welcome.
func (m *Metrics) Refused(code proto.Code) { m.refusals.WithLabelValues(string(code)).Inc() }

func (m *Metrics) joined(v *Viewer, after time.Duration) {
	kind := string(v.role)
	if v.state == resuming && v.role == proto.RolePlayer {
		kind = "resume"
	}
	m.joins.WithLabelValues(kind).Inc()
	m.joinTime.Observe(after.Seconds())
}
