import assert from 'node:assert/strict';
import { createActor, createMachine } from 'xstate';
import { measureEngine } from '../harness/load.js';
import { VISA_BRANCHES } from '../harness/workload.js';

const eventOf = ({ action, branch }) => ({ type: `${action} ${branch}` });

function regionOf(branch) {
  const on = (action, target) => ({ on: { [eventOf({ action, branch }).type]: target } });
  const states = { pending: on('enter', 'active'), active: on('exit', 'completed'), completed: { type: 'final' } };
  return [branch, { initial: 'pending', states }];
}

const machine = createMachine({
  initial: 'collect',
  states: {
    collect: { type: 'parallel', states: Object.fromEntries(VISA_BRANCHES.map(regionOf)), onDone: 'submit' },
    submit: { type: 'final' },
  },
});

function runSession(events) {
  const actor = createActor(machine).start();
  for (let next = 1; next < events.length; next++) actor.send(events[next]);
  assert.equal(actor.getSnapshot().status, 'done');
}

export const measure = ({ seconds }) => measureEngine(VISA_BRANCHES, eventOf, runSession, seconds);
