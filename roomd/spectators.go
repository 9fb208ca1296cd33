package roomd

import (
	"encoding/json"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/metric"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

// sendWelcome starts a stream, and tells its gateway what the game offers to spectators and asks of them.
func (d *driver) sendWelcome(e roster.Effect) {
	w := d.welcome(e.Player, e.Cursors)
	w.Following, w.CanFollow = e.Following, w.Role == proto.RoleSpectator && d.core.CanFollow()
	item := bus.Item{Kind: bus.Welcome, Stream: e.To.Stream}
	if d.core.Screens() {
		item.Number = bus.WelcomeScreens
	}
	d.sendAsJSON(e.To.Gateway, item, w)
}

// answerSpectator carries out a Screened or a Heard.
func (d *driver) answerSpectator(e roster.Effect) {
	item, metrics := bus.Item{Kind: bus.Heard, Number: e.Spectator}, &d.game.metrics.audience
	switch {
	case e.Kind == roster.Screened:
		item.Kind = bus.Screened
		if e.Reason != nil {
			metrics.turnedAway.Inc()
		}
	case e.Reason == nil, e.Reason.Code == proto.CodeKicked:
		metrics.delivered.Inc()
	default:
		metrics.refused.Inc()
	}
	d.sendAsJSON(e.To.Gateway, item, wire.Receipt{Command: e.Number, Error: e.Reason})
}

func (d *driver) sendAsJSON(to bus.Peer, item bus.Item, body any) {
	item.Data, _ = json.Marshal(body) // any raw JSON in it has been parsed before
	d.worker.outbox.Send(to, d.addressFor(to), item)
}

// audienceMetrics count what one game's spectators do.
type audienceMetrics struct {
	turnedAway, delivered, refused prometheus.Counter
	followed                       prometheus.Gauge
}

func newAudienceMetrics(registry prometheus.Registerer, game string) audienceMetrics {
	m := metric.In(prometheus.WrapRegistererWith(prometheus.Labels{"game": game}, registry))
	commands := m.Counter("spectator_commands_total", "Spectators' commands that reached a room, delivered or refused.", "outcome")
	return audienceMetrics{
		turnedAway: m.Counter("spectators_refused_total", "Spectators whom the AdmitSpectator of a game turned away.").With(nil),
		delivered:  commands.WithLabelValues("delivered"), refused: commands.WithLabelValues("refused"),
		followed: m.Gauge("followed_players", "Players whom spectators follow. Each is one more view to encode.").With(nil),
	}
}

func (r *roomGauges) setFollowed(g *gameMetrics, n int) {
	g.audience.followed.Add(float64(int64(n) - r.followed.Swap(int64(n))))
}
