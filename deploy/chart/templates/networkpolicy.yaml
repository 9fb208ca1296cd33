{{- if .Values.networkPolicy.enabled }}
{{- /* Selecting every pod of the release closes whatever the other policies do not open. */ -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "roomtide.metadata" (list . "ops") }}
spec:
  podSelector:
    matchLabels:
      {{- include "roomtide.selector" (list . "") | nindent 6 }}
  policyTypes: [Ingress]
  {{- with .Values.networkPolicy.opsFrom }}
  ingress:
    - ports: [{port: 8081}]
      from: {{ toJson . }}
  {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "roomtide.metadata" (list . "gateway") }}
spec:
  podSelector:
    matchLabels:
      {{- include "roomtide.selector" (list . "gateway") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      {{- with .Values.networkPolicy.publicFrom }}
      from: {{ toJson . }}
      {{- end }}
{{- range $kind, $port := dict "nats" 4222 "redis" 6379 }}
{{- if include "roomtide.bundled" (get $.Values $kind) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "roomtide.metadata" (list $ $kind) }}
spec:
  podSelector:
    matchLabels:
      {{- include "roomtide.selector" (list $ $kind) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ $port }}}]
      from:
        - podSelector:
            matchLabels:
              {{- include "roomtide.selector" (list $ "") | nindent 14 }}
{{- end }}
{{- end }}
{{- end }}
