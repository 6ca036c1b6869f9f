apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "stopgate.name" . }}
  {{- include "stopgate.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "stopgate.selector" . | nindent 6 }}
