# Storylines scaled out, on one machine. See docs/deployment.md.
#   export STORYLINES_ADMIN_KEY=$(openssl rand -hex 32)
#   docker compose up --build --wait
name: storylines

x-service: &service
  build: .
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  stop_grace_period: 20s
  environment:
    STORYLINES_ADMIN_KEY: ${STORYLINES_ADMIN_KEY:?set it to a secret, such as the output of openssl rand -hex 32}
    KAFKA_BROKERS: kafka:19092
    EVENTSTORE_URL: esdb://kurrentdb:2113?tls=false
    DATABASE_URL: postgres://storylines:${POSTGRES_PASSWORD:-storylines}@postgres:5432/storylines
  depends_on:
    kafka: { condition: service_healthy }
    kurrentdb: { condition: service_healthy }
    postgres: { condition: service_healthy }

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 60s

services:
  proxy:
    image: caddy:2-alpine
    restart: unless-stopped
    ports: ['127.0.0.1:7700:7700']
    volumes: ['./deploy/Caddyfile:/etc/caddy/Caddyfile:ro']
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:7700/healthz']
    depends_on:
      command: { condition: service_healthy }
      projector: { condition: service_healthy }

  # Both take their health check, /readyz, from the image.
  command:
    <<: *service
    command: [node, dist/apps/command/src/main.js]
    deploy: { replicas: 2 }

  projector:
    <<: *service
    command: [node, dist/apps/projector/src/main.js]

  kafka:
    image: apache/kafka:4.1.2
    restart: unless-stopped
    # This listener has no authentication: any program on this machine can send commands and read events.
    ports: ['127.0.0.1:9092:9092']
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ['kafka:/var/lib/kafka/data']
    healthcheck:
      <<: *health
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, 'kafka:19092']

  # The two stores publish no port: only the services reach them.
  kurrentdb:
    image: kurrentplatform/kurrentdb:26.0.3
    restart: unless-stopped
    environment:
      KURRENTDB_INSECURE: 'true'
    volumes: ['kurrentdb:/var/lib/kurrentdb']
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, 'http://127.0.0.1:2113/health/live']

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: storylines
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-storylines}
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, storylines]

volumes:
  kafka:
  kurrentdb:
  postgres:
