// Lets `npm start` and `npm test` work on a fresh clone. It runs before anything is built, so it is plain JavaScript.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// npm writes this file last, so an install that was cut short is done again.
if (!existsSync('node_modules/.package-lock.json')) {
  const { status } = spawnSync('npm ci --include=dev --no-audit --no-fund --loglevel=error', {
    shell: true,
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
}
