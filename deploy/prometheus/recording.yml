# Recording rules for stopgate. alerts.yml and the Grafana dashboard read them.
groups:
  - name: stopgate-recording
    rules:
      # Whether the team's totals were readable. It comes first, so that it is
      # never recorded as 1 from a scrape that the rules below did not see.
      - record: job:stopgate_database_up:max
        expr: max by (job) (stopgate_database_up)

      # Every replica reports the same totals, so they are combined with max: a sum would count each event once a replica.
      - record: project_action:stopgate_timely_stops:max
        expr: max by (job, project, action) (stopgate_timely_stops_total)
      - record: project_verdict:stopgate_timely_verdicts:max
        expr: max by (job, project, verdict) (stopgate_timely_verdicts_total)
      - record: project_cause:stopgate_timely_unchecked:max
        expr: max by (job, project, cause) (stopgate_timely_unchecked_total)
      - record: project_rule:stopgate_timely_rule_blocks:max
        expr: max by (job, project, rule) (stopgate_timely_rule_blocks_total)
      - record: project:stopgate_timely_cost_dollars:max
        expr: max by (job, project) (stopgate_timely_cost_dollars_total)
      - record: project:stopgate_timely_unpriced_tokens:max
        expr: max by (job, project) (stopgate_timely_unpriced_tokens_total)
      - record: project_result:stopgate_block_results:max
        expr: max by (job, project, result) (stopgate_block_results_total)
      - record: project_class:stopgate_tokens:max
        expr: max by (job, project, class) (stopgate_tokens_total)
      - record: model_class:stopgate_model_tokens:max
        expr: max by (job, model, class) (stopgate_model_tokens_total)
      - record: model:stopgate_model_cost_dollars:max
        expr: max by (job, model) (stopgate_model_cost_dollars_total)
      - record: job:stopgate_ingest_refused_events:max
        expr: sum by (job) (max by (job, reason) (stopgate_ingest_refused_events_total))
      - record: job:stopgate_machines_dropped_events:max
        expr: max by (job) (stopgate_machines_dropped_events)
      - record: within:stopgate_regular_machines:max
        expr: max by (job, within) (stopgate_machines_reporting{kind="regular"})

      # The last hour's growth. increase() would get two cases wrong:
      #   - A project or a model whose first batch holds counts appears above zero. If the totals were
      #     readable an hour ago and it was not among them, all of its total is new.
      #   - Restoring a backup lowers a total. That is no reset to zero, so growth counts from the lowest value.
      - record: project_action:stopgate_timely_stops:increase1h
        expr: |
          (project_action:stopgate_timely_stops:max
            unless present_over_time(project_action:stopgate_timely_stops:max[5m] offset 1h)
            and on (job) job:stopgate_database_up:max offset 1h == 1)
          or project_action:stopgate_timely_stops:max - min_over_time(project_action:stopgate_timely_stops:max[1h])
      - record: project_verdict:stopgate_timely_verdicts:increase1h
        expr: |
          (project_verdict:stopgate_timely_verdicts:max
            unless present_over_time(project_verdict:stopgate_timely_verdicts:max[5m] offset 1h)
            and on (job) job:stopgate_database_up:max offset 1h == 1)
          or project_verdict:stopgate_timely_verdicts:max - min_over_time(project_verdict:stopgate_timely_verdicts:max[1h])
      - record: project_cause:stopgate_timely_unchecked:increase1h
        expr: |
          (project_cause:stopgate_timely_unchecked:max
            unless present_over_time(project_cause:stopgate_timely_unchecked:max[5m] offset 1h)
            and on (job) job:stopgate_database_up:max offset 1h == 1)
          or project_cause:stopgate_timely_unchecked:max - min_over_time(project_cause:stopgate_timely_unchecked:max[1h])
      - record: project_rule:stopgate_timely_rule_blocks:increase1h
        expr: |
          (project_rule:stopgate_timely_rule_blocks:max
            unless present_over_time(project_rule:stopgate_timely_rule_blocks:max[5m] offset 1h)
            and on (job) job:stopgate_database_up:max offset 1h == 1)
          or project_rule:stopgate_timely_rule_blocks:max - min_over_time(project_rule:stopgate_timely_rule_blocks:max[1h])
      - record: project:stopgate_timely_cost_dollars:increase1h
        expr: |
          (project:stopgate_timely_cost_dollars:max
            unless present_over_time(project:stopgate_timely_cost_dollars:max[5m] offset 1h)
            and on (job) job:stopgate_database_up:max offset 1h == 1)
          or project:stopgate_timely_cost_dollars:max - min_over_time(project:stopgate_timely_cost_dollars:max[1h])
      - record: project:stopgate_timely_unpriced_tokens:increase1h
        expr: |
          (project:stopgate_timely_unpriced_tokens:max
            unless present_over_time(project:stopgate_timely_unpriced_tokens:max[5m] offset 1h)
            and on (job) job:stopgate_database_up:max offset 1h == 1)
          or project:stopgate_timely_unpriced_tokens:max - min_over_time(project:stopgate_timely_unpriced_tokens:max[1h])
      - record: project_result:stopgate_block_results:increase1h
        expr: |
          (project_result:stopgate_block_results:max
            unless present_over_time(project_result:stopgate_block_results:max[5m] offset 1h)
            and on (job) job:stopgate_database_up:max offset 1h == 1)
          or project_result:stopgate_block_results:max - min_over_time(project_result:stopgate_block_results:max[1h])
      - record: project_class:stopgate_tokens:increase1h
        expr: |
          (project_class:stopgate_tokens:max
            unless present_over_time(project_class:stopgate_tokens:max[5m] offset 1h)
            and on (job) job:stopgate_database_up:max offset 1h == 1)
          or project_class:stopgate_tokens:max - min_over_time(project_class:stopgate_tokens:max[1h])
      - record: model_class:stopgate_model_tokens:increase1h
        expr: |
          (model_class:stopgate_model_tokens:max
            unless present_over_time(model_class:stopgate_model_tokens:max[5m] offset 1h)
            and on (job) job:stopgate_database_up:max offset 1h == 1)
          or model_class:stopgate_model_tokens:max - min_over_time(model_class:stopgate_model_tokens:max[1h])
      - record: model:stopgate_model_cost_dollars:increase1h
        expr: |
          (model:stopgate_model_cost_dollars:max
            unless present_over_time(model:stopgate_model_cost_dollars:max[5m] offset 1h)
            and on (job) job:stopgate_database_up:max offset 1h == 1)
          or model:stopgate_model_cost_dollars:max - min_over_time(model:stopgate_model_cost_dollars:max[1h])

      - record: project:stopgate_timely_stops:increase1h
        expr: sum by (job, project) (project_action:stopgate_timely_stops:increase1h)
      - record: project:stopgate_timely_claims:increase1h
        expr: sum by (job, project) (project_verdict:stopgate_timely_verdicts:increase1h{verdict=~"proven|disclosed|pending|unproven|contradicted"})
      - record: project:stopgate_timely_contradicted:increase1h
        expr: sum by (job, project) (project_verdict:stopgate_timely_verdicts:increase1h{verdict="contradicted"})

      # Present while no machine reports, at a time of the week when some did. Its value is how many.
      - record: within:stopgate_regular_machines:missed
        expr: |
          within:stopgate_regular_machines:max{within="1h"} offset 1w > 0
          and within:stopgate_regular_machines:max{within="1h"} == 0

      # Baselines cover the week that ended a day ago, so that an incident is not its own baseline.
      - record: project:stopgate_timely_stops:baseline7d
        expr: sum_over_time(project:stopgate_timely_stops:increase1h[7d:1h] offset 1d)
      - record: project_rule:stopgate_timely_rule_blocks:baseline7d
        expr: sum_over_time(project_rule:stopgate_timely_rule_blocks:increase1h[7d:1h] offset 1d)
      - record: project:stopgate_timely_claims:baseline7d
        expr: sum_over_time(project:stopgate_timely_claims:increase1h[7d:1h] offset 1d)
      - record: project:stopgate_timely_contradicted:baseline7d
        expr: sum_over_time(project:stopgate_timely_contradicted:increase1h[7d:1h] offset 1d)
      # Spending is compared with the week's busiest hour. Its average would hold nights and weekends, and make each morning a spike.
      - record: project:stopgate_timely_cost_dollars:peak7d
        expr: max_over_time(project:stopgate_timely_cost_dollars:increase1h[7d:10m] offset 1d)
      - record: project:stopgate_timely_unpriced_tokens:peak7d
        expr: max_over_time(project:stopgate_timely_unpriced_tokens:increase1h[7d:10m] offset 1d)
