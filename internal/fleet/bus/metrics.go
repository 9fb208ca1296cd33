package bus

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/fleet/metric"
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
	m := metric.In(registry)
	return &metrics{
		up:            m.Gauge("bus_up", "1 while connected to NATS.").WithLabelValues(),
		sentBytes:     m.Counter("bus_sent_bytes_total", "Payload bytes published to NATS.").WithLabelValues(),
		receivedBytes: m.Counter("bus_received_bytes_total", "Payload bytes received from NATS.").WithLabelValues(),
		sentMessages:  m.Counter("bus_sent_messages_total", "Messages published to NATS.").WithLabelValues(),
		reconnects:    m.Counter("bus_reconnects_total", "Times that the NATS connection came back.").WithLabelValues(),
		dropped: metric.AtZero(m.Counter("bus_drops_total", "Times that this process lost bus traffic, by reason.", "reason"),
			dropDisconnected, dropOutboxFull, dropSlowConsumer, dropLostPart, dropMalformed),
	}
}

func (m *metrics) sent(bytes int) {
	m.sentMessages.Inc()
	m.sentBytes.Add(float64(bytes))
}
