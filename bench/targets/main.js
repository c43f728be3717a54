// `npm run bench`: Storylines beside its peers, against the project's targets.
import { median } from '../harness/numbers.js';
import { suiteCommand } from '../harness/options.js';
import { figure, finishReport, printComparisons, printProfiles, printTable } from '../harness/report.js';
import { noteFailure, runTrial } from '../harness/trial.js';
import { ensureStore } from '../ours/stores.js';
import { rowsAt } from './rows.js';
import { trialsAt } from './trials.js';

const COLUMNS = {
  perS: 'Commands/s',
  cpuUs: 'CPU µs a command',
  p50Ms: 'p50 ms',
  p99Ms: 'p99 ms',
  singleP50Ms: 'p50 ms, one session',
  peakMb: 'Peak MB',
  sessionKb: 'kB a session',
};

const groups = Object.keys(rowsAt(1));
const options = suiteCommand('bench', groups).option('--no-peers', 'measure only Storylines').parse().opts();
const { only = groups.filter((group) => group !== 'million'), scale } = options;
const rows = only.flatMap((group) => rowsAt(scale)[group]);
const trials = Object.entries(trialsAt(scale)).filter(
  ([name, { module }]) =>
    rows.some(({ ours, peer }) => name === ours || name === peer) && (options.peers || !module.startsWith('peers/')),
);

for (const [, { stored }] of trials) if (stored) await ensureStore(stored, options);

const results = Object.fromEntries(trials.map(([name]) => [name, []]));
for (let round = 1; round <= options.rounds; round++) {
  // Every other round runs backwards, so that a machine that drifts favours nobody.
  for (const [name, trial] of round % 2 ? trials : trials.toReversed()) {
    console.error(`Round ${round} of ${options.rounds}: ${name}`);
    await runTrial(trial, options).then((result) => results[name].push(result), noteFailure);
  }
}

const valuesOf = (name, key) => (results[name] ?? []).map((result) => result[key]);
const medianOf = (name, key) => median(valuesOf(name, key));

printComparisons(
  'Targets',
  rows.map(({ work, key, unit, ours, peer, bound }) => ({
    work,
    unit,
    ours: medianOf(ours, key),
    peer: peer && [peer, medianOf(peer, key)],
    ...bound,
  })),
);
printTable(
  'Trials',
  ['Trial', ...Object.values(COLUMNS), 'Commands/s in each round'],
  trials.map(([name]) => [
    name,
    ...Object.keys(COLUMNS).map((key) => figure(medianOf(name, key))),
    valuesOf(name, 'perS')
      .map((perS) => figure(perS))
      .join(' / '),
  ]),
);
for (const [name, rounds] of Object.entries(results)) printProfiles(name, rounds.at(-1)?.profiles);
finishReport('bench', options, results);
