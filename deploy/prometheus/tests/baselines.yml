# Alerts that compare an hour with the week before. Each project has a busy hour at the start, and another days later.
# Prometheus 3 leaves the first sample out of a range, so an hour must hold three for a step to outlast "for".
rule_files: [../recording.yml, ../alerts.yml]
evaluation_interval: 20m
group_eval_order: [stopgate-recording, stopgate-team, stopgate-delivery, stopgate-server]
tests:
  - name: block rate against its baseline
    interval: 20m
    input_series:
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="p",action="allowed"}', values: 0x2 400x137 450x8}
      - {series: 'stopgate_timely_rule_blocks_total{job="stopgate",project="p",rule="jumped"}', values: 0x2 8x137 18x8}
      - {series: 'stopgate_timely_rule_blocks_total{job="stopgate",project="p",rule="always-high"}', values: 0x2 60x137 72x8}
      - {series: 'stopgate_timely_rule_blocks_total{job="stopgate",project="p",rule="four-blocks"}', values: 0x2 0x137 4x8}
      # A rule that was never seen before has a baseline of zero.
      - {series: 'stopgate_database_up{job="stopgate"}', values: 1x150}
      - {series: 'stopgate_timely_rule_blocks_total{job="stopgate",project="p",rule="new"}', values: _x141 5x8}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="no-baseline",action="allowed"}', values: 0x2 100x137 150x8}
      - {series: 'stopgate_timely_rule_blocks_total{job="stopgate",project="no-baseline",rule="jumped"}', values: 0x2 0x137 10x8}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="few-stops",action="allowed"}', values: 0x2 400x137 415x8}
      - {series: 'stopgate_timely_rule_blocks_total{job="stopgate",project="few-stops",rule="jumped"}', values: 0x2 0x137 10x8}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="still-rare",action="allowed"}', values: 0x2 400x137 900x8}
      - {series: 'stopgate_timely_rule_blocks_total{job="stopgate",project="still-rare",rule="jumped"}', values: 0x2 0x137 10x8}
    alert_rule_test:
      - {alertname: StopgateBlockRateAboveBaseline, eval_time: 1h20m, exp_alerts: []}
      - alertname: StopgateBlockRateAboveBaseline
        eval_time: 47h20m
        exp_alerts:
          - exp_labels: {job: stopgate, project: p, rule: jumped, severity: warning}
            exp_annotations:
              summary: jumped blocked 20% of stops in p in the last hour, over 3 times its usual share.
              runbook: docs/alerts.md#stopgateblockrateabovebaseline
          - exp_labels: {job: stopgate, project: p, rule: new, severity: warning}
            exp_annotations:
              summary: new blocked 10% of stops in p in the last hour, over 3 times its usual share.
              runbook: docs/alerts.md#stopgateblockrateabovebaseline
      - {alertname: StopgateBlockRateAboveBaseline, eval_time: 49h, exp_alerts: []}

  - name: contradicted claims
    interval: 20m
    input_series:
      - {series: 'stopgate_timely_verdicts_total{job="stopgate",project="rising",verdict="proven"}', values: 0x2 196x137 220x8}
      - {series: 'stopgate_timely_verdicts_total{job="stopgate",project="rising",verdict="contradicted"}', values: 0x2 4x137 10x8}
      - {series: 'stopgate_timely_verdicts_total{job="stopgate",project="rising",verdict="no_claim"}', values: 0x2 900x137 1800x8}
      - {series: 'stopgate_timely_verdicts_total{job="stopgate",project="steady",verdict="proven"}', values: 0x2 160x137 184x8}
      - {series: 'stopgate_timely_verdicts_total{job="stopgate",project="steady",verdict="contradicted"}', values: 0x2 40x137 46x8}
      - {series: 'stopgate_timely_verdicts_total{job="stopgate",project="four",verdict="proven"}', values: 0x2 200x137 204x8}
      - {series: 'stopgate_timely_verdicts_total{job="stopgate",project="four",verdict="contradicted"}', values: 0x2 0x137 4x8}
      - {series: 'stopgate_timely_verdicts_total{job="stopgate",project="no-baseline",verdict="proven"}', values: 0x2 50x137 74x8}
      - {series: 'stopgate_timely_verdicts_total{job="stopgate",project="no-baseline",verdict="contradicted"}', values: 0x2 0x137 6x8}
    alert_rule_test:
      - alertname: StopgateContradictedClaimsRising
        eval_time: 47h20m
        exp_alerts:
          - exp_labels: {job: stopgate, project: rising, severity: warning}
            exp_annotations:
              summary: 20% of claims in rising were contradicted by a failed check in the last hour, over 3 times the usual share.
              runbook: docs/alerts.md#stopgatecontradictedclaimsrising
      - {alertname: StopgateContradictedClaimsRising, eval_time: 49h, exp_alerts: []}

  - name: spending
    interval: 20m
    input_series:
      - {series: 'stopgate_database_up{job="stopgate"}', values: 1x300}
      - {series: 'stopgate_timely_cost_dollars_total{job="stopgate",project="spike"}', values: 0x2 20x281 140x8}
      - {series: 'stopgate_timely_cost_dollars_total{job="stopgate",project="always-busy"}', values: 0x2 100x281 350x8}
      - {series: 'stopgate_timely_cost_dollars_total{job="stopgate",project="small"}', values: 0x2 1x281 41x8}
      # There is too little history to judge the first day.
      - {series: 'stopgate_timely_cost_dollars_total{job="stopgate",project="first-day"}', values: 0x2 500x300}
      - {series: 'stopgate_timely_unpriced_tokens_total{job="stopgate",project="spike"}', values: 0x2 20000000x281 140000000x8}
      - {series: 'stopgate_timely_unpriced_tokens_total{job="stopgate",project="always-busy"}', values: 0x2 100000000x281 350000000x8}
      - {series: 'stopgate_timely_unpriced_tokens_total{job="stopgate",project="small"}', values: 0x2 1000000x281 41000000x8}
      # There is too little history to judge the first day.
      - {series: 'stopgate_timely_unpriced_tokens_total{job="stopgate",project="first-day"}', values: 0x2 500000000x300}
    alert_rule_test:
      - {alertname: StopgateSpendSpiking, eval_time: 1h20m, exp_alerts: []}
      - alertname: StopgateSpendSpiking
        eval_time: 95h20m
        exp_alerts:
          - exp_labels: {job: stopgate, project: spike, severity: warning}
            exp_annotations:
              summary: spike spent about $120 in the last hour, over 3 times its busiest hour of the week before.
              runbook: docs/alerts.md#stopgatespendspiking
      - {alertname: StopgateUnpricedTokensSpiking, eval_time: 1h20m, exp_alerts: []}
      - alertname: StopgateUnpricedTokensSpiking
        eval_time: 95h20m
        exp_alerts:
          - exp_labels: {job: stopgate, project: spike, severity: warning}
            exp_annotations:
              summary: spike used 120M tokens of models without a price in the last hour, over 3 times its busiest hour of the week before.
              runbook: docs/alerts.md#stopgateunpricedtokensspiking
