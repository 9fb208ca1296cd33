{{/* The restricted Pod Security profile, for a pod. Takes the user's id. */}}
{{- define "roomtide.restrictedPod" -}}
automountServiceAccountToken: false
# Service links would be named ROOMTIDE_*, like the variables that set flags.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  fsGroup: {{ . }}
  seccompProfile: {type: RuntimeDefault}
{{- end -}}

{{- define "roomtide.restrictedContainer" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}

{{/* Takes (list $ VARIABLE KEY OPTIONAL). */}}
{{- define "roomtide.secretVariable" -}}
- name: {{ index . 1 }}
  valueFrom:
    secretKeyRef: {name: {{ include "roomtide.secret" (first .) | quote }}, key: {{ index . 2 }}, optional: {{ last . }}}
{{- end -}}

{{/* Turns a map of flags into a container's args, without the spaces and line ends that quotes or a block keep. */}}
{{- define "roomtide.args" -}}
{{- range $name, $value := . }}
{{- if kindIs "slice" $value }}{{ $value = regexReplaceAll `\s*,\s*` (join "," $value) "," }}{{ end }}
{{- /* Helm reads numbers as floats, and would print a million as 1e+06. */}}
{{- if not (kindIs "string" $value) }}{{ $value = toJson $value }}{{ end }}
{{- with trim $value }}
- {{ printf "--%s=%s" (trim $name) . | quote }}
{{- end }}
{{- end }}
{{- end -}}

{{/* How the services reach NATS and Redis, as YAML with env, volumes and volumeMounts. */}}
{{- define "roomtide.servers" -}}
{{- $name := include "roomtide.name" . }}
{{- $bundledURLs := dict "nats" "nats://roomtide:$(PASSWORD)@%s-nats:4222" "redis" "redis://:$(PASSWORD)@%s-redis:6379" }}
{{- $secrets := dict }}
env:
{{- if or (include "roomtide.bundled" .Values.nats) (include "roomtide.bundled" .Values.redis) }}
{{ include "roomtide.secretVariable" (list . "PASSWORD" "password" false) }}
{{- end }}
{{- range $kind, $server := pick .Values "nats" "redis" }}
{{- $variable := printf "ROOMTIDE_%s" (upper $kind) }}
- name: {{ $variable }}
  {{- if $server.urlFrom }}
  valueFrom: {secretKeyRef: {{ toJson $server.urlFrom }}}
  {{- else }}
  value: {{ $server.url | default (printf (get $bundledURLs $kind) $name) | quote }}
  {{- end }}
{{- with $server.tls.secret }}
{{- $_ := set $secrets (printf "%s-tls" $kind) . }}
- {name: {{ $variable }}_CA, value: /etc/roomtide/{{ $kind }}-tls/ca.crt}
{{- if $server.tls.clientCertificate }}
- {name: {{ $variable }}_CERT, value: /etc/roomtide/{{ $kind }}-tls/tls.crt}
- {name: {{ $variable }}_KEY, value: /etc/roomtide/{{ $kind }}-tls/tls.key}
{{- end }}
{{- end }}
{{- end }}
{{- with .Values.nats.credsFrom }}
{{- $_ := set $secrets "nats-creds" .name }}
- {name: ROOMTIDE_NATS_CREDS, value: /etc/roomtide/nats-creds/{{ .key }}}
{{- end }}
volumes: [{{ range $volume, $secret := $secrets }}{name: {{ $volume }}, secret: {secretName: {{ quote $secret }}}},{{ end }}]
volumeMounts: [{{ range $volume, $_ := $secrets }}{name: {{ $volume }}, mountPath: /etc/roomtide/{{ $volume }}, readOnly: true},{{ end }}]
{{- end -}}
