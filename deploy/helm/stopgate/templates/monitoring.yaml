{{- if .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" }}
{{- if .Values.monitoring.serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "stopgate.name" . }}
  {{- include "stopgate.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "stopgate.selector" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: 30s
      authorization:
        credentials:
          name: {{ include "stopgate.tokenSecret" . | quote }}
          key: token
      relabelings:
        # The rules take the replicas of one job to share a database, and look for jobs that start with "stopgate".
        - action: replace
          targetLabel: job
          replacement: {{ printf "stopgate/%s/%s" .Release.Namespace .Release.Name | quote }}
{{- end }}
{{- if .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "stopgate.name" . }}
  {{- include "stopgate.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups:
    {{- range list "rules/recording.yml" "rules/alerts.yml" }}
    {{- $groups := ($.Files.Get . | fromYaml).groups }}
    {{- required (printf "%s must be a link to the file in deploy/prometheus, or a copy of it" .) $groups | toYaml | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
