{{- if .Values.serve.enabled }}
{{- $component := list . "serve" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skilltail.metadata" $component | nindent 2 }}
spec:
  replicas: 1
  # The data folder takes one process at a time.
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "skilltail.selector" $component | nindent 6 }}
  template:
    metadata:
      {{- include "skilltail.podMetadata" $component | nindent 6 }}
    spec:
      {{- include "skilltail.pod" . | nindent 6 }}
      containers:
        - name: serve
          {{- include "skilltail.container" . | nindent 10 }}
          args:
            - serve
            - --clickhouse-file=/run/skilltail/reader-dsn
            - --data=/var/lib/skilltail
            - --listen=:7480
            - --token-file=/run/skilltail/token
            {{- with .Values.serve.publicURL }}
            - {{ print "--public-url=" . | quote }}
            {{- end }}
          env: {{ toJson .Values.serve.env }}
          resources: {{ toJson .Values.serve.resources }}
          {{- include "skilltail.probes" . | nindent 10 }}
          volumeMounts:
            - {name: secrets, mountPath: /run/skilltail, readOnly: true}
            - {name: data, mountPath: /var/lib/skilltail}
      volumes:
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              {{- include "skilltail.secret" (list .Values.clickhouse.secret "reader-dsn") | nindent 14 }}
              {{- include "skilltail.secret" (list .Values.tokenSecret "token") | nindent 14 }}
        - name: data
          {{- if .Values.serve.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ include "skilltail.name" . }}-serve
          {{- else }}
          emptyDir: {}
          {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "skilltail.metadata" $component | nindent 2 }}
spec:
  selector:
    {{- include "skilltail.selector" $component | nindent 4 }}
  ports:
    - {name: http, port: 7480, targetPort: http}
{{- if .Values.serve.persistence.enabled }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "skilltail.metadata" $component | nindent 2 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.serve.persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.serve.persistence.size }}
{{- end }}
{{- end }}
