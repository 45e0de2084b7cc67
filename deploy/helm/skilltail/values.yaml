# The chart makes no Secret: it names ones that exist. See docs/deploy.md.
image:
  repository: skilltail
  # The chart's appVersion, if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

nats:
  # Required without server.enabled, such as tls://nats-0.nats:4222,tls://nats-1.nats:4222.
  url: ""
  # Its keys ingest.creds and (with server.enabled) nats-auth.conf come from `skilltail enroll --init`.
  credsSecret: skilltail-nats
  # Its key ca.crt signed the servers' certificates. Empty means server.tlsSecret
  # with server.enabled, else the system's roots.
  caSecret: ""
  # Copies of the stream, at most the number of NATS nodes.
  replicas: 3
  # The stream's size limit. 0 leaves it unchanged, at first all that NATS allows.
  streamBytes: 0
  # A NATS cluster of `replicas` nodes, in this release.
  server:
    enabled: false
    image: nats:2.15-alpine
    # Its keys: tls.crt, tls.key, ca.crt.
    tlsSecret: skilltail-nats-tls
    # Collectors outside the cluster need LoadBalancer or NodePort.
    serviceType: ClusterIP
    serviceAnnotations: {}
    storageClass: ""
    size: 50Gi
    resources:
      requests: {cpu: 500m, memory: 1Gi}

clickhouse:
  # Its keys: admin-dsn (migrate), ingest-dsn, reader-dsn (serve), reader-password.
  secret: skilltail-clickhouse

# Its key token guards the page and /metrics.
tokenSecret: skilltail-token

# A job that runs before each install and upgrade.
migrate:
  enabled: true
  # ClickHouse's name for the cluster, if there are shards. admin-dsn then has a line for each node.
  cluster: ""
  # Replicated tables. Untested.
  replicated: false
  # Such as 400d, or forever. Empty leaves it unchanged, at first forever.
  retention: ""
  # The read-only user to make. Empty makes none.
  reader: skilltail_reader
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 256Mi}

# The ingesters also answer laptops that join, or ask for their policy.
ingest:
  replicas: 2
  # More variables, such as the OTEL_ ones.
  env: []
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 1Gi}

# One replica, since each would send every alert.
serve:
  enabled: true
  # The page's address, for links in alerts.
  publicURL: ""
  # More variables, such as SKILLTAIL_ALERTMANAGER (every member, with commas) or SKILLTAIL_WEBHOOK.
  env: []
  # Records which alerts were sent. Without it, a new pod sends those that are firing again.
  persistence:
    enabled: true
    storageClass: ""
    size: 1Gi
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}

# For every pod.
podAnnotations: {}
nodeSelector: {}
tolerations: []
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
