# An Alertmanager for stopgate's alerts. As it stands, they show in its web page and go nowhere else.
# To be told of them, fill in a receiver at the end and remove the marks from its lines.
route:
  receiver: team
  group_by: [alertname, job, project]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    - matchers: [severity = critical]
      receiver: on-call
      repeat_interval: 2h
    - matchers: [severity = info]
      repeat_interval: 4d

inhibit_rules:
  # An outage explains failed batches and silence.
  - source_matchers: ['alertname =~ "StopgateServerDown|StopgateDatabaseDown"']
    target_matchers: ['alertname =~ "StopgateIngestFailing|StopgateReportingSilent"']
    equal: [job]

receivers:
  - name: team
    # webhook_configs:
    #   - url: https://hooks.example.com/stopgate
  - name: on-call
    # webhook_configs:
    #   - url: https://pager.example.com/stopgate
