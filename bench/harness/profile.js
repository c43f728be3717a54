import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from './numbers.js';

const LISTED_FUNCTIONS = 30;

export const profileFlags = (folder) => ['--cpu-prof', `--cpu-prof-dir=${folder}`];

function nameOf({ functionName, url, lineNumber }) {
  const file = url.replace(/^.*\/node_modules\/|^.*?\/dist\/|^.*(?=bench\/)/, '');
  return `${functionName || '(anonymous)'}${file && ` ${file}:${lineNumber + 1}`}`;
}

function* samplesOf({ nodes, samples, timeDeltas, startTime }) {
  const names = new Map(nodes.map(({ id, callFrame }) => [id, nameOf(callFrame)]));
  let atUs = startTime;
  for (const [index, id] of samples.entries()) {
    atUs += timeDeltas[index];
    yield { name: names.get(id), atMs: atUs / 1000, us: timeDeltas[index] };
  }
}

/**
 * For each named window, the functions with the largest share of its samples. Set-up and checks lie outside it.
 * @param {Record<string, [fromMs: number, toMs: number]>} windows
 */
export function hottestFunctions(folder, windows) {
  const samples = readdirSync(folder).flatMap((file) => [...samplesOf(JSON.parse(readFileSync(join(folder, file))))]);
  const hottestIn = ([fromMs, toMs]) => {
    const selfUs = new Map();
    for (const { name, atMs, us } of samples) {
      if (atMs >= fromMs && atMs <= toMs) selfUs.set(name, (selfUs.get(name) ?? 0) + us);
    }
    const totalUs = sum([...selfUs.values()]);
    const hottest = [...selfUs].sort(([, a], [, b]) => b - a).slice(0, LISTED_FUNCTIONS);
    return hottest.map(([name, us]) => ({ name, percent: (100 * us) / totalUs }));
  };
  return Object.fromEntries(Object.entries(windows).map(([name, window]) => [name, hottestIn(window)]));
}
