{{- if not .Values.monitoring.tokenSecret }}
{{- $name := include "stopgate.tokenSecret" . }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  {{- include "stopgate.metadata" . | nindent 2 }}
data:
  token: {{ lookup "v1" "Secret" .Release.Namespace $name | dig "data" "token" (randAlphaNum 43 | b64enc) | quote }}
{{- end }}
