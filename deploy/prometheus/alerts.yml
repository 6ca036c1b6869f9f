# Alerts for stopgate. They need recording.yml, and a scrape job whose name starts with "stopgate".
# Every threshold is in this file, and docs/alerts.md has a runbook entry for each alert.
groups:
  - name: stopgate-team
    rules:
      - alert: StopgateBlockRateHigh
        expr: |
          sum by (job, project) (project_action:stopgate_timely_stops:increase1h{action="blocked"})
            / (project:stopgate_timely_stops:increase1h >= 20) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of stops in {{ $labels.project }} were blocked in the last hour.
          runbook: docs/alerts.md#stopgateblockratehigh

      - alert: StopgateBlockRateAboveBaseline
        expr: |
          (project_rule:stopgate_timely_rule_blocks:increase1h >= 5)
            / on (job, project) group_left () (project:stopgate_timely_stops:increase1h >= 20)
          > 0.05
          and on (job, project) project:stopgate_timely_stops:baseline7d >= 200
          unless project_rule:stopgate_timely_rule_blocks:increase1h
            / on (job, project) group_left () project:stopgate_timely_stops:increase1h
          <= 3 * project_rule:stopgate_timely_rule_blocks:baseline7d
            / on (job, project) group_left () project:stopgate_timely_stops:baseline7d
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.rule }} blocked {{ $value | humanizePercentage }} of stops in {{ $labels.project }} in the last hour, over 3 times its usual share.
          runbook: docs/alerts.md#stopgateblockrateabovebaseline

      - alert: StopgateContradictedClaimsRising
        expr: |
          (project:stopgate_timely_contradicted:increase1h >= 5) / project:stopgate_timely_claims:increase1h > 0.1
          > 3 * project:stopgate_timely_contradicted:baseline7d / (project:stopgate_timely_claims:baseline7d >= 100)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of claims in {{ $labels.project }} were contradicted by a failed check in the last hour, over 3 times the usual share.
          runbook: docs/alerts.md#stopgatecontradictedclaimsrising

      - alert: StopgateGatesReleasing
        expr: |
          sum by (job, project) (project_action:stopgate_timely_stops:increase1h{action="released"} >= 3)
            / project:stopgate_timely_stops:increase1h > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of stops in {{ $labels.project }} were let through in the last hour because the block budget ran out.
          runbook: docs/alerts.md#stopgategatesreleasing

      - alert: StopgateStopsUnchecked
        expr: |
          sum by (job, project) (project_cause:stopgate_timely_unchecked:increase1h{cause="fault"} >= 5)
            / project:stopgate_timely_stops:increase1h > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of stops in {{ $labels.project }} went unchecked in the last hour because the hook failed.
          runbook: docs/alerts.md#stopgatestopsunchecked

      - alert: StopgateSpendSpiking
        expr: |
          project:stopgate_timely_cost_dollars:increase1h > 50
          and on (job) present_over_time(job:stopgate_database_up:max[4d] offset 3d)
          unless project:stopgate_timely_cost_dollars:increase1h <= 3 * project:stopgate_timely_cost_dollars:peak7d
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.project }} spent about ${{ $value | printf "%.0f" }} in the last hour, over 3 times its busiest hour of the week before.
          runbook: docs/alerts.md#stopgatespendspiking

      - alert: StopgateUnpricedTokensSpiking
        expr: |
          project:stopgate_timely_unpriced_tokens:increase1h > 50e6
          and on (job) present_over_time(job:stopgate_database_up:max[4d] offset 3d)
          unless project:stopgate_timely_unpriced_tokens:increase1h <= 3 * project:stopgate_timely_unpriced_tokens:peak7d
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.project }} used {{ $value | humanize }} tokens of models without a price in the last hour, over 3 times its busiest hour of the week before.
          runbook: docs/alerts.md#stopgateunpricedtokensspiking

  - name: stopgate-delivery
    rules:
      # A day that starts silent may be a public holiday, so it takes a cut in the middle of work, or a second
      # silent working day: the one before is 1 day back, or 3 over a weekend.
      - alert: StopgateReportingSilent
        expr: |
          within:stopgate_regular_machines:missed >= 3 and (
            max_over_time(within:stopgate_regular_machines:max[8h]) >= 3
            or within:stopgate_regular_machines:missed offset 1d
            or within:stopgate_regular_machines:missed offset 3d
          )
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: >-
            No developer's machine has reported for 2 hours. At this time last week, {{ $value }} were reporting.
          runbook: docs/alerts.md#stopgatereportingsilent

      - alert: StopgateMachinesSilent
        expr: |
          1 - sum by (job) (within:stopgate_regular_machines:max{within="7d"})
            / sum by (job) (within:stopgate_regular_machines:max{within="30d"}) >= 0.25
        for: 1h
        labels:
          severity: info
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the developers' machines of the last 30 days have not reported for a week.
          runbook: docs/alerts.md#stopgatemachinessilent

      - alert: StopgateEventsRefused
        expr: |
          job:stopgate_ingest_refused_events:max - min_over_time(job:stopgate_ingest_refused_events:max[1h]) >= 10
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            The server refused {{ $value }} events in the last hour.
          runbook: docs/alerts.md#stopgateeventsrefused

      - alert: StopgateEventsDropped
        expr: |
          job:stopgate_machines_dropped_events:max - min_over_time(job:stopgate_machines_dropped_events:max[1h]) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            Machines reported {{ $value }} more dropped events in the last hour.
          runbook: docs/alerts.md#stopgateeventsdropped

  - name: stopgate-server
    rules:
      # Each replica counts its own answers, so these are summed.
      - alert: StopgateIngestFailing
        expr: |
          (sum by (job) (increase(stopgate_http_batches_total{outcome=~"failed|invalid"}[15m])) >= 3)
            / sum by (job) (increase(stopgate_http_batches_total{outcome=~"failed|invalid|stored"}[15m])) > 0.1
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of batches could not be stored in the last 15 minutes.
          runbook: docs/alerts.md#stopgateingestfailing

      - alert: StopgateDatabaseDown
        expr: |
          job:stopgate_database_up:max == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: >-
            No replica of the server can read its database.
          runbook: docs/alerts.md#stopgatedatabasedown

      - alert: StopgateServerDown
        expr: |
          max by (job) (up{job=~"stopgate.*"}) == 0 or absent(up{job=~"stopgate.*"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: >-
            Prometheus can scrape no replica of the server.
          runbook: docs/alerts.md#stopgateserverdown
