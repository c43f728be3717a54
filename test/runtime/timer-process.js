// Storylines in a process of its own, for a test to kill. Arguments: its options as JSON, and its clock in ms.
// Given a number of sessions too, it starts them and then prints "started".
import { openStorylines } from 'storylines';

const AT_ONCE = 1_000;
const [options, nowMs, sessions = 0] = process.argv.slice(2).map((argument) => JSON.parse(argument));
const storylines = await openStorylines({ ...options, now: () => nowMs });

for (let from = 0; from < sessions; from += AT_ONCE) {
  const ids = Array.from({ length: Math.min(AT_ONCE, sessions - from) }, (_, index) => `s${from + index}`);
  await Promise.all(
    ids.map((session_id) =>
      storylines.send({ type: 'StartSession', storyline: 'wait', session_id }, { minimal: true }),
    ),
  );
}
console.log('started');
