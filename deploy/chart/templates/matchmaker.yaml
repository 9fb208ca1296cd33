{{- $v := .Values.matchmaker }}
{{- $flags := dict
  "lease" .Values.lease
  "spare-share" $v.spareShare
-}}
{{ include "roomtide.service" (dict "root" . "role" "matchmaker" "flags" $flags "graceSeconds" 30) }}
