{{- if eq .Values.existingSecret (printf "%s-generated" (include "roomtide.name" .)) }}
{{- fail "existingSecret names the chart's own Secret, which Helm would then delete: copy it under another name" }}
{{- end }}
{{- if not .Values.existingSecret }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "roomtide.secret" .)).data | default dict -}}
apiVersion: v1
kind: Secret
{{ include "roomtide.metadata" (list . "generated") }}
# A render that cannot see the cluster makes new keys. Applying them must fail, rather than
# void every session and lock new pods out of NATS and Redis. Use existingSecret there.
immutable: true
data:
  {{- range list "secret" "admin-token" "password" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 48 | b64enc) }}
  {{- end }}
{{- end }}
