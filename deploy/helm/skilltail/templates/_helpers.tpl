{{/* Short enough for a component's suffix, and the hash that a StatefulSet adds. */}}
{{- define "skilltail.name" -}}
{{- ternary .Release.Name (printf "%s-skilltail" .Release.Name) (contains "skilltail" .Release.Name) | trunc 45 | trimSuffix "-" -}}
{{- end }}

{{/* These take a list: the root context, then the component. */}}
{{- define "skilltail.selector" -}}
app.kubernetes.io/name: skilltail
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "skilltail.metadata" -}}
name: {{ include "skilltail.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "skilltail.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
  app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
{{- end }}

{{- define "skilltail.podMetadata" -}}
labels:
  {{- include "skilltail.selector" . | nindent 2 }}
annotations: {{ toJson (first .).Values.podAnnotations }}
{{- end }}

{{- define "skilltail.spread" -}}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "skilltail.selector" . | nindent 8 }}
{{- end }}

{{- define "skilltail.pod" -}}
automountServiceAccountToken: false
# Service links would set SKILLTAIL_ variables, which skilltail reads as flags.
enableServiceLinks: false
securityContext: {{ toJson .Values.podSecurityContext }}
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
{{- end }}

{{- define "skilltail.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext: {{ toJson .Values.securityContext }}
{{- end }}

{{/* Only readiness depends on NATS and ClickHouse, so their outage restarts nothing. */}}
{{- define "skilltail.probes" -}}
ports:
  - {name: http, containerPort: 7480}
startupProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 2
  failureThreshold: 60
livenessProbe:
  httpGet: {path: /healthz, port: http}
  timeoutSeconds: 5
readinessProbe:
  httpGet: {path: /readyz, port: http}
  timeoutSeconds: 5
{{- end }}

{{/* Takes a list: a Secret's name, then its keys. Gives a source of a projected volume. */}}
{{- define "skilltail.secret" -}}
- secret:
    name: {{ first . | quote }}
    items:
      {{- range rest . }}
      - {key: {{ quote . }}, path: {{ quote . }}}
      {{- end }}
{{- end }}
