import assert from 'node:assert/strict';
import { networkInterfaces } from 'node:os';

// Restate looks for a newer release at every start, and has no switch for that.
const addresses = Object.values(networkInterfaces()).flat();
assert(
  addresses.every(({ internal }) => internal),
  'A trial runs only where there is no network but loopback.',
);

const { module, settings } = JSON.parse(process.argv[2]);
const { measure } = await import(`../${module}`);
process.send(await measure(settings), () => process.exit());
