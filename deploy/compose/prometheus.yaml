global:
  scrape_interval: 5s
  evaluation_interval: 5s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: roomtide
    static_configs:
      - targets: ["gateway-1:8081", "gateway-2:8081", "roomd-1:8081", "roomd-2:8081", "matchmaker:8081"]
        labels: {namespace: compose}
    # The dashboards and alerts use the labels that Kubernetes gives.
    relabel_configs:
      - {source_labels: [__address__], regex: "(.+):.+", target_label: pod}
