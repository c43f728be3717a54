export default async function removeServers() {
  await Promise.all(globalThis.testServers.map((server) => server.remove()));
}
