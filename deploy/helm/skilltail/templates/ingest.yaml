{{- $component := list . "ingest" }}
{{- $url := .Values.nats.url }}
{{- $caSecret := .Values.nats.caSecret }}
{{- if .Values.nats.server.enabled }}
{{- $url = $url | default (printf "tls://%s-nats:4222" (include "skilltail.name" .)) }}
{{- $caSecret = $caSecret | default .Values.nats.server.tlsSecret }}
{{- if lt (int .Values.nats.replicas) 3 }}
{{- fail "the chart's NATS cluster needs nats.replicas of 3 or more, to outlive a node" }}
{{- end }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skilltail.metadata" $component | nindent 2 }}
spec:
  replicas: {{ .Values.ingest.replicas }}
  selector:
    matchLabels:
      {{- include "skilltail.selector" $component | nindent 6 }}
  template:
    metadata:
      {{- include "skilltail.podMetadata" $component | nindent 6 }}
    spec:
      {{- include "skilltail.pod" . | nindent 6 }}
      {{- include "skilltail.spread" $component | nindent 6 }}
      containers:
        - name: ingest
          {{- include "skilltail.container" . | nindent 10 }}
          args:
            - ingest
            - {{ print "--nats=" (required "set nats.url to the NATS servers, such as tls://nats:4222, or set nats.server.enabled" $url) | quote }}
            - --creds=/run/skilltail/ingest.creds
            {{- if $caSecret }}
            - --nats-ca=/run/skilltail/ca.crt
            {{- end }}
            - --replicas={{ .Values.nats.replicas }}
            {{- with int64 .Values.nats.streamBytes }}
            - --stream-bytes={{ . }}
            {{- end }}
            - --clickhouse-file=/run/skilltail/ingest-dsn
            - --listen=:7480
            - --token-file=/run/skilltail/token
          env: {{ toJson .Values.ingest.env }}
          resources: {{ toJson .Values.ingest.resources }}
          {{- include "skilltail.probes" . | nindent 10 }}
          volumeMounts:
            - {name: secrets, mountPath: /run/skilltail, readOnly: true}
      volumes:
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              {{- include "skilltail.secret" (list .Values.nats.credsSecret "ingest.creds") | nindent 14 }}
              {{- include "skilltail.secret" (list .Values.clickhouse.secret "ingest-dsn") | nindent 14 }}
              {{- include "skilltail.secret" (list .Values.tokenSecret "token") | nindent 14 }}
              {{- with $caSecret }}
              {{- include "skilltail.secret" (list . "ca.crt") | nindent 14 }}
              {{- end }}
{{- if gt (int .Values.ingest.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "skilltail.metadata" $component | nindent 2 }}
spec:
  maxUnavailable: 1
  # While ClickHouse is down no ingester is ready, which must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "skilltail.selector" $component | nindent 6 }}
{{- end }}
