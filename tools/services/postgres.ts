import { execFile, execFileSync } from 'node:child_process';
import { chownSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { isRoot, programPath } from './programs.js';
import { freePort, Server } from './server.js';

type PostgresServer = Server & { url: string };

/** Starts a new, empty PostgreSQL on a free loopback port. */
export async function startPostgres(): Promise<PostgresServer> {
  const initdb = realpathSync(programPath('initdb'));
  const folder = mkdtempSync(join(tmpdir(), 'storylines-postgres-'));
  const options = { cwd: folder, ...ownFolder(folder) };
  const setUp = ['--username=storylines', '--auth=trust', '--encoding=UTF8', '--no-locale', '--no-sync'];
  await promisify(execFile)(initdb, ['-D', folder, ...setUp], options);

  const port = await freePort();
  const server = new Server({
    name: 'PostgreSQL',
    program: join(dirname(initdb), 'postgres'),
    args: ['-D', folder, '-h', '127.0.0.1', '-p', String(port), '-k', '', '-N', '300'],
    options,
    folder,
    ready: /ready to accept connections/,
    stopSignal: 'SIGQUIT',
  });
  await server.start();
  return Object.assign(server, { url: `postgres://storylines@127.0.0.1:${port}/postgres` });
}

/** PostgreSQL refuses to run as root, so root hands the folder to `nobody` and runs it as that user. */
function ownFolder(folder: string): { uid?: number; gid?: number } {
  if (!isRoot) return {};
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  const user = { uid: id('-u'), gid: id('-g') };
  chownSync(folder, user.uid, user.gid);
  return user;
}
