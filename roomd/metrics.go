package roomd

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/metric"
	"github.com/roomtide/roomtide/proto"
)

// fate is how a room left a worker. It is a metric's label.
type fate string

const (
	handedOver fate = "moved"
	parked     fate = "parked"
	finished   fate = "ended"
	failed     fate = "failed"
)

var (
	// Tick buckets have edges at the periods of 60, 30 and 20 Hz.
	tickBuckets = []float64{25e-6, 50e-6, 100e-6, 250e-6, 500e-6, 0.001, 0.002, 0.004, 0.008, 1.0 / 60, 1.0 / 30, 0.05, 0.1, 0.25, 1}
	byteBuckets = []float64{8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024, 2048, 4096, 16384, 65536, 262144, 1 << 20}
)

type metrics struct {
	slots, journalLag prometheus.Gauge
	mailDropped       prometheus.Counter

	rooms, players, spectators, period, build                          *prometheus.GaugeVec
	duration, lateness, snapshotBytes, checkpointBytes                 *prometheus.HistogramVec
	overruns, skipped, partBytes, eventBytes, inputs                   *prometheus.CounterVec
	starts, stops, departures, refusals, divergences, checkpointErrors *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer) *metrics {
	m := metric.In(registry)
	return &metrics{
		slots:       m.Gauge("room_slots", "Rooms that this worker can run.").WithLabelValues(),
		journalLag:  m.Gauge("journal_lag_seconds", "How far Redis is behind this worker's least saved room.").WithLabelValues(),
		mailDropped: m.Counter("mailbox_drops_total", "Records dropped because a room was too far behind in reading them.").WithLabelValues(),

		rooms:      m.Gauge("rooms", "Rooms running on this worker.", "game"),
		players:    m.Gauge("players", "Seated players, those within their grace period included.", "game"),
		spectators: m.Gauge("spectators", "Spectators of this worker's rooms.", "game"),
		period:     m.Gauge("tick_period_seconds", "The budget of one tick.", "game"),
		build:      m.Gauge("game_info", "1 for each hosted game, with its build.", "game", "build"),

		duration:        m.Histogram("tick_duration_seconds", "The work of one tick: messages, rules, encoding and saving.", tickBuckets, "game"),
		lateness:        m.Histogram("tick_lateness_seconds", "How long after its time a tick began.", tickBuckets[3:], "game"),
		snapshotBytes:   m.Histogram("snapshot_bytes", "The size of a snapshot. One gateway's spectators count as one viewer.", byteBuckets, "game", "kind"),
		checkpointBytes: m.Histogram("checkpoint_bytes", "The size of a checkpoint.", prometheus.ExponentialBuckets(256, 4, 9), "game"),

		overruns:         m.Counter("tick_overruns_total", "Ticks whose work outlasted their period.", "game"),
		skipped:          m.Counter("ticks_skipped_total", "Periods that a room was too far behind to make up for.", "game"),
		partBytes:        m.Counter("snapshot_table_bytes_total", "Snapshot bytes by the table that they describe.", "game", "table"),
		eventBytes:       m.Counter("event_bytes_total", "Bytes of reliable events and acknowledgements, resends included.", "game"),
		inputs:           m.Counter("inputs_total", "Players' inputs, applied or dropped as too old.", "game", "outcome"),
		starts:           m.Counter("room_starts_total", "Rooms that came to this worker: created, moved, recovered or fell_back.", "game", "origin"),
		stops:            m.Counter("room_stops_total", "Rooms that this worker gave up: moved, parked, ended or failed.", "game", "fate"),
		refusals:         m.Counter("players_refused_total", "Players whom the Admit of a game turned away.", "game"),
		departures:       m.Counter("departures_total", "Players who gave up or lost a seat.", "game", "reason"),
		divergences:      m.Counter("replay_divergences_total", "Recoveries whose replay differed from the recorded play.", "game"),
		checkpointErrors: m.Counter("checkpoint_errors_total", "Checkpoints that a game's state did not allow.", "game"),
	}
}

// gameMetrics are one game's series, looked up once so that a tick allocates nothing.
type gameMetrics struct {
	rooms, players, spectators                                     prometheus.Gauge
	duration, lateness, deltaBytes, keyframeBytes, checkpointBytes prometheus.Observer
	overruns, skipped, eventBytes, applied, dropped                prometheus.Counter
	divergences, checkpointErrors                                  prometheus.Counter
	parts                                                          []prometheus.Counter
	refusals                                                       prometheus.Counter
	starts, stops, departures                                      *prometheus.CounterVec
}

func (m *metrics) forGame(h *hosted) gameMetrics {
	name, label := h.name, prometheus.Labels{"game": h.name}
	m.period.WithLabelValues(name).Set(h.period.Seconds())
	m.build.WithLabelValues(name, h.build).Set(1)
	g := gameMetrics{
		rooms: m.rooms.With(label), players: m.players.With(label), spectators: m.spectators.With(label),
		duration: m.duration.With(label), lateness: m.lateness.With(label), checkpointBytes: m.checkpointBytes.With(label),
		deltaBytes: m.snapshotBytes.WithLabelValues(name, "delta"), keyframeBytes: m.snapshotBytes.WithLabelValues(name, "keyframe"),
		overruns: m.overruns.With(label), skipped: m.skipped.With(label), eventBytes: m.eventBytes.With(label),
		applied: m.inputs.WithLabelValues(name, "applied"), dropped: m.inputs.WithLabelValues(name, "dropped"),
		divergences: m.divergences.With(label), checkpointErrors: m.checkpointErrors.With(label),
		starts:     metric.AtZero(m.starts.MustCurryWith(label), created, moved, recovered, fellBack),
		stops:      metric.AtZero(m.stops.MustCurryWith(label), handedOver, parked, finished, failed),
		departures: metric.AtZero(m.departures.MustCurryWith(label), proto.CodeLeft, proto.CodeSeatLost, proto.CodeKicked, proto.CodeIdle, bus.CodeTransferred),
		refusals:   m.refusals.With(label),
	}
	for _, part := range h.Parts() {
		g.parts = append(g.parts, m.partBytes.WithLabelValues(name, part))
	}
	return g
}

func (g *gameMetrics) add(report *engine.Report) {
	for i, bytes := range report.PartBytes {
		g.parts[i].Add(float64(bytes))
	}
	g.applied.Add(float64(report.InputsApplied))
	g.dropped.Add(float64(report.InputsDropped))
}

func (g *gameMetrics) started(how origin)      { g.starts.WithLabelValues(string(how)).Inc() }
func (g *gameMetrics) stopped(how fate)        { g.stops.WithLabelValues(string(how)).Inc() }
func (g *gameMetrics) departed(why proto.Code) { g.departures.WithLabelValues(string(why)).Inc() }

func (g *gameMetrics) ended(why proto.Code) {
	if why == proto.CodeRoomFailed {
		g.stopped(failed)
	} else {
		g.stopped(finished)
	}
}
