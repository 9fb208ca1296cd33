{{- $v := .Values.matchmaker }}
{{- $rules := .Values.matchmaking }}
{{- $flags := dict
  "default-rating" $rules.defaultRating
  "rating-window" $rules.ratingWindow
  "rating-growth" $rules.ratingGrowth
  "fill-wait" $rules.fillWait
  "max-spectators" $rules.maxSpectators
  "lease" .Values.lease
  "spare-share" $v.spareShare
}}
{{- if not (dig "clientRooms" true $rules) }}{{ $_ := set $flags "client-rooms" false }}{{ end -}}
{{ include "roomtide.service" (dict "root" . "role" "matchmaker" "flags" $flags "graceSeconds" 30) }}
