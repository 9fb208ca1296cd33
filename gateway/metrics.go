package gateway

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/fleet/metric"
	"github.com/roomtide/roomtide/proto"
)

// codeLost labels a socket that ended without a goodbye from the gateway.
const codeLost proto.Code = "lost"

// keyframeCause is why a gateway asked for a keyframe. It is a metric's label.
type keyframeCause string

const (
	keyframeForGap        keyframeCause = "bus_gap"
	keyframeForSlowClient keyframeCause = "slow_client"
	keyframeForClient     keyframeCause = "client"
	keyframeForNewcomer   keyframeCause = "newcomer"
)

type metrics struct {
	connections, capacity                             prometheus.Gauge
	sessions, requestsRefused, slowClients, sentBytes prometheus.Counter
	tokensRefused, ticketsCancelled                   prometheus.Counter
	joins, refusals, closes, keyframes                *prometheus.CounterVec
	roundTrip, joinTime                               prometheus.Observer
}

func newMetrics(registry prometheus.Registerer) *metrics {
	m := metric.In(registry)
	waits := []float64{0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5, 1, 2.5, 5}
	either := []proto.Code{
		proto.CodeUnavailable, proto.CodeDraining, proto.CodeRateLimited, proto.CodeTimeout, proto.CodeBadRequest, proto.CodeBanned,
		proto.CodeSeatLost, proto.CodeReplaced, proto.CodeRoomEnded, proto.CodeRoomFailed, proto.CodeSpectatorsLocked,
	}
	return &metrics{
		connections:      m.Gauge("connections", "Open WebSockets.").WithLabelValues(),
		capacity:         m.Gauge("connections_limit", "The most WebSockets that this gateway takes.").WithLabelValues(),
		sessions:         m.Counter("sessions_total", "Guest sessions issued.").WithLabelValues(),
		requestsRefused:  m.Counter("requests_limited_total", "HTTP requests refused by the per-address limit.").WithLabelValues(),
		tokensRefused:    m.Counter("tokens_refused_total", "Tokens that were missing, expired, forged or not for this fleet.").WithLabelValues(),
		ticketsCancelled: m.Counter("tickets_cancelled_total", "Tickets that a player cancelled.").WithLabelValues(),
		slowClients:      m.Counter("slow_clients_total", "Times that forwarding stopped for a client that had fallen behind.").WithLabelValues(),
		sentBytes:        m.Counter("socket_sent_bytes_total", "Bytes of messages to clients, without WebSocket framing.").WithLabelValues(),
		roundTrip:        m.Histogram("round_trip_seconds", "Players' round trips to this gateway.", waits).WithLabelValues(),
		joinTime:         m.Histogram("join_duration_seconds", "From the grant of a place to the room's welcome.", waits).WithLabelValues(),
		joins: metric.AtZero(m.Counter("joins_total", "Viewers welcomed: a new player, a resume or a spectator.", "kind"),
			"player", "resume", "spectator"),
		refusals: metric.AtZero(m.Counter("join_refusals_total", "Sockets closed before their welcome, by close code.", "reason"),
			append([]proto.Code{
				proto.CodeOverloaded, proto.CodeFleetFull, proto.CodeUnauthorized, proto.CodeUnknownGame,
				proto.CodeUnknownRoom, proto.CodeRoomFull, proto.CodeSpectatorsFull,
				proto.CodeRoomLocked, proto.CodeRefused, proto.CodeUnknownCode,
			}, either...)...),
		closes: metric.AtZero(m.Counter("disconnects_total", "Sockets closed after their welcome, by close code, or lost.", "reason"),
			append([]proto.Code{codeLost, proto.CodeLeft, proto.CodeKicked, proto.CodeIdle}, either...)...),
		keyframes: metric.AtZero(m.Counter("keyframe_requests_total", "Keyframes that this gateway asked for.", "cause"),
			keyframeForGap, keyframeForSlowClient, keyframeForClient, keyframeForNewcomer),
	}
}

func (m *metrics) refused(code proto.Code) { m.refusals.WithLabelValues(string(code)).Inc() }

func (m *metrics) joined(c *conn, after time.Duration) {
	kind := string(c.role)
	if c.resuming && c.role == proto.RolePlayer {
		kind = "resume"
	}
	m.joins.WithLabelValues(kind).Inc()
	m.joinTime.Observe(after.Seconds())
}
