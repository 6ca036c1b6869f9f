# Alerts about machines that have stopped reporting.
rule_files: [../recording.yml, ../alerts.yml]
evaluation_interval: 1h
group_eval_order: [stopgate-recording, stopgate-team, stopgate-delivery, stopgate-server]
tests:
  - name: silence in working hours, at night, and of CI
    interval: 1h
    input_series:
      # Five machines work the first 8 hours. A week later they work 3.
      - {series: 'stopgate_machines_reporting{job="stopgate",kind="regular",within="1h"}', values: 5x7 0x159 5x2 0x20}
      - {series: 'stopgate_machines_reporting{job="stopgate",kind="transient",within="1h"}', values: 40x23 0x170}
    alert_rule_test:
      - {alertname: StopgateReportingSilent, eval_time: 170h, exp_alerts: []}
      - {alertname: StopgateReportingSilent, eval_time: 171h, exp_alerts: []}
      - alertname: StopgateReportingSilent
        eval_time: 172h
        exp_alerts: &silent
          - exp_labels: {job: stopgate, within: 1h, severity: warning}
            exp_annotations:
              summary: No developer's machine has reported for 2 hours. At this time last week, 5 were reporting.
              runbook: docs/alerts.md#stopgatereportingsilent
      - {alertname: StopgateReportingSilent, eval_time: 180h, exp_alerts: []}

  - name: a public holiday, with work the day before and the day after
    interval: 1h
    input_series:
      - {series: 'stopgate_machines_reporting{job="stopgate",kind="regular",within="1h"}', values: 5x7 0x15 5x7 0x15 5x7 0x111 5x7 0x39 5x7}
    promql_expr_test:
      - {expr: 'count_over_time(within:stopgate_regular_machines:missed[2d])', eval_time: 223h, exp_samples: [{labels: '{job="stopgate",within="1h"}', value: 8}]}
      - {expr: 'count_over_time(ALERTS{alertname="StopgateReportingSilent"}[10d])', eval_time: 223h, exp_samples: []}

  - name: a fault that starts at night is told on the second working day
    interval: 1h
    input_series:
      - {series: 'stopgate_machines_reporting{job="stopgate",kind="regular",within="1h"}', values: 5x7 0x15 5x7 0x170}
    alert_rule_test:
      - {alertname: StopgateReportingSilent, eval_time: 174h, exp_alerts: []}
      - {alertname: StopgateReportingSilent, eval_time: 192h, exp_alerts: []}
      - alertname: StopgateReportingSilent
        eval_time: 193h
        exp_alerts: *silent

  - name: and after a Friday, on Monday
    interval: 1h
    input_series:
      - {series: 'stopgate_machines_reporting{job="stopgate",kind="regular",within="1h"}', values: 5x7 0x63 5x7 0x170}
    alert_rule_test:
      - {alertname: StopgateReportingSilent, eval_time: 174h, exp_alerts: []}
      - {alertname: StopgateReportingSilent, eval_time: 220h, exp_alerts: []}
      - alertname: StopgateReportingSilent
        eval_time: 241h
        exp_alerts: *silent

  - name: machines silent for a week
    interval: 1h
    input_series:
      - {series: 'stopgate_machines_reporting{job="stopgate",kind="regular",within="30d"}', values: 8x10}
      - {series: 'stopgate_machines_reporting{job="stopgate",kind="regular",within="7d"}', values: 7x4 6x5}
      - {series: 'stopgate_machines_reporting{job="stopgate",kind="transient",within="30d"}', values: 500x10}
      - {series: 'stopgate_machines_reporting{job="stopgate",kind="transient",within="7d"}', values: 0x10}
    alert_rule_test:
      - {alertname: StopgateMachinesSilent, eval_time: 4h, exp_alerts: []}
      - alertname: StopgateMachinesSilent
        eval_time: 6h
        exp_alerts:
          - exp_labels: {job: stopgate, severity: info}
            exp_annotations:
              summary: 25% of the developers' machines of the last 30 days have not reported for a week.
              runbook: docs/alerts.md#stopgatemachinessilent
