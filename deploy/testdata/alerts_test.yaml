# For `promtool test rules`. A check without exp_alerts expects silence.
rule_files: [../chart/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a slow game, but not a hiccup or stray ticks among many
    interval: 1m
    input_series:
      - {series: 'roomtide_tick_overruns_total{namespace="games",job="roomtide",game="slow"}', values: 0x5 600+600x5}
      - {series: 'roomtide_tick_duration_seconds_count{namespace="games",job="roomtide",game="slow"}', values: 0+18000x11}
      - {series: 'roomtide_tick_overruns_total{namespace="games",job="roomtide",game="hiccup"}', values: 0x7 40x3}
      - {series: 'roomtide_tick_duration_seconds_count{namespace="games",job="roomtide",game="hiccup"}', values: 0+1800x11}
      - {series: 'roomtide_tick_overruns_total{namespace="games",job="roomtide",game="huge"}', values: 0+60x11}
      - {series: 'roomtide_tick_duration_seconds_count{namespace="games",job="roomtide",game="huge"}', values: 0+1800000x11}
    alert_rule_test:
      - {eval_time: 5m, alertname: RoomtideTickOverruns}
      - eval_time: 10m
        alertname: RoomtideTickOverruns
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, game: slow, severity: warning}
            exp_annotations:
              summary: "Ticks of slow outlast their period."
              runbook_url: docs/runbook.md#roomtidetickoverruns

  - name: only the worker whose ticks are late
    interval: 1m
    input_series:
      - {series: 'roomtide_tick_lateness_seconds_bucket{namespace="games",job="roomtide",pod="a",le="0.008"}', values: 0+500x10}
      - {series: 'roomtide_tick_lateness_seconds_bucket{namespace="games",job="roomtide",pod="a",le="0.05"}', values: 0+1000x10}
      - {series: 'roomtide_tick_lateness_seconds_bucket{namespace="games",job="roomtide",pod="a",le="+Inf"}', values: 0+1000x10}
      - {series: 'roomtide_tick_lateness_seconds_bucket{namespace="games",job="roomtide",pod="b",le="0.008"}', values: 0+990x10}
      - {series: 'roomtide_tick_lateness_seconds_bucket{namespace="games",job="roomtide",pod="b",le="0.05"}', values: 0+1000x10}
      - {series: 'roomtide_tick_lateness_seconds_bucket{namespace="games",job="roomtide",pod="b",le="+Inf"}', values: 0+1000x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: RoomtideTicksLate}
      - eval_time: 8m
        alertname: RoomtideTicksLate
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, pod: a, severity: warning}
            exp_annotations:
              summary: "Ticks begin late on a."
              runbook_url: docs/runbook.md#roomtidetickslate

  - name: snapshots that double, but not more of them or a few
    interval: 5m
    input_series:
      - {series: 'roomtide_snapshot_bytes_count{namespace="games",job="roomtide",game="grown",kind="delta"}', values: 0+300000x36}
      - {series: 'roomtide_snapshot_bytes_sum{namespace="games",job="roomtide",game="grown",kind="delta"}', values: 0+15000000x24 390000000+30000000x11}
      - {series: 'roomtide_snapshot_bytes_count{namespace="games",job="roomtide",game="busier",kind="delta"}', values: 0+300000x24 7800000+600000x11}
      - {series: 'roomtide_snapshot_bytes_sum{namespace="games",job="roomtide",game="busier",kind="delta"}', values: 0+15000000x24 390000000+30000000x11}
      - {series: 'roomtide_snapshot_bytes_count{namespace="games",job="roomtide",game="quiet",kind="delta"}', values: 0+3000x36}
      - {series: 'roomtide_snapshot_bytes_sum{namespace="games",job="roomtide",game="quiet",kind="delta"}', values: 0+150000x24 3900000+300000x11}
    alert_rule_test:
      - {eval_time: 2h, alertname: RoomtideSnapshotGrowth}
      - eval_time: 2h40m
        alertname: RoomtideSnapshotGrowth
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, game: grown, severity: warning}
            exp_annotations:
              summary: "Snapshots of grown are over half as large again as in the past day."
              runbook_url: docs/runbook.md#roomtidesnapshotgrowth

  - name: a full fleet, but not full rooms
    interval: 1m
    input_series:
      - {series: 'roomtide_joins_total{namespace="games",job="roomtide",kind="player"}', values: 0+100x20}
      - {series: 'roomtide_join_refusals_total{namespace="games",job="roomtide",reason="room_full"}', values: 0+100x20}
      - {series: 'roomtide_join_refusals_total{namespace="games",job="roomtide",reason="fleet_full"}', values: 0x10 50+50x9}
    alert_rule_test:
      - {eval_time: 10m, alertname: RoomtideJoinsRefused}
      - eval_time: 18m
        alertname: RoomtideJoinsRefused
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, severity: critical}
            exp_annotations:
              summary: "The fleet turns players away."
              runbook_url: docs/runbook.md#roomtidejoinsrefused

  - name: a room that failed, but not one that ended
    interval: 1m
    input_series:
      - {series: 'roomtide_room_stops_total{namespace="games",job="roomtide",game="dots",fate="ended"}', values: 0+5x20}
      - {series: 'roomtide_room_stops_total{namespace="games",job="roomtide",game="dots",fate="failed"}', values: 0x4 1x15}
    alert_rule_test:
      - {eval_time: 4m, alertname: RoomtideRoomsFailing}
      - eval_time: 6m
        alertname: RoomtideRoomsFailing
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, game: dots, severity: warning}
            exp_annotations:
              summary: "A room of dots was ended by a fault in the game."
              runbook_url: docs/runbook.md#roomtideroomsfailing
      - {eval_time: 20m, alertname: RoomtideRoomsFailing}

  - name: only the reserve is left, by both matchmakers
    interval: 1m
    input_series:
      - {series: 'roomtide_fleet_slots{namespace="games",job="roomtide",pod="a"}', values: 200x10}
      - {series: 'roomtide_fleet_spare_slots{namespace="games",job="roomtide",pod="a"}', values: 40x10}
      - {series: 'roomtide_fleet_rooms{namespace="games",job="roomtide",pod="a"}', values: 160x10}
      - {series: 'roomtide_fleet_slots{namespace="games",job="roomtide",pod="b"}', values: 200x10}
      - {series: 'roomtide_fleet_spare_slots{namespace="games",job="roomtide",pod="b"}', values: 40x10}
      - {series: 'roomtide_fleet_rooms{namespace="games",job="roomtide",pod="b"}', values: 159x5 160x4}
    alert_rule_test:
      - {eval_time: 5m, alertname: RoomtideNoSpareSlots}
      - eval_time: 9m
        alertname: RoomtideNoSpareSlots
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, severity: warning}
            exp_annotations:
              summary: "No slot is left for a new room."
              runbook_url: docs/runbook.md#roomtidenospareslots

  - name: rooms that wait, counted once, but not a quick recovery
    interval: 1m
    input_series:
      - {series: 'roomtide_fleet_rooms_without_owner{namespace="games",job="roomtide",pod="a"}', values: 0 9 0 0 3x4}
      - {series: 'roomtide_fleet_rooms_without_owner{namespace="games",job="roomtide",pod="b"}', values: 0 9 0 0 3x4}
    alert_rule_test:
      - {eval_time: 1m, alertname: RoomtideRoomsWithoutOwner}
      - eval_time: 6m
        alertname: RoomtideRoomsWithoutOwner
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, severity: critical}
            exp_annotations:
              summary: "Rooms are paused for want of a worker: 3."
              runbook_url: docs/runbook.md#roomtideroomswithoutowner

  - name: a failing release, at once
    interval: 1m
    input_series:
      - {series: 'roomtide_release_failing{namespace="games",job="roomtide",pod="a"}', values: 0 0 1}
      - {series: 'roomtide_release_failing{namespace="games",job="roomtide",pod="b"}', values: 0 0 0}
    alert_rule_test:
      - {eval_time: 1m, alertname: RoomtideReleaseFailing}
      - eval_time: 2m
        alertname: RoomtideReleaseFailing
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, severity: critical}
            exp_annotations:
              summary: "Rooms fail on a new release. Its workers that are not ready: 1."
              runbook_url: docs/runbook.md#roomtidereleasefailing

  - name: a room that stays unsaveable, but not one checkpoint
    interval: 1m
    input_series:
      - {series: 'roomtide_rooms_unsaveable{namespace="games",job="roomtide",game="sea",pod="a"}', values: 0 1 0 2 2}
    alert_rule_test:
      - {eval_time: 1m, alertname: RoomtideRoomsUnsaveable}
      - eval_time: 4m
        alertname: RoomtideRoomsUnsaveable
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, game: sea, severity: warning}
            exp_annotations:
              summary: "Rooms of sea that cannot be saved: 2."
              runbook_url: docs/runbook.md#roomtideroomsunsaveable

  - name: a broken timeline, but not one of a rollout
    interval: 1m
    input_series:
      - {series: 'roomtide_timeline_breaks_total{namespace="games",job="roomtide",game="sea",reason="other_release"}', values: 0 4 4 4}
      - {series: 'roomtide_timeline_breaks_total{namespace="games",job="roomtide",game="sea",reason="diverged"}', values: 0 0 0 1}
    alert_rule_test:
      - {eval_time: 2m, alertname: RoomtideTimelinesBroken}
      - eval_time: 3m
        alertname: RoomtideTimelinesBroken
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, game: sea, reason: diverged, severity: warning}
            exp_annotations:
              summary: "A crash may have undone play in sea: diverged."
              runbook_url: docs/runbook.md#roomtidetimelinesbroken

  - name: only the worker that is behind
    interval: 1m
    input_series:
      - {series: 'roomtide_journal_lag_seconds{namespace="games",job="roomtide",pod="a"}', values: 0.1 0.1 5x3}
      - {series: 'roomtide_journal_lag_seconds{namespace="games",job="roomtide",pod="b"}', values: 0.1x5}
    alert_rule_test:
      - {eval_time: 2m, alertname: RoomtideJournalLag}
      - eval_time: 4m
        alertname: RoomtideJournalLag
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, pod: a, severity: warning}
            exp_annotations:
              summary: "Redis lacks 5s of the play on a."
              runbook_url: docs/runbook.md#roomtidejournallag

  - name: an outage of NATS, but not a reconnection
    interval: 1m
    input_series:
      - {series: 'roomtide_bus_up{namespace="games",job="roomtide",pod="a"}', values: 1 0 1 0x3}
      - {series: 'roomtide_bus_up{namespace="games",job="roomtide",pod="b"}', values: 1 0 1 0x3}
    alert_rule_test:
      - {eval_time: 1m, alertname: RoomtideNATSDown}
      - eval_time: 5m
        alertname: RoomtideNATSDown
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, severity: critical}
            exp_annotations:
              summary: "Processes without NATS: 2."
              runbook_url: docs/runbook.md#roomtidenatsdown

  - name: lasting loss, but not one burst
    interval: 1m
    input_series:
      - {series: 'roomtide_bus_drops_total{namespace="games",job="roomtide",pod="a",reason="slow_consumer"}', values: 0+3x10}
      - {series: 'roomtide_bus_drops_total{namespace="games",job="roomtide",pod="b",reason="slow_consumer"}', values: 0x5 90x4}
      - {series: 'roomtide_bus_drops_total{namespace="games",job="roomtide",pod="c",reason="disconnected"}', values: 0+3x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: RoomtideNATSDrops}
      - eval_time: 7m
        alertname: RoomtideNATSDrops
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, pod: a, reason: slow_consumer, severity: warning}
            exp_annotations:
              summary: "a keeps losing bus traffic: slow_consumer."
              runbook_url: docs/runbook.md#roomtidenatsdrops

  - name: an outage of Redis, but not a failover
    interval: 1m
    input_series:
      - {series: 'roomtide_redis_up{namespace="games",job="roomtide",pod="a"}', values: 1 0 1 0x3}
      - {series: 'roomtide_redis_up{namespace="games",job="roomtide",pod="b"}', values: 1x6}
    alert_rule_test:
      - {eval_time: 1m, alertname: RoomtideRedisDown}
      - eval_time: 5m
        alertname: RoomtideRedisDown
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, severity: critical}
            exp_annotations:
              summary: "Processes without Redis: 1."
              runbook_url: docs/runbook.md#roomtideredisdown

  - name: Redis is full on and off, and then has room
    interval: 1m
    input_series:
      - {series: 'roomtide_redis_full{namespace="games",job="roomtide",pod="a"}', values: 0 0 1 0 1 0x5}
    alert_rule_test:
      - {eval_time: 1m, alertname: RoomtideRedisFull}
      - eval_time: 3m
        alertname: RoomtideRedisFull
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, severity: critical}
            exp_annotations:
              summary: "Redis is out of memory, and refuses writes."
              runbook_url: docs/runbook.md#roomtideredisfull
      - {eval_time: 8m, alertname: RoomtideRedisFull}

  - name: errors while Redis is up, but not while it is down
    interval: 1m
    input_series:
      - {series: 'roomtide_redis_errors_total{namespace="games",job="roomtide",pod="a"}', values: 0+600x12}
      - {series: 'roomtide_redis_up{namespace="games",job="roomtide",pod="a"}', values: 0x6 1x5}
    alert_rule_test:
      - {eval_time: 6m, alertname: RoomtideRedisErrors}
      - eval_time: 11m
        alertname: RoomtideRedisErrors
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, severity: critical}
            exp_annotations:
              summary: "Redis answers, but calls to it fail."
              runbook_url: docs/runbook.md#roomtiderediserrors

  - name: Redis turns slow
    interval: 1m
    input_series:
      - {series: 'roomtide_redis_duration_seconds_bucket{namespace="games",job="roomtide",le="0.064"}', values: 0+1000x10 10900+900x9}
      - {series: 'roomtide_redis_duration_seconds_bucket{namespace="games",job="roomtide",le="0.256"}', values: 0+1000x20}
      - {series: 'roomtide_redis_duration_seconds_bucket{namespace="games",job="roomtide",le="+Inf"}', values: 0+1000x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: RoomtideRedisSlow}
      - eval_time: 19m
        alertname: RoomtideRedisSlow
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, severity: warning}
            exp_annotations:
              summary: "Redis takes over 100 ms for one call in a hundred."
              runbook_url: docs/runbook.md#roomtideredisslow

  - name: the archive fails once, and later for good
    interval: 1m
    input_series:
      - {series: 'roomtide_archive_errors_total{namespace="games",job="roomtide",operation="put"}', values: 0 1x10 3+2x10}
    alert_rule_test:
      - {eval_time: 7m, alertname: RoomtideArchiveFailing}
      - eval_time: 19m
        alertname: RoomtideArchiveFailing
        exp_alerts:
          - exp_labels: {namespace: games, job: roomtide, severity: critical}
            exp_annotations:
              summary: "Sleeping rooms cannot be stored in the archive, or fetched from it."
              runbook_url: docs/runbook.md#roomtidearchivefailing

  - name: the matchmakers vanish
    interval: 1m
    input_series:
      - {series: 'roomtide_bus_up{namespace="games",job="roomtide",role="gateway"}', values: 1x10}
      - {series: 'roomtide_bus_up{namespace="games",job="roomtide",role="roomd"}', values: 1x10}
      - {series: 'roomtide_bus_up{namespace="games",job="roomtide",role="matchmaker"}', values: 1x3 stale}
    alert_rule_test:
      - {eval_time: 5m, alertname: RoomtideServiceMissing}
      - eval_time: 8m
        alertname: RoomtideServiceMissing
        exp_alerts:
          - exp_labels: {job: roomtide, role: matchmaker, severity: critical}
            exp_annotations:
              summary: "No matchmaker reports metrics."
              runbook_url: docs/runbook.md#roomtideservicemissing
