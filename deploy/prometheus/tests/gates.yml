# Alerts about the last hour. Each project is one case.
rule_files: [../recording.yml, ../alerts.yml]
evaluation_interval: 5m
group_eval_order: [stopgate-recording, stopgate-team, stopgate-delivery, stopgate-server]
tests:
  - name: block rate
    interval: 5m
    input_series:
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="high",action="allowed"}', values: 0x3 30x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="high",action="blocked"}', values: 0x3 20x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="a-quarter",action="allowed"}', values: 0x3 75x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="a-quarter",action="blocked"}', values: 0x3 25x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="few-stops",action="allowed"}', values: 0x3 9x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="few-stops",action="blocked"}', values: 0x3 10x30}
    alert_rule_test:
      - {alertname: StopgateBlockRateHigh, eval_time: 25m, exp_alerts: []}
      - alertname: StopgateBlockRateHigh
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: stopgate, project: high, severity: warning}
            exp_annotations:
              summary: 40% of stops in high were blocked in the last hour.
              runbook: docs/alerts.md#stopgateblockratehigh
      - {alertname: StopgateBlockRateHigh, eval_time: 90m, exp_alerts: []}

  - name: releases
    interval: 5m
    input_series:
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="releasing",action="allowed"}', values: 0x3 27x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="releasing",action="released"}', values: 0x3 3x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="twice",action="released"}', values: 0x3 2x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="busy",action="allowed"}', values: 0x3 196x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="busy",action="released"}', values: 0x3 4x30}
    alert_rule_test:
      - alertname: StopgateGatesReleasing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: stopgate, project: releasing, severity: warning}
            exp_annotations:
              summary: 10% of stops in releasing were let through in the last hour because the block budget ran out.
              runbook: docs/alerts.md#stopgategatesreleasing
      - {alertname: StopgateGatesReleasing, eval_time: 90m, exp_alerts: []}

  - name: unchecked stops
    interval: 5m
    input_series:
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="faulty",action="allowed"}', values: 0x3 20x30}
      - {series: 'stopgate_timely_unchecked_total{job="stopgate",project="faulty",cause="fault"}', values: 0x3 5x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="four",action="allowed"}', values: 0x3 4x30}
      - {series: 'stopgate_timely_unchecked_total{job="stopgate",project="four",cause="fault"}', values: 0x3 4x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="busy",action="allowed"}', values: 0x3 100x30}
      - {series: 'stopgate_timely_unchecked_total{job="stopgate",project="busy",cause="fault"}', values: 0x3 5x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="paused",action="allowed"}', values: 0x3 20x30}
      - {series: 'stopgate_timely_unchecked_total{job="stopgate",project="paused",cause="paused"}', values: 0x3 20x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="interrupted",action="allowed"}', values: 0x3 20x30}
      - {series: 'stopgate_timely_unchecked_total{job="stopgate",project="interrupted",cause="interrupted"}', values: 0x3 20x30}
    alert_rule_test:
      - alertname: StopgateStopsUnchecked
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: stopgate, project: faulty, severity: warning}
            exp_annotations:
              summary: 25% of stops in faulty went unchecked in the last hour because the hook failed.
              runbook: docs/alerts.md#stopgatestopsunchecked
      - {alertname: StopgateStopsUnchecked, eval_time: 90m, exp_alerts: []}
