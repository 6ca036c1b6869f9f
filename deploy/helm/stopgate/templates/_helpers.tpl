{{- define "stopgate.name" -}}
{{- if contains "stopgate" .Release.Name }}{{ .Release.Name }}{{ else }}{{ printf "stopgate-%s" .Release.Name }}{{ end }}
{{- end }}

{{- define "stopgate.selector" -}}
app.kubernetes.io/name: stopgate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "stopgate.metadata" -}}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "stopgate.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "stopgate.tokenSecret" -}}
{{- .Values.monitoring.tokenSecret | default (printf "%s-metrics" (include "stopgate.name" .)) }}
{{- end }}
