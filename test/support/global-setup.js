// Starts the servers that TEST_KAFKA_BROKERS and TEST_DATABASE_URL do not name. Jest does not compile what this
// file imports, so it takes them from the build.
const tool = (name) =>
  import(`../../dist/tools/services/${name}.js`).catch((cause) => {
    throw new Error('The test servers are not built. Run: npm run build', { cause });
  });

async function kafka() {
  const server = await (await tool('kafka')).startKafka();
  process.env.TEST_KAFKA_BROKERS = server.brokers;
  return server;
}

async function postgres() {
  const server = await (await tool('postgres')).startPostgres();
  process.env.TEST_DATABASE_URL = server.url;
  return server;
}

export default async function startServers() {
  globalThis.testServers = await Promise.all([
    ...(process.env.TEST_KAFKA_BROKERS ? [] : [kafka()]),
    ...(process.env.TEST_DATABASE_URL ? [] : [postgres()]),
  ]);
}
