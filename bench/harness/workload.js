// The visa session: a start, then an entry and an exit for each branch, the branches in a random order.

/** @typedef {{ action: 'start' } | { action: 'enter' | 'exit', branch: string }} Step */

export const VISA_BRANCHES = ['passport', 'bank', 'invite'];
export const VISA_COMMANDS = 1 + 2 * VISA_BRANCHES.length;
export const VISA_EVENTS = 4 + 3 * VISA_BRANCHES.length;
export const CONCURRENT_SESSIONS = 64;

/** @returns {Step[]} */
export function sessionSteps(branches = VISA_BRANCHES) {
  const left = [...branches];
  const steps = [{ action: 'start' }];
  while (left.length > 0) {
    const [branch] = left.splice(Math.floor(Math.random() * left.length), 1);
    steps.push({ action: 'enter', branch }, { action: 'exit', branch });
  }
  return steps;
}
