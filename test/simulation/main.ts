import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { COMMANDS_IN_A_RUN, type Counts, simulate } from './simulate.js';

const REPORT_EVERY = 20_000;

const { values } = parseArgs({ options: { commands: { type: 'string' }, seed: { type: 'string' } } });
const commands = Number(values.commands ?? 100_000);
const firstSeed = Number(values.seed ?? randomInt(2 ** 30));
if (!Number.isInteger(commands) || commands < 1 || !Number.isInteger(firstSeed)) {
  console.error('Usage: npm run simulate -- [--commands N] [--seed S], with whole numbers and N from 1.');
  process.exit(2);
}

console.log(`Simulating ${commands} commands from seed ${firstSeed}.`);
const counts: Counts = {};
for (let done = 0, seed = firstSeed; done < commands; seed++) {
  const size = Math.min(COMMANDS_IN_A_RUN, commands - done);
  await simulate(seed, size, counts);
  done += size;
  if (done % REPORT_EVERY === 0) console.log(`${done} commands, up to seed ${seed}`);
}
console.table(Object.fromEntries(Object.entries(counts).sort()));
console.log(`${commands} commands broke no invariant.`);
