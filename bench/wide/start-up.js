import { join } from 'node:path';
import { median } from '../harness/numbers.js';
import { CLI } from '../ours/serve.js';
import { runNode } from './cli.js';

const COMMANDS = {
  'node -e 0': ['-e', '0'],
  'storylines --help': [CLI, '--help'],
  'storylines validate examples/visa.yaml': [CLI, 'validate', join(import.meta.dirname, '../../examples/visa.yaml')],
};

export async function measure({ rounds }) {
  const medians = {};
  for (const [name, args] of Object.entries(COMMANDS)) {
    const durations = [];
    while (durations.length < rounds) {
      const startedAt = performance.now();
      await runNode(...args);
      durations.push(performance.now() - startedAt);
    }
    medians[name] = median(durations);
  }
  return medians;
}
