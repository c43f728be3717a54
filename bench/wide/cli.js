import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { descendants, scratchFolder } from '../harness/processes.js';
import { storylineOf } from '../ours/graphs.js';
import { CLI } from '../ours/serve.js';

const flagsOf = (query = {}) => Object.entries(query).map(([name, value]) => `--${name.replace('_', '-')}=${value}`);

export async function runNode(...args) {
  return (await promisify(execFile)(process.execPath, args, { maxBuffer: Infinity })).stdout;
}

/** Every call is a new process on the data folder, so its time includes start-up. */
export function openCli({ folder, serverFlags }) {
  const file = join(scratchFolder(), 'input.json');
  const run = (...args) => runNode(...serverFlags, CLI, ...args);
  const onStore = (...args) => run(...args, '--data', folder);
  const json = async (...args) => JSON.parse(await onStore(...args, '--json'));
  function fileOf(content) {
    writeFileSync(file, content);
    return file;
  }
  return {
    validate: async ({ graph }) =>
      JSON.parse(await run('validate', fileOf(JSON.stringify(storylineOf('any', graph))), '--json')),
    publish: (storyline) => onStore('publish', fileOf(JSON.stringify(storyline))),
    getSession: (id) => json('sessions', id),
    listSessions: (query) => json('sessions', ...flagsOf(query)),
    replay: (id, moment) => json('replay', id, ...flagsOf(moment)),
    timeline: (id) => json('replay', id, '--timeline'),
    verify: (id) => json('verify', id),
    verifyBundle: (bundle) => run('verify', fileOf(bundle)),
    verifyAll: () => onStore('verify', '--all'),
    export: (id, query) => onStore('export', id, ...flagsOf(query)),
    erase: ({ session_id, subject }) => onStore('erase', session_id ?? `--subject=${subject}`, '--yes'),
    rebuild: async () => ({ events: Number(/(\d+) session events/.exec(await onStore('rebuild'))[1]) }),
    pids: descendants,
    close() {},
  };
}
