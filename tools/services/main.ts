// `npm run services`: a Kafka broker and a PostgreSQL server that last until this process ends.
import { startKafka } from './kafka.js';
import { startPostgres } from './postgres.js';
import { installPrograms } from './programs.js';

// Exiting, unlike dying of a signal, runs the servers' clean-up.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit());

installPrograms(['java', 'mvn', 'initdb']);
const [kafka, postgres] = await Promise.all([startKafka(), startPostgres()]);

console.log(`# For the services:
export KAFKA_BROKERS=${kafka.brokers}
export DATABASE_URL=${postgres.url}
# For the tests:
export TEST_KAFKA_BROKERS=${kafka.brokers}
export TEST_DATABASE_URL=${postgres.url}
# Ctrl-C stops both servers and deletes their data.`);
