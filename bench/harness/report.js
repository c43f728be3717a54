import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, release, totalmem } from 'node:os';
import { join } from 'node:path';

export const CACHE = join(import.meta.dirname, '../../.cache/bench');

const NUMBER = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const output = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', cwd: import.meta.dirname }).trim();
const startedAt = new Date();
const [loadAtStart] = loadavg();

export const figure = (value, unit) => (Number.isFinite(value) ? `${NUMBER.format(value)}${unit ?? ''}` : '');

export function printTable(title, header, rows) {
  if (rows.length === 0) return;
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`\n### ${title}\n\n${lines.join('\n')}`);
}

/**
 * @typedef {object} Comparison
 * @property {string} work
 * @property {string} unit
 * @property {number} [ours]
 * @property {[name: string, value?: number]} [peer] With a peer, the bound is on ours ÷ theirs; else on ours.
 * @property {number} [atLeast]
 * @property {number} [atMost]
 */

/** @param {Comparison} comparison */
function comparisonCells({ work, unit, ours, peer, atLeast, atMost }) {
  const [peerName, theirs] = peer ?? [];
  const judged = peer ? ours / theirs : ours;
  const bound = atLeast ?? atMost;
  const isMet = atLeast === undefined ? judged <= atMost : judged >= atLeast;
  const verdict = isMet ? 'met' : '**missed**';
  return [
    work,
    figure(ours, ` ${unit}`),
    Number.isFinite(theirs) ? `${figure(theirs, ` ${unit}`)} (${peerName})` : '',
    peer ? figure(judged, '×') : '',
    bound ? `${atLeast ? '≥' : '≤'} ${figure(bound, peer ? '×' : ` ${unit}`)}` : '',
    bound ? (Number.isFinite(judged) ? verdict : 'not measured') : '',
  ];
}

/** @param {Comparison[]} comparisons */
export function printComparisons(title, comparisons) {
  printTable(title, ['Work', 'Storylines', 'Against', 'Ratio', 'Target', 'Result'], comparisons.map(comparisonCells));
}

export function printProfiles(trial, profiles = {}) {
  for (const [name, functions] of Object.entries(profiles)) {
    const rows = functions.map(({ name, percent }) => [`${percent.toFixed(1)}%`, `\`${name}\``]);
    printTable(`Profile: ${trial}, ${name}`, ['Self time', 'Function'], rows);
  }
}

/** Prints what the figures were taken on, and saves them all. */
export function finishReport(suite, options, results) {
  const machine = [
    `${availableParallelism()} cores of ${cpus()[0].model}`,
    `${Math.round(totalmem() / 2 ** 30)} GiB`,
    `${output('findmnt', '-fno', 'FSTYPE', '-T', process.env.TMPDIR)} on Linux ${release()}`,
    `Node ${process.versions.node}`,
    `load average ${loadAtStart.toFixed(1)} at the start`,
  ].join(', ');
  const commit = output('git', 'describe', '--always', '--dirty');
  const command = [`npm run ${suite}`, ...(process.argv.length > 2 ? ['--', ...process.argv.slice(2)] : [])].join(' ');
  console.log(`\n\`${command}\` at commit ${commit}: medians of ${options.rounds}, on ${machine}.`);
  if (options.profile) console.log('The profiler slowed Storylines, and not its peers.');

  mkdirSync(CACHE, { recursive: true });
  const file = join(CACHE, `${suite}-${startedAt.toISOString()}.json`.replaceAll(':', '-'));
  writeFileSync(file, JSON.stringify({ command, commit, machine, options, results }, null, 2));
  console.error(`\nTook ${Math.round((Date.now() - startedAt) / 1000)} s. Every measurement is in ${file}`);
}
