{{- $repository := required "set image.repository to your build of deploy/Dockerfile" .Values.image.repository }}
{{- $tag := required "set image.tag to the tag of your build" .Values.image.tag }}
{{- if not (kindIs "string" $tag) }}{{ fail "quote image.tag, or give it with --set-string: as a number it may lose digits" }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "stopgate.name" . }}
  {{- include "stopgate.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "stopgate.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "stopgate.selector" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      automountServiceAccountToken: false
      # A Service called stopgate would otherwise set STOPGATE_... variables, which are the server's settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "stopgate.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: server
          image: {{ printf "%s:%s" $repository $tag | quote }}
          args: [serve]
          env:
            - name: STOPGATE_LISTEN
              value: ":8420"
            - name: STOPGATE_LOG_FORMAT
              value: json
            - name: STOPGATE_PUBLIC_URL
              value: {{ required "set publicURL to where people reach the server, such as https://stopgate.example.com" .Values.publicURL | quote }}
            - name: STOPGATE_DATABASE_URL_FILE
              value: /secrets/database/url
            - name: STOPGATE_METRICS_TOKEN_FILE
              value: /secrets/metrics/token
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          envFrom: {{ toJson .Values.envFrom }}
          ports:
            - name: http
              containerPort: 8420
          # A server answers once its migrations are done, for which this allows 10 minutes.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          # Not /readyz: a restart would not bring the database back.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 3
          lifecycle:
            # Keeps serving until the Service has stopped sending requests here.
            preStop:
              sleep: {seconds: 5}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: database, mountPath: /secrets/database, readOnly: true}
            - {name: metrics, mountPath: /secrets/metrics, readOnly: true}
      volumes:
        - name: database
          secret:
            secretName: {{ required "set database.secret to a Secret that holds the Postgres URL" .Values.database.secret | quote }}
            items:
              - {key: {{ .Values.database.key | quote }}, path: url}
        - name: metrics
          secret:
            secretName: {{ include "stopgate.tokenSecret" . | quote }}
            items:
              - {key: token, path: token}
