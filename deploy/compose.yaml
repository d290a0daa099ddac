# The whole mesh on one machine. In this folder:
#   ./make-secrets secrets && docker compose up --build
name: vitrine

x-role: &role
  image: vitrine
  # It is built here, and never fetched from a registry by that name.
  pull_policy: never
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  environment:
    VITRINE_CONFIG: /etc/vitrine/vitrine.toml
    # Segments and feeds' files lie on disk, not in the memory behind /tmp.
    TMPDIR: /var/lib/vitrine
  volumes:
    - ./vitrine.toml:/etc/vitrine/vitrine.toml:ro
    - snapshots:/var/lib/vitrine
  secrets: [admin-key, ca.crt, tls.crt, tls.key]
  networks: [default, backends]
  deploy: {replicas: 2}

services:
  composer:
    <<: *role
    build: {context: .., dockerfile: deploy/Dockerfile}
    pull_policy: build
    command: [serve, --role, composer]
    # A published port leads to one container.
    deploy: {replicas: 1}
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
  profile: {<<: *role, command: [serve, --role, profile]}
  cards: {<<: *role, command: [serve, --role, cards]}
  ranking: {<<: *role, command: [serve, --role, ranking]}
  ingest: {<<: *role, command: [serve, --role, ingest]}
  harvester:
    <<: *role
    command: [serve, --role, harvester]
    # A second one would fetch everything again.
    deploy: {replicas: 1}

  aerospike:
    image: aerospike/aerospike-server:8.1
    restart: unless-stopped
    command: [--config-file, /opt/aerospike/etc/aerospike.conf]
    environment:
      AEROSPIKE_TELEMETRY: "FALSE"
    ulimits: {nofile: 15000}
    volumes:
      - ./aerospike.conf:/opt/aerospike/etc/aerospike.conf:ro
      - aerospike:/opt/aerospike/data
    networks: [backends]

  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    networks: [backends]

  collector:
    image: otel/opentelemetry-collector:0.135.0
    restart: unless-stopped
    volumes: ["./collector.yaml:/etc/otelcol/config.yaml:ro"]
    networks: [backends]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    command: [--config.file=/etc/prometheus/prometheus.yaml, --storage.tsdb.path=/prometheus]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.2.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
    secrets: [grafana-password]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]

networks:
  # These servers ask for no login, so they have no way in or out.
  backends: {internal: true}

volumes: {snapshots: {}, aerospike: {}, kafka: {}, prometheus: {}}

secrets:
  admin-key: {file: secrets/admin-key}
  grafana-password: {file: secrets/grafana-password}
  ca.crt: {file: secrets/ca.crt}
  tls.crt: {file: secrets/tls.crt}
  tls.key: {file: secrets/tls.key}
