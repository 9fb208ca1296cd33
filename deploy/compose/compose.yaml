# A fleet on one machine. See "Compose" in docs/kubernetes.md.
name: roomtide

x-service: &service
  build:
    context: ${ROOMTIDE_SOURCE:-../..}
    dockerfile: ${ROOMTIDE_DOCKERFILE:-deploy/Dockerfile}
    args:
      MAIN: ${ROOMTIDE_MAIN:-cmd/roomtide}
  environment: &environment
    ROOMTIDE_NATS: nats://nats:4222
    ROOMTIDE_REDIS: redis://redis:6379
    ROOMTIDE_ADMIN_TOKEN: ${ROOMTIDE_ADMIN_TOKEN:-}
    # The services make little garbage, so collecting sooner saves memory.
    GOGC: ${GOGC:-25}
  # This also keeps NATS and Redis up until the services have drained.
  depends_on: [nats, redis]
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]

x-gateway: &gateway
  <<: *service
  command: [gateway]
  environment:
    <<: *environment
    ROOMTIDE_SECRET: ${ROOMTIDE_SECRET:?put ROOMTIDE_SECRET, 32 bytes or more, in deploy/compose/.env}
    # Docker's port forwarding gives every local client the same address.
    ROOMTIDE_MAX_PER_ADDRESS: "0"

x-roomd: &roomd
  <<: *service
  command: [roomd, --rooms=100]

services:
  gateway-1:
    <<: *gateway
    ports: ["127.0.0.1:8080:8080"]
  gateway-2:
    <<: *gateway
    ports: ["127.0.0.1:8090:8080"]
  roomd-1: *roomd
  roomd-2: *roomd
  matchmaker:
    <<: *service
    # Half, so that either worker can take all the rooms of the other.
    command: [matchmaker, --spare-share=0.5]
    ports: ["127.0.0.1:8081:8081"]

  nats:
    image: nats:2.15
    restart: unless-stopped
  redis:
    image: redis:7.2
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../chart/alerts.yaml:/etc/prometheus/alerts.yaml:ro
    restart: unless-stopped
  grafana:
    image: grafana/grafana:12.2.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/roomtide/dashboards/overview.json
    volumes:
      - ./grafana-datasources.yaml:/etc/grafana/provisioning/datasources/roomtide.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/roomtide.yaml:ro
      - ../chart/dashboards:/etc/roomtide/dashboards:ro
    restart: unless-stopped

volumes:
  redis:
