# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: each rule fires for the ailing series, and not for the sound one beside it
    interval: 1m
    input_series:
      - {series: 'up{job="bladewatch", instance="ill"}', values: 1 0x30}
      - {series: 'up{job="bladewatch", instance="well"}', values: 1x28 0 1}
      - {series: 'bladewatch_alarms_active{priority="high", instance="ill"}', values: 0 1x30}
      - {series: 'bladewatch_alarms_active{priority="low", instance="well"}', values: 1x30}
      - {series: 'bladewatch_backlog_events{output="mqtt", instance="ill"}', values: 0+1x30}
      - {series: 'bladewatch_backlog_events{output="mqtt", instance="well"}', values: 0x28 3 1}
      - {series: 'bladewatch_switch_quality{switch="021", quality="good", instance="ill"}', values: 1 0x30}
      - {series: 'bladewatch_switch_quality{switch="021", quality="good", instance="well"}', values: 1x28 0 0}
      - {series: 'bladewatch_frame_age_seconds{camera="bay1", instance="ill"}', values: 0+60x30}
      - {series: 'bladewatch_frame_age_seconds{camera="bay1", instance="well"}', values: 2x30}
      - {series: 'bladewatch_frames_received_total{camera="bay1", instance="ill"}', values: 0+1500x30}
      - {series: 'bladewatch_frames_dropped_total{camera="bay1", instance="ill"}', values: 0+300x30}
      - {series: 'bladewatch_frames_received_total{camera="bay1", instance="well"}', values: 0+1500x30}
      - {series: 'bladewatch_frames_dropped_total{camera="bay1", instance="well"}', values: 0+10x30}
      - {series: 'bladewatch_restarts_total{process="detector", instance="ill"}', values: 0+1x30}
      - {series: 'bladewatch_restarts_total{process="detector", instance="well"}', values: 0x25 1x4}
      - {series: 'bladewatch_queue_seconds_bucket{le="0.5", instance="ill"}', values: 0+10x30}
      - {series: 'bladewatch_queue_seconds_bucket{le="1.0", instance="ill"}', values: 0+100x30}
      - {series: 'bladewatch_queue_seconds_bucket{le="+Inf", instance="ill"}', values: 0+100x30}
      - {series: 'bladewatch_queue_seconds_bucket{le="0.5", instance="well"}', values: 0+99x30}
      - {series: 'bladewatch_queue_seconds_bucket{le="1.0", instance="well"}', values: 0+100x30}
      - {series: 'bladewatch_queue_seconds_bucket{le="+Inf", instance="well"}', values: 0+100x30}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="BladewatchDown", instance="ill"}', value: 1}
          - {labels: '{alertname="BladewatchHighPriorityAlarm", instance="ill"}', value: 1}
          - {labels: '{alertname="BladewatchEventsUndelivered", instance="ill"}', value: 1}
          - {labels: '{alertname="BladewatchSwitchNotGood", instance="ill"}', value: 1}
          - {labels: '{alertname="BladewatchCameraSilent", instance="ill"}', value: 1}
          - {labels: '{alertname="BladewatchFramesDamaged", instance="ill"}', value: 1}
          - {labels: '{alertname="BladewatchRestarting", instance="ill"}', value: 1}
          - {labels: '{alertname="BladewatchOverloaded", instance="ill"}', value: 1}
