{{- $v := .Values.roomd }}
{{- /* The autoscaler ignores a load within a tenth of its target. */}}
{{- if and .Values.keda.enabled $v.autoscaling.enabled (ge (addf (mulf $v.autoscaling.targetLoad 1.1) .Values.matchmaker.spareShare) 1.0) }}
{{- fail "roomd.autoscaling.targetLoad is too high for matchmaker.spareShare: new rooms would be refused before a worker is added" }}
{{- end }}
{{- $timeout := add $v.drainWaitSeconds 20 }}
{{- $flags := dict
  "rooms" $v.rooms
  "region" .Values.matchmaking.region
  "lease" .Values.lease
  "drain-wait" (printf "%ds" (int $v.drainWaitSeconds))
  "drain-timeout" (printf "%ds" $timeout)
}}
{{- /* Every matchmaker reports the whole fleet's rooms, those without a worker included. */}}
{{- $load := list (dict "query" (printf "max(roomtide_fleet_rooms{%s})" (include "roomtide.series" .)) "capacity" $v.rooms) }}
{{- if $v.cores }}{{ $_ := set $flags "cores" $v.cores }}{{ end }}
{{- $load = append $load (dict "query" (printf "sum(roomtide_worker_load{%s})" (include "roomtide.series" .)) "capacity" 1 "highest" 0.65) -}}
{{ include "roomtide.service" (dict "root" . "role" "roomd" "flags" $flags "load" $load "graceSeconds" (add $timeout 10)) }}
