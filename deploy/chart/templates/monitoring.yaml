{{- /* Only pods with a port named ops become its endpoints. */ -}}
apiVersion: v1
kind: Service
{{ include "roomtide.metadata" (list . "ops") }}
spec:
  clusterIP: None
  # Metrics matter most while a pod is unready or draining.
  publishNotReadyAddresses: true
  selector:
    {{- include "roomtide.selector" (list . "") | nindent 4 }}
  ports:
    - {name: ops, port: 8081, targetPort: ops}
{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "roomtide.metadata" (list $ "ops") }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "roomtide.selector" (list $ "ops") | nindent 6 }}
  endpoints:
    - port: ops
      interval: {{ .interval }}
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ include "roomtide.name" $ }}}
{{- end }}
{{- end }}
{{- with .Values.monitoring.alerts }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "roomtide.metadata" (list $ "alerts") }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- $.Files.Get "alerts.yaml" | replace `job="roomtide"` (include "roomtide.series" $) | replace "docs/runbook.md" (.runbookURL | default "docs/runbook.md") | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.monitoring.dashboards }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "roomtide.name" $ }}-dashboards
  namespace: {{ .namespace | default $.Release.Namespace | quote }}
  labels:
    {{- merge (include "roomtide.labels" (list $ "dashboards") | fromYaml) .labels | toYaml | nindent 4 }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
data:
  {{- range $path, $_ := $.Files.Glob "dashboards/*.json" }}
  roomtide-{{ base $path }}: {{ $.Files.Get $path | fromJson | toJson | quote }}
  {{- end }}
{{- end }}
{{- end }}
