# The server with Postgres, Prometheus and Alertmanager, on this machine's loopback.
# docs/deployment.md says how to sign in, and how to let teammates reach it.
name: stopgate

services:
  # Makes the passwords at the first start, and then exits. It borrows the shell of an image that is needed anyway.
  secrets:
    image: &postgres-image postgres:17-alpine
    entrypoint: [sh, /secrets.sh, /secrets]
    network_mode: none
    volumes:
      - ./deploy/compose/secrets.sh:/secrets.sh:ro
      - database-secret:/secrets/database
      - metrics-secret:/secrets/metrics

  postgres:
    image: *postgres-image
    restart: unless-stopped
    depends_on:
      secrets: {condition: service_completed_successfully}
    environment:
      POSTGRES_USER: stopgate
      POSTGRES_PASSWORD_FILE: /secrets/database/password
    shm_size: 256mb
    networks: [database]
    volumes:
      - database-secret:/secrets/database:ro
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that initializes the data listens on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=stopgate]
      interval: 5s
      start_period: 1m

  server:
    build:
      context: .
      dockerfile: deploy/Dockerfile
    command: [serve]
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}
    env_file:
      - {path: .env, required: false}
    environment:
      STOPGATE_DATABASE_URL_FILE: /secrets/database/url
      STOPGATE_METRICS_TOKEN_FILE: /secrets/metrics/token
      STOPGATE_PUBLIC_URL: ${STOPGATE_PUBLIC_URL:-http://127.0.0.1:8420}
    ports: ["127.0.0.1:8420:8420"]
    networks: [default, database]
    volumes:
      - database-secret:/secrets/database:ro
      - metrics-secret:/secrets/metrics:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, stopgate-server, health]
      interval: 10s
      timeout: 5s
      start_period: 1m

  prometheus:
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
      - --web.listen-address=:9090
      - --web.external-url=http://127.0.0.1:9090
    restart: unless-stopped
    # Not on the server: Prometheus must be there to say that it is down.
    depends_on:
      secrets: {condition: service_completed_successfully}
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - metrics-secret:/secrets/metrics:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s
      start_period: 1m

  alertmanager:
    image: prom/alertmanager:v0.28.1
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --web.listen-address=:9093
      - --web.external-url=http://127.0.0.1:9093
      - --cluster.listen-address=
    restart: unless-stopped
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./deploy/alertmanager:/etc/alertmanager:ro
      - alertmanager:/alertmanager
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9093/-/ready"]
      interval: 10s
      start_period: 1m

networks:
  database:
    internal: true

volumes:
  database-secret:
  metrics-secret:
  postgres:
  prometheus:
  alertmanager:
