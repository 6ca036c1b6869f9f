# Prometheus as docker-compose.yml runs it.
global:
  scrape_interval: 30s
  evaluation_interval: 1m

rule_files:
  - recording.yml
  - alerts.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager:9093]

scrape_configs:
  - job_name: stopgate
    authorization:
      credentials_file: /secrets/metrics/token
    static_configs:
      - targets: [server:8420]
