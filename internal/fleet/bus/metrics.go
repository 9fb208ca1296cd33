package bus

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const (
	dropDisconnected = "disconnected"
	dropOutboxFull   = "outbox_full"
	dropSlowConsumer = "slow_consumer"
	dropLostPart     = "lost_part"
	dropMalformed    = "malformed"
)

type metrics struct {
	up                       prometheus.Gauge
	sentBytes, receivedBytes prometheus.Counter
	sentMessages, reconnects prometheus.Counter
	dropped                  *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer) *metrics {
	with := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	m := &metrics{
		up:            with.NewGauge(prometheus.GaugeOpts{Name: "roomtide_bus_up", Help: "1 while connected to NATS."}),
		sentBytes:     counter("roomtide_bus_sent_bytes_total", "Payload bytes published to NATS."),
		receivedBytes: counter("roomtide_bus_received_bytes_total", "Payload bytes received from NATS."),
		sentMessages:  counter("roomtide_bus_sent_messages_total", "Messages published to NATS."),
		reconnects:    counter("roomtide_bus_reconnects_total", "Times that the NATS connection came back."),
		dropped: with.NewCounterVec(prometheus.CounterOpts{
			Name: "roomtide_bus_drops_total", Help: "Times that this process lost bus traffic, by reason.",
		}, []string{"reason"}),
	}
	for _, reason := range []string{dropDisconnected, dropOutboxFull, dropSlowConsumer, dropLostPart, dropMalformed} {
		m.dropped.WithLabelValues(reason)
	}
	return m
}

func (m *metrics) sent(bytes int) {
	m.sentMessages.Inc()
	m.sentBytes.Add(float64(bytes))
}
