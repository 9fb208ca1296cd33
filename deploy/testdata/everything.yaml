# Values that turn on every optional part of the chart that needs no custom resource.
existingSecret: mine
image: {tag: 20261225, pullSecrets: [{name: registry}]}
common:
  flags: {log-level: debug}
  podLabels: {team: games}
  podAnnotations: {note: hello}
  nodeSelector: {pool: games}
  tolerations: [{key: games, operator: Exists}]
  maxSurge: 25%
gateway:
  maxConnections: 1000000
  trustedProxies: [10.0.0.0/8, "fd00::/8"]
  origins: ["*.example.com"]
  service: {type: LoadBalancer}
  autoscaling: {enabled: true}
roomd:
  flags: {games: [dots, shooter], pprof: true}
  env: [{name: GOGC, value: "200"}]
  volumes: [{name: scratch, emptyDir: {}}]
  volumeMounts: [{name: scratch, mountPath: /tmp}]
  autoscaling: {enabled: true}
nats:
  url: tls://nats.example.com:4222
  credsFrom: {name: nats-login, key: user.creds}
  tls: {secret: nats-tls, clientCertificate: true}
redis:
  urlFrom: {name: redis-login, key: url}
  tls: {secret: redis-tls}
ingress: {enabled: true, className: public, hosts: [play.example.com], tlsSecret: play-tls}
networkPolicy:
  publicFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: proxies}}}]
matchmaking: {clientRooms: false}
archive: {url: "s3://games/live?region=eu-west-1", secret: bucket-keys, recordings: true}
