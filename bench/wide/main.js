// `npm run bench:wide`: every feature through every interface that has it, at a size and at ten times that size.
import { rmSync } from 'node:fs';
import { scaled, someOf, suiteCommand } from '../harness/options.js';
import { scratchFolder } from '../harness/processes.js';
import { figure, finishReport, printComparisons, printProfiles, printTable } from '../harness/report.js';
import { noteFailure, runTrial } from '../harness/trial.js';
import { VISA_COMMANDS, VISA_EVENTS } from '../harness/workload.js';
import { copyOfStore, ensureStore } from '../ours/stores.js';
import { FEATURES } from './features.js';
import { INTERFACES } from './interfaces.js';
import { REBUILD, STORED } from './stored.js';

/** "About ten times", with room for noise. */
const MOST_GROWTH = 12;
const OPENING = { group: 'start-up', work: 'Start, until ready', size: 100_000, of: 'stored sessions' };
const SCENARIOS = [...FEATURES, ...STORED, OPENING];

const groups = [...new Set(SCENARIOS.map(({ group }) => group))];
const names = Object.keys(INTERFACES);
const options = suiteCommand('bench:wide', groups)
  .option('--through <interfaces>', `some of ${names.join(',')}`, someOf(names))
  .parse()
  .opts();
const { only = groups, rounds, scale } = options;
const interfaces = names.filter((name) => options.through?.includes(name) ?? true);

const chosen = (scenarios) => scenarios.filter(({ group }) => only.includes(group));
const sizesOf = ({ size }) => [1, 10].map((factor) => factor * scaled(size, scale));
const jobsOf = (scenarios) => chosen(scenarios).flatMap((it) => sizesOf(it).map((size) => ({ work: it.work, size })));
const figures = [];

async function measure(through, folder, jobs, stored) {
  const title = `${INTERFACES[through].title}${stored ? `, ${stored} stored sessions` : ''}`;
  console.error(title);
  const profiled = through === 'in-process' ? 'self' : 'server';
  const trial = { module: 'wide/through-interface.js', profiled, through, folder, jobs, rounds };
  const result = await runTrial(trial, options).catch(noteFailure);
  figures.push(...(result?.figures ?? jobs.map((job) => ({ ...job, through, failed: true }))));
  if (stored && result?.openMs) figures.push({ through, work: OPENING.work, size: stored, ms: result.openMs });
  printProfiles(title, result?.profiles);
}

const storeSizes = new Set(chosen([...STORED, OPENING]).flatMap(sizesOf));
for (const sessions of storeSizes) await ensureStore(sessions, options);

if (chosen(FEATURES).length > 0) {
  const folder = scratchFolder();
  for (const through of interfaces) await measure(through, folder, jobsOf(FEATURES));
}
for (const sessions of storeSizes) {
  const folder = copyOfStore(sessions);
  const jobs = jobsOf(STORED).filter(({ size }) => size === sessions);
  // Kafka takes only commands.
  for (const through of interfaces) if (through !== 'kafka') await measure(through, folder, jobs, sessions);
  rmSync(folder, { recursive: true });
}
const trialFor = (group, trial) => only.includes(group) && runTrial(trial, options).catch(noteFailure);
const writing = await trialFor(REBUILD.group, { module: 'ours/http.js' });
const startUp = await trialFor(OPENING.group, { module: 'wide/start-up.js', rounds });

const figureOf = (through, { work }, size) =>
  figures.find((it) => it.through === through && it.work === work && it.size === size);

function growthCell(through, scenario) {
  const [small, large] = sizesOf(scenario).map((size) => figureOf(through, scenario, size));
  if (!small || !large) return '';
  if (small.failed || large.failed) return '**failed**';
  const growth = large.ms / small.ms;
  const ratio = growth > MOST_GROWTH ? `**${figure(growth, '×')}**` : figure(growth, '×');
  return `${figure(small.ms)} → ${figure(large.ms)}${Number.isFinite(growth) ? ` (${ratio})` : ''}`;
}

function rebuildComparisons() {
  const rebuilds = interfaces.map((through) => figureOf(through, REBUILD, sizesOf(REBUILD)[1])).filter((it) => it?.ms);
  return rebuilds.flatMap(({ through, ms, peakMb, events }) => {
    const work = `Rebuild of ${figure(events)} events, ${INTERFACES[through].title}`;
    const peer = ['written over HTTP', (writing?.perS * VISA_EVENTS) / VISA_COMMANDS];
    return [
      { work, unit: 'events/s', ours: (1000 * events) / ms, peer, atLeast: 5 },
      { work: `${work}, peak memory`, unit: 'MB', ours: peakMb, atMost: 256 },
    ];
  });
}

printTable(
  'Milliseconds at a size and at ten times that size',
  ['Work', 'Sizes', ...interfaces.map((name) => INTERFACES[name].title)],
  chosen(SCENARIOS).map((scenario) => {
    const sizes = sizesOf(scenario).map((size) => figure(size));
    return [scenario.work, `${sizes.join(' → ')} ${scenario.of}`, ...interfaces.map((it) => growthCell(it, scenario))];
  }),
);
printComparisons('Rebuild', rebuildComparisons());
printTable(
  'CLI start-up',
  ['Command', 'ms'],
  Object.entries(startUp || {}).map(([command, ms]) => [`\`${command}\``, figure(ms)]),
);
finishReport('bench:wide', options, { figures, writing, startUp });
if (figures.some(({ failed }) => failed)) process.exitCode = 1;
