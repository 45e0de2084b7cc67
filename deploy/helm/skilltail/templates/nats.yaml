{{- if .Values.nats.server.enabled }}
{{- $component := list . "nats" }}
{{- $server := .Values.nats.server }}
{{- $name := printf "%s-nats" (include "skilltail.name" .) }}
{{- $routes := list }}
{{- range until (int .Values.nats.replicas) }}
{{- $routes = append $routes (printf "tls://%s-%d.%s-peers:6222" $name . $name) }}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "skilltail.metadata" $component | nindent 2 }}
data:
  nats.conf: |
    {{- .Files.Get "files/nats.conf" | nindent 4 }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "skilltail.metadata" $component | nindent 2 }}
spec:
  replicas: {{ .Values.nats.replicas }}
  serviceName: {{ $name }}-peers
  # No node is ready before a majority runs.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "skilltail.selector" $component | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "skilltail.selector" $component | nindent 8 }}
      annotations: {{ merge (dict "checksum/config" (.Files.Get "files/nats.conf" | sha256sum)) .Values.podAnnotations | toJson }}
    spec:
      {{- include "skilltail.pod" . | nindent 6 }}
      {{- include "skilltail.spread" $component | nindent 6 }}
      terminationGracePeriodSeconds: 60
      containers:
        - name: nats
          image: {{ quote $server.image }}
          securityContext: {{ toJson .Values.securityContext }}
          command: [nats-server, --config, /etc/nats/nats.conf]
          env:
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NATS_NAME, value: '"$(POD)"'}
            - {name: NATS_LISTEN, value: "0.0.0.0:4222"}
            - {name: NATS_ROUTE_LISTEN, value: "0.0.0.0:6222"}
            - {name: NATS_ROUTES, value: {{ toJson $routes | quote }}}
            - {name: NATS_MONITOR, value: "127.0.0.1:8222"}
            - {name: NATS_STORE_DIR, value: /data/jetstream}
            - {name: NATS_RESOLVER_DIR, value: /data/accounts}
            - {name: NATS_TLS_CERT, value: /etc/nats/tls.crt}
            - {name: NATS_TLS_KEY, value: /etc/nats/tls.key}
            - {name: NATS_TLS_CA, value: /etc/nats/ca.crt}
          ports:
            - {name: client, containerPort: 4222}
            - {name: route, containerPort: 6222}
          # The monitor is on loopback, out of the kubelet's reach.
          startupProbe:
            exec: {command: [wget, -Y, "off", -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]}
            timeoutSeconds: 5
            failureThreshold: 180
          livenessProbe:
            exec: {command: [wget, -Y, "off", -q, -O, /dev/null, "http://127.0.0.1:8222/healthz?js-enabled-only=true"]}
            timeoutSeconds: 5
          readinessProbe:
            exec: {command: [wget, -Y, "off", -q, -O, /dev/null, "http://127.0.0.1:8222/healthz?js-server-only=true"]}
            timeoutSeconds: 5
          resources: {{ toJson $server.resources }}
          volumeMounts:
            - {name: config, mountPath: /etc/nats, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: config
          projected:
            defaultMode: 288 # 0440
            sources:
              - configMap: {name: {{ $name }}}
              {{- include "skilltail.secret" (list .Values.nats.credsSecret "nats-auth.conf") | nindent 14 }}
              {{- include "skilltail.secret" (list $server.tlsSecret "tls.crt" "tls.key" "ca.crt") | nindent 14 }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $server.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ $server.size }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "skilltail.metadata" $component | nindent 2 }}
  annotations: {{ toJson $server.serviceAnnotations }}
spec:
  type: {{ $server.serviceType }}
  selector:
    {{- include "skilltail.selector" $component | nindent 4 }}
  ports:
    - {name: client, port: 4222, targetPort: client}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "skilltail.metadata" (list . "nats-peers") | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "skilltail.selector" $component | nindent 4 }}
  ports:
    - {name: route, port: 6222, targetPort: route}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "skilltail.metadata" $component | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "skilltail.selector" $component | nindent 6 }}
{{- end }}
