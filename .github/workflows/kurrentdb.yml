name: KurrentDB

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  contract:
    name: The event store contract against a real server
    runs-on: ubuntu-latest
    timeout-minutes: 20
    services:
      kurrentdb:
        image: kurrentplatform/kurrentdb:26.0.3
        env:
          KURRENTDB_INSECURE: 'true'
        ports:
          - 127.0.0.1:2113:2113
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - name: Wait for KurrentDB
        run: curl --fail --silent --show-error --retry 60 --retry-delay 2 --retry-all-errors http://127.0.0.1:2113/health/live
      - run: npm run jest -- test/event-store/contract.test.ts -t 'the eventstoredb event store'
        env:
          EVENTSTORE_URL: esdb://127.0.0.1:2113?tls=false
          # These tests use neither Kafka nor PostgreSQL. Naming them keeps the set-up from starting them.
          TEST_KAFKA_BROKERS: unused
          TEST_DATABASE_URL: unused
