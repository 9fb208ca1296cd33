# Values that turn on the parts of the chart that need custom resources.
gateway: {trustedProxies: [10.0.0.0/8], autoscaling: {enabled: true}}
roomd: {cores: 0.5, autoscaling: {enabled: true}}
keda: {enabled: true, prometheusURL: "http://prometheus.monitoring:9090"}
httpRoute: {enabled: true, parentRefs: [{name: public, sectionName: https}], hostnames: [play.example.com]}
monitoring:
  serviceMonitor: {enabled: true, labels: {release: monitoring}}
  alerts: {enabled: true, labels: {release: monitoring}, runbookURL: "https://wiki.example.com/runbook"}
