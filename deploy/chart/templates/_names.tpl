{{/* Starts every object's name, and is the Prometheus job. Short enough for any suffix. */}}
{{- define "roomtide.name" -}}
{{- $name := ternary .Release.Name (printf "%s-roomtide" .Release.Name) (contains "roomtide" .Release.Name) | replace "." "-" -}}
{{- if gt (len $name) 40 -}}
{{- printf "%s-%s" (trunc 33 $name | trimSuffix "-") (sha256sum $name | trunc 6) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end -}}

{{/* Takes (list $ COMPONENT). An empty component selects the whole release. */}}
{{- define "roomtide.selector" -}}
app.kubernetes.io/name: roomtide
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end -}}

{{/* Takes (list $ COMPONENT). */}}
{{- define "roomtide.labels" -}}
{{ include "roomtide.selector" . }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
helm.sh/chart: {{ printf "roomtide-%s" (first .).Chart.Version | replace "+" "_" | trunc 63 }}
{{- end -}}

{{/* Takes (list $ COMPONENT). It ends within the labels, so that more may follow. */}}
{{- define "roomtide.metadata" -}}
metadata:
  name: {{ include "roomtide.name" (first .) }}-{{ last . }}
  namespace: {{ (first .).Release.Namespace | quote }}
  labels:
    {{- include "roomtide.labels" . | nindent 4 }}
{{- end -}}

{{- define "roomtide.secret" -}}
{{- .Values.existingSecret | default (printf "%s-generated" (include "roomtide.name" .)) -}}
{{- end -}}

{{/* The PromQL matchers for this release's series. */}}
{{- define "roomtide.series" -}}
namespace="{{ .Release.Namespace }}",job="{{ include "roomtide.name" . }}"
{{- end -}}

{{/* Takes .Values.nats or .Values.redis, and is empty if that server is external. */}}
{{- define "roomtide.bundled" -}}
{{- if not (or .url .urlFrom) }}true{{ end -}}
{{- end -}}
