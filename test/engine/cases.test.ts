import { expect, test } from '@jest/globals';
import { CASES, runCase, VISA_GRAPH } from '../support/cases.js';
import { EngineSession } from '../support/engine.js';

// Remembering a command_id is the runtime's job, so the case about that runs through the transports only.
const engineCases = CASES.filter(({ steps }) => !steps.some(({ duplicate }) => duplicate));

test.each(engineCases)('$name', async (story) => {
  const engine = new EngineSession(story.graph);
  await runCase(story, {
    storyline: 'test',
    sessionId: 's1',
    send: async (command) => engine.send(command),
    status: async () => engine.view().status,
  });
});

test('the view lists the tasks, the fork and ready-made commands', () => {
  const engine = new EngineSession(VISA_GRAPH);
  engine.send({ type: 'StartSession' });
  engine.send({ type: 'EnterBranch', branch: 'passport' });
  engine.send({ type: 'TakeExit', node: 'p1' });
  engine.send({ type: 'EnterBranch', branch: 'bank' });
  expect(engine.view()).toMatchObject({
    status: 'active',
    seq: 6,
    data: {},
    steps: [{ branch: 'bank', node: 'b1', title: 'Check bank statement' }],
    forks: [
      {
        node: 'collect',
        needed: 3,
        branches: [
          { branch: 'passport', label: 'Passport', status: 'completed' },
          { branch: 'bank', label: 'Bank statement', status: 'active' },
          { branch: 'invite', label: 'Invitation letter', status: 'pending' },
        ],
      },
    ],
    options: [
      { label: 'Invitation letter', command: { type: 'EnterBranch', branch: 'invite', visit: 2 } },
      { label: 'bank ok', command: { type: 'TakeExit', branch: 'bank', node: 'b1', exit: 'bank ok', visit: 6 } },
    ],
  });
});
