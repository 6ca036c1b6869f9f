image:
  # Required. No image is published: build deploy/Dockerfile and push it to a registry of yours.
  repository: ""
  tag: ""
  pullSecrets: []

# Required. Where people reach the server, such as https://stopgate.example.com.
publicURL: ""

database:
  # Required. A Secret in the release's namespace, whose key holds the Postgres URL.
  secret: ""
  key: url

replicas: 2

# More settings of the server, as a container's env and envFrom.
env: []
envFrom: []

ingress:
  # Routes the host of publicURL to the server.
  enabled: false
  className: ""
  # The Secret with the host's certificate. Without it, the controller serves its default one.
  tlsSecret: ""
  annotations: {}

monitoring:
  # A ServiceMonitor and a PrometheusRule are made where the cluster has the Prometheus operator.
  serviceMonitor: true
  # The rules cover every release that one Prometheus scrapes: leave them on in only one.
  rules: true
  # The labels by which your Prometheus selects both, such as release: kube-prometheus-stack.
  labels: {}
  # A Secret whose key "token" opens /metrics. Without it, one is generated at install and kept on upgrade.
  # Give one if you render with helm template, which would generate another each time.
  tokenSecret: ""

resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 512Mi

podAnnotations: {}
nodeSelector: {}
tolerations: []
