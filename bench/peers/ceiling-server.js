// No rules, hashes, index or read model: each request is two rows, and each turn of the event loop is one commit.
import Database from 'better-sqlite3';
import Fastify from 'fastify';

const [port, file] = process.argv.slice(2);
const database = new Database(file);
database.exec(`
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  CREATE TABLE events (session TEXT NOT NULL, body TEXT NOT NULL)`);
const insert = database.prepare('INSERT INTO events VALUES (?, ?), (?, ?)');
const insertAll = database.transaction((requests) => {
  for (const { params, body } of requests) {
    const event = (type) => JSON.stringify({ type, at: Date.now(), data: body });
    insert.run(params.id, event('Accepted'), params.id, event('Moved'));
  }
});

const waiting = [];
function commit() {
  const replies = waiting.splice(0);
  insertAll(replies.map(({ request }) => request));
  for (const reply of replies) reply.send(reply.request.body);
}

const commandCounts = database.prepare('SELECT session, count(*) / 2 FROM events GROUP BY session').raw();

await Fastify()
  .get('/command-counts', async () => commandCounts.all())
  .post('/sessions/:id', (_, reply) => {
    waiting.push(reply);
    if (waiting.length === 1) setImmediate(commit);
  })
  .listen({ host: '127.0.0.1', port: Number(port) });
