# Kafka, Redis, two workers and the dashboard on one machine. See docs/deployment.md.
name: kugiri

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

x-kugiri: &kugiri
  <<: *service
  build: {context: ., dockerfile: deploy/Dockerfile}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 1g
  stop_grace_period: 30s # a worker flushes and exits within 20 s

x-settings: &settings
  KUGIRI_BROKER: kafka:19092
  KUGIRI_REDIS: redis://redis:6379/0
  KUGIRI_WEB_HOST: 0.0.0.0 # of the container; `ports` decides what the machine exposes

x-check: &check
  interval: 10s
  timeout: 10s
  retries: 3
  start_period: 60s

services:
  kafka:
    <<: *service
    image: apache/kafka:3.9.1
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      CLUSTER_ID: a3VnaXJpLWNvbXBvc2UtMQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      # Containers and programs on the machine each need a listener that advertises an address they can reach.
      KAFKA_LISTENERS: CONTAINERS://:19092,MACHINE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: CONTAINERS://kafka:19092,MACHINE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTAINERS:PLAINTEXT,MACHINE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # What kugiri asks for when it creates a topic, in case another client gets there first.
      KAFKA_NUM_PARTITIONS: 6
      KAFKA_MESSAGE_MAX_BYTES: 16777216
    stop_grace_period: 60s
    healthcheck:
      <<: *check
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      timeout: 30s # it starts a JVM

  redis:
    <<: *service
    image: redis:8.2.2-alpine
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *check
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]

  # It publishes no port, so it scales: docker compose up -d --scale worker=4
  worker:
    <<: *kugiri
    command: [run]
    environment: *settings
    deploy: {replicas: 2}
    depends_on:
      kafka: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:6066/healthz')"]

  # Makes the dashboard's token on the first start. To see it: docker compose exec dashboard cat token
  token:
    <<: *kugiri
    restart: "no"
    network_mode: none
    entrypoint: [sh, -c, "umask 077; test -s token || python -c 'import secrets; print(secrets.token_urlsafe())' >token"]
    volumes: ["token:/var/lib/kugiri"]

  dashboard:
    <<: *kugiri
    command: [dashboard]
    environment:
      <<: *settings
      KUGIRI_TOKEN_FILE: /var/lib/kugiri/token
      KUGIRI_HISTORY: /var/lib/kugiri-history/history.sqlite3
    ports: ["127.0.0.1:6067:6067"]
    volumes: ["token:/var/lib/kugiri:ro", "history:/var/lib/kugiri-history"]
    depends_on:
      token: {condition: service_completed_successfully}
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:6067/healthz')"]

  poller:
    <<: *kugiri
    profiles: [poller]
    command: [poll]
    environment:
      <<: *settings
      KUGIRI_WEB_PORT: "6068"
      KUGIRI_FEEDS: ${KUGIRI_FEEDS:-} # feed URLs, with spaces between
      KUGIRI_STATE: /var/lib/kugiri/poll.sqlite3
    volumes: ["poller:/var/lib/kugiri"]
    depends_on:
      kafka: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:6068/healthz')"]

  prometheus:
    <<: *service
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -qO-, "http://127.0.0.1:9090/-/healthy"]

  grafana:
    <<: *service
    profiles: [monitoring]
    image: grafana/grafana:12.2.0
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    environment:
      # For viewing only, so there is no account and no default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/kugiri.json
    depends_on: [prometheus]
    healthcheck:
      <<: *check
      test: [CMD, wget, -qO-, "http://127.0.0.1:3000/api/health"]

volumes:
  kafka:
  redis:
  token:
  history:
  poller:
  prometheus:
  grafana:
