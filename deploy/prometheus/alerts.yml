# The daemon raises its own alarms. These rules watch the watcher, for when those cannot get out.
groups:
  - name: bladewatch
    rules:
      - alert: BladewatchDown
        expr: up{job="bladewatch"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer, so its switches may be unwatched"}
      - alert: BladewatchHighPriorityAlarm
        expr: bladewatch_alarms_active{priority="high"} > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} has a high-priority alarm"}
      - alert: BladewatchEventsUndelivered
        expr: bladewatch_backlog_events > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Events are waiting for {{ $labels.output }}"}
      - alert: BladewatchSwitchNotGood
        expr: bladewatch_switch_quality{quality="good"} == 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The position of {{ $labels.switch }} cannot be trusted"}
      - alert: BladewatchCameraSilent
        expr: bladewatch_frame_age_seconds > 120
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "Camera {{ $labels.camera }} gives no pictures"}
      - alert: BladewatchFramesDamaged
        expr: rate(bladewatch_frames_dropped_total[10m]) > 0.1 * rate(bladewatch_frames_received_total[10m])
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over a tenth of the frames of {{ $labels.camera }} are damaged"}
      - alert: BladewatchRestarting
        expr: increase(bladewatch_restarts_total[15m]) > 3
        labels: {severity: warning}
        annotations: {summary: "The process for {{ $labels.process }} keeps restarting"}
      - alert: BladewatchOverloaded
        expr: histogram_quantile(0.9, rate(bladewatch_queue_seconds_bucket[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The detector of {{ $labels.instance }} cannot keep up"}
