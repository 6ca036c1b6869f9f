# Ways in which a rule over totals from a database goes wrong.
rule_files: [../recording.yml, ../alerts.yml]
evaluation_interval: 5m
group_eval_order: [stopgate-recording, stopgate-team, stopgate-delivery, stopgate-server]
tests:
  - name: two replicas, one of them replaced on the way, count each block once
    interval: 5m
    input_series:
      - {series: 'stopgate_timely_stops_total{job="stopgate",instance="a",project="p",action="blocked"}', values: 1000+1x24}
      - {series: 'stopgate_timely_stops_total{job="stopgate",instance="b",project="p",action="blocked"}', values: 1000+1x17 stale}
      - {series: 'stopgate_timely_stops_total{job="stopgate",instance="c",project="p",action="blocked"}', values: _x18 1018+1x6}
    promql_expr_test:
      # Prometheus 3 leaves the first sample out of a range, and Prometheus 2 does not.
      - expr: project:stopgate_timely_stops:increase1h >= 11 <= bool 12
        eval_time: 2h
        exp_samples: [{labels: '{job="stopgate",project="p"}', value: 1}]

  - name: a restored backup is no increase, and what follows it is one
    interval: 5m
    input_series:
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="p",action="blocked"}', values: 1000x17 990x3 993x3}
    promql_expr_test:
      - {expr: 'project:stopgate_timely_stops:increase1h + 0', eval_time: 100m, exp_samples: [{labels: '{job="stopgate",project="p"}', value: 0}]}
      - {expr: 'project:stopgate_timely_stops:increase1h + 0', eval_time: 2h, exp_samples: [{labels: '{job="stopgate",project="p"}', value: 3}]}

  - name: a project born at 5 has grown by 5
    interval: 5m
    input_series:
      - {series: 'stopgate_database_up{job="stopgate"}', values: 1x40}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="p",action="blocked"}', values: _x20 5x20}
    promql_expr_test:
      - {expr: 'project:stopgate_timely_stops:increase1h + 0', eval_time: 2h, exp_samples: [{labels: '{job="stopgate",project="p"}', value: 5}]}
      - {expr: 'project:stopgate_timely_stops:increase1h + 0', eval_time: 3h, exp_samples: [{labels: '{job="stopgate",project="p"}', value: 0}]}

  - name: so have a model, and a project's tokens and results, on two replicas
    interval: 5m
    input_series:
      - {series: 'stopgate_database_up{job="stopgate"}', values: 1x40}
      - {series: 'stopgate_model_tokens_total{job="stopgate",instance="a",model="m",class="input"}', values: _x20 700x20}
      - {series: 'stopgate_model_tokens_total{job="stopgate",instance="b",model="m",class="input"}', values: _x20 700x20}
      - {series: 'stopgate_model_cost_dollars_total{job="stopgate",model="m"}', values: _x20 2x20}
      - {series: 'stopgate_tokens_total{job="stopgate",project="p",class="input"}', values: _x20 700x20}
      - {series: 'stopgate_block_results_total{job="stopgate",project="p",result="caught"}', values: _x20 1x20}
    promql_expr_test:
      - {expr: 'sum(model_class:stopgate_model_tokens:increase1h)', eval_time: 2h, exp_samples: [{value: 700}]}
      - {expr: 'sum(model:stopgate_model_cost_dollars:increase1h)', eval_time: 2h, exp_samples: [{value: 2}]}
      - {expr: 'sum(project_class:stopgate_tokens:increase1h)', eval_time: 2h, exp_samples: [{value: 700}]}
      - {expr: 'sum(project_result:stopgate_block_results:increase1h)', eval_time: 2h, exp_samples: [{value: 1}]}
      - {expr: 'sum(model_class:stopgate_model_tokens:increase1h)', eval_time: 3h, exp_samples: [{value: 0}]}

  - name: a total that Prometheus first sees, or sees again after an outage, has not grown
    interval: 5m
    input_series:
      - {series: 'stopgate_database_up{job="stopgate"}', values: 1x11 0x17 1x20}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="p",action="blocked"}', values: 1000x11 stale _x17 1000x20}
    promql_expr_test:
      - {expr: 'max_over_time(project:stopgate_timely_stops:increase1h[5h])', eval_time: 4h, exp_samples: [{labels: '{job="stopgate",project="p"}', value: 0}]}

  - name: a backlog of 200 stops with 100 blocks and $900 lands on traffic with 5% blocks
    interval: 5m
    input_series:
      - {series: 'up{job="stopgate"}', values: 1x30}
      - {series: 'stopgate_database_up{job="stopgate"}', values: 1x30}
      - {series: 'stopgate_stops_total{job="stopgate",project="p",action="allowed"}', values: 0+19x17 442+19x12}
      - {series: 'stopgate_stops_total{job="stopgate",project="p",action="blocked"}', values: 0+1x17 118+1x12}
      - {series: 'stopgate_cost_dollars_total{job="stopgate",project="p"}', values: 0x17 900x12}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="p",action="allowed"}', values: 0+19x30}
      - {series: 'stopgate_timely_stops_total{job="stopgate",project="p",action="blocked"}', values: 0+1x30}
      - {series: 'stopgate_http_batches_total{job="stopgate",outcome="stored"}', values: 0+5x30}
      - {series: 'stopgate_http_batches_total{job="stopgate",outcome="throttled"}', values: 0x17 20+20x12}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS[3h])', eval_time: 150m, exp_samples: []}
