{{- if .Values.migrate.enabled }}
{{- $component := list . "migrate" }}
{{- $keys := list "admin-dsn" -}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "skilltail.metadata" $component | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    # A job that failed stays, for its log.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      {{- include "skilltail.podMetadata" $component | nindent 6 }}
    spec:
      {{- include "skilltail.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: migrate
          {{- include "skilltail.container" . | nindent 10 }}
          args:
            - migrate
            - --clickhouse-file=/run/skilltail/admin-dsn
            {{- with .Values.migrate.cluster }}
            - {{ print "--cluster=" . | quote }}
            {{- end }}
            {{- if .Values.migrate.replicated }}
            - --replicated
            {{- end }}
            {{- with .Values.migrate.retention }}
            - --retention={{ . }}
            {{- end }}
            {{- with .Values.migrate.reader }}
            {{- $keys = append $keys "reader-password" }}
            - {{ print "--reader=" . | quote }}
            - --reader-password-file=/run/skilltail/reader-password
            {{- end }}
          resources: {{ toJson .Values.migrate.resources }}
          volumeMounts:
            - {name: secrets, mountPath: /run/skilltail, readOnly: true}
      volumes:
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              {{- include "skilltail.secret" (prepend $keys .Values.clickhouse.secret) | nindent 14 }}
{{- end }}
