apiVersion: v1
kind: Service
metadata:
  name: {{ include "stopgate.name" . }}
  {{- include "stopgate.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "stopgate.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 8420
      targetPort: http
