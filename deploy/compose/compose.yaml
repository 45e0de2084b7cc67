# The centre of a fleet, on one host. Run ./setup first; see docs/deploy.md.
# Each published port asks for a credential, and is on loopback by default.
# Compose gives every container Docker's proxy settings, which the health checks turn off.
name: skilltail

x-common: &common
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-skilltail: &skilltail
  <<: *common
  image: ${SKILLTAIL_IMAGE:-skilltail}
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  depends_on:
    migrate: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, busybox, wget, -Y, "off", -q, -O, /dev/null, "http://127.0.0.1:7480/readyz"]
    interval: 10s
    start_period: 1m

x-nats: &nats
  <<: *common
  image: nats:2.15-alpine
  command: [nats-server, --config, /etc/nats/nats.conf]
  read_only: true
  cap_drop: [ALL]
  stop_grace_period: 1m
  configs:
    - {source: nats.conf, target: /etc/nats/nats.conf}
  secrets:
    - {source: nats-auth.conf, target: /etc/nats/nats-auth.conf}
    - nats.crt
    - nats.key
    - ca.crt
  healthcheck:
    test: [CMD, wget, -Y, "off", -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
    interval: 10s
    start_period: 1m

x-nats-environment: &nats-environment
  NATS_LISTEN: 0.0.0.0:4222
  NATS_ROUTE_LISTEN: 0.0.0.0:6222
  NATS_ROUTES: '["tls://nats-1:6222","tls://nats-2:6222","tls://nats-3:6222"]'
  NATS_MONITOR: 127.0.0.1:8222
  NATS_STORE_DIR: /data/jetstream
  NATS_RESOLVER_DIR: /data/accounts
  NATS_TLS_CERT: /run/secrets/nats.crt
  NATS_TLS_KEY: /run/secrets/nats.key
  NATS_TLS_CA: /run/secrets/ca.crt

services:
  nats-1:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-1}
    ports: ["${NATS_BIND:-127.0.0.1}:4222:4222"]
    volumes: ["nats-1:/data"]
  nats-2:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-2}
    ports: ["${NATS_BIND:-127.0.0.1}:4223:4222"]
    volumes: ["nats-2:/data"]
  nats-3:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-3}
    ports: ["${NATS_BIND:-127.0.0.1}:4224:4222"]
    volumes: ["nats-3:/data"]

  clickhouse:
    <<: *common
    # A release with long-term support.
    image: clickhouse/clickhouse-server:26.8
    environment:
      # Naming a user removes "default", which has no password.
      CLICKHOUSE_USER: skilltail
      CLICKHOUSE_PASSWORD_FILE: /run/secrets/admin-password
      CLICKHOUSE_DEFAULT_ACCESS_MANAGEMENT: "1"
      CLICKHOUSE_DB: skilltail
    secrets: [admin-password]
    configs:
      - {source: clickhouse.xml, target: /etc/clickhouse-server/config.d/skilltail.xml}
    volumes: ["clickhouse:/var/lib/clickhouse"]
    ulimits: {nofile: 262144}
    stop_grace_period: 1m
    healthcheck:
      # Not loopback, where a temporary server answers during the first start.
      test: [CMD, wget, --no-proxy, -q, -O, /dev/null, "http://clickhouse:8123/ping"]
      interval: 5s
      start_period: 2m

  migrate:
    <<: *skilltail
    # The others wait for this service, so the image is built once.
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    command:
      - migrate
      - --clickhouse-file=/run/secrets/admin-dsn
      - --retention=${RETENTION:-}
      - --reader=skilltail_reader
      - --reader-password-file=/run/secrets/reader-password
    secrets: [admin-dsn, reader-password]
    restart: "no"
    healthcheck: {disable: true}
    depends_on:
      clickhouse: {condition: service_healthy}

  # The ingesters also answer laptops that join, or ask for their policy.
  ingest:
    <<: *skilltail
    deploy: {replicas: 2}
    command:
      - ingest
      - --nats=tls://nats-1:4222,tls://nats-2:4222,tls://nats-3:4222
      - --creds=/run/secrets/ingest.creds
      - --nats-ca=/run/secrets/ca.crt
      - --replicas=3
      # Three copies share one disk with ClickHouse, and must push back before it is full.
      - --stream-bytes=${STREAM_BYTES:-2GB}
      - --clickhouse-file=/run/secrets/admin-dsn
      - --listen=:7480
      - --token-file=/run/secrets/token
    secrets: [ingest.creds, ca.crt, admin-dsn, token]
    env_file: [{path: secrets/skilltail.env, required: false}]
    depends_on:
      migrate: {condition: service_completed_successfully}
      nats-1: {condition: service_healthy}
      nats-2: {condition: service_healthy}
      nats-3: {condition: service_healthy}

  serve:
    <<: *skilltail
    command:
      - serve
      - --clickhouse-file=/run/secrets/reader-dsn
      - --listen=:7480
      - --token-file=/run/secrets/token
      - --public-url=${PAGE_URL:-http://localhost:7480}
    secrets: [reader-dsn, token]
    env_file: [{path: secrets/skilltail.env, required: false}]
    ports: ["127.0.0.1:7480:7480"]
    volumes: ["serve:/var/lib/skilltail"]

  grafana:
    <<: *common
    image: grafana/grafana:13.2.2
    cap_drop: [ALL]
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
      GF_SERVER_ROOT_URL: ${GRAFANA_URL:-http://localhost:3000/}
      GF_PLUGINS_PREINSTALL_SYNC: grafana-clickhouse-datasource@4.20.0
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      # Its metrics route asks for no login.
      GF_METRICS_ENABLED: "false"
      SKILLTAIL_CLICKHOUSE_HOST: clickhouse
      SKILLTAIL_CLICKHOUSE_PORT: "9000"
      SKILLTAIL_CLICKHOUSE_USER: skilltail_reader
    env_file: [secrets/grafana.env]
    secrets: [grafana-password]
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - grafana:/var/lib/grafana
      - ../../dashboards/grafana/clickhouse/provisioning:/etc/grafana/provisioning:ro
      - ../../dashboards/grafana/clickhouse/dashboards:/var/lib/grafana/dashboards/skilltail:ro
    healthcheck:
      test: [CMD, wget, -Y, "off", -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 3m
    depends_on:
      migrate: {condition: service_completed_successfully}

configs:
  nats.conf: {file: ../nats/nats.conf}
  clickhouse.xml: {file: ../clickhouse/config.d/skilltail.xml}

secrets:
  admin-dsn: {file: secrets/admin-dsn}
  admin-password: {file: secrets/admin-password}
  ca.crt: {file: secrets/ca.crt}
  grafana-password: {file: secrets/grafana-password}
  ingest.creds: {file: secrets/ingest.creds}
  nats-auth.conf: {file: secrets/nats-auth.conf}
  nats.crt: {file: secrets/nats.crt}
  nats.key: {file: secrets/nats.key}
  reader-dsn: {file: secrets/reader-dsn}
  reader-password: {file: secrets/reader-password}
  token: {file: secrets/token}

volumes:
  clickhouse:
  grafana:
  nats-1:
  nats-2:
  nats-3:
  serve:
