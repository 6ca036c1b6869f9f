# Alerts about the server and lost events.
rule_files: [../recording.yml, ../alerts.yml]
evaluation_interval: 1m
group_eval_order: [stopgate-recording, stopgate-team, stopgate-delivery, stopgate-server]
tests:
  - name: one replica, and then both, stop answering
    interval: 1m
    input_series:
      - {series: 'up{job="stopgate",instance="a"}', values: 1x4 0x30}
      - {series: 'up{job="stopgate",instance="b"}', values: 1x19 0x15}
    alert_rule_test:
      - {alertname: StopgateServerDown, eval_time: 24m, exp_alerts: []}
      - alertname: StopgateServerDown
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: stopgate, severity: critical}
            exp_annotations:
              summary: Prometheus can scrape no replica of the server.
              runbook: docs/alerts.md#stopgateserverdown

  - name: no replica is left to scrape
    interval: 1m
    input_series:
      - {series: 'up{job="stopgate",instance="a"}', values: 1x4 stale}
    alert_rule_test:
      - {alertname: StopgateServerDown, eval_time: 4m, exp_alerts: []}
      - alertname: StopgateServerDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Prometheus can scrape no replica of the server.
              runbook: docs/alerts.md#stopgateserverdown

  - name: the database restarts, and later stays down
    interval: 1m
    input_series:
      - {series: 'stopgate_database_up{job="stopgate",instance="a"}', values: 1x4 0x2 1x11 0x10}
    alert_rule_test:
      - {alertname: StopgateDatabaseDown, eval_time: 7m, exp_alerts: []}
      - alertname: StopgateDatabaseDown
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: stopgate, severity: critical}
            exp_annotations:
              summary: No replica of the server can read its database.
              runbook: docs/alerts.md#stopgatedatabasedown

  - name: one of two replicas starts to fail every batch
    interval: 1m
    input_series:
      - {series: 'stopgate_http_batches_total{job="stopgate",instance="a",outcome="stored"}', values: 0+10x70}
      - {series: 'stopgate_http_batches_total{job="stopgate",instance="b",outcome="stored"}', values: 0+10x30 300x40}
      - {series: 'stopgate_http_batches_total{job="stopgate",instance="b",outcome="failed"}', values: 0x30 10+10x39}
    alert_rule_test:
      - {alertname: StopgateIngestFailing, eval_time: 30m, exp_alerts: []}
      - alertname: StopgateIngestFailing
        eval_time: 60m
        exp_alerts:
          - exp_labels: {job: stopgate, severity: critical}
            exp_annotations:
              summary: 50% of batches could not be stored in the last 15 minutes.
              runbook: docs/alerts.md#stopgateingestfailing

  - name: a revoked machine retries, one batch fails, and the replica restarts
    interval: 1m
    input_series:
      - {series: 'stopgate_http_batches_total{job="stopgate",instance="a",outcome="unauthorized"}', values: 0+2x40}
      - {series: 'stopgate_http_batches_total{job="stopgate",instance="a",outcome="stored"}', values: 500x9 0x30}
      - {series: 'stopgate_http_batches_total{job="stopgate",instance="a",outcome="failed"}', values: 90x9 0x4 1x25}
    alert_rule_test:
      - {alertname: StopgateIngestFailing, eval_time: 22m, exp_alerts: []}
      - {alertname: StopgateIngestFailing, eval_time: 28m, exp_alerts: []}

  - name: events are refused and dropped
    interval: 1m
    input_series:
      - {series: 'stopgate_ingest_refused_events_total{job="stopgate",instance="a",reason="malformed"}', values: 700x4 706x14 712x20}
      - {series: 'stopgate_ingest_refused_events_total{job="stopgate",instance="b",reason="malformed"}', values: 700x4 706x14 712x20}
      # The gauge falls when a machine has been gone for 30 days.
      - {series: 'stopgate_machines_dropped_events{job="stopgate"}', values: 90x4 40x14 47x20}
    alert_rule_test:
      - {alertname: StopgateEventsRefused, eval_time: 19m, exp_alerts: []}
      - alertname: StopgateEventsRefused
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: stopgate, severity: warning}
            exp_annotations:
              summary: The server refused 12 events in the last hour.
              runbook: docs/alerts.md#stopgateeventsrefused
      - {alertname: StopgateEventsDropped, eval_time: 19m, exp_alerts: []}
      - alertname: StopgateEventsDropped
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: stopgate, severity: warning}
            exp_annotations:
              summary: Machines reported 7 more dropped events in the last hour.
              runbook: docs/alerts.md#stopgateeventsdropped
