// Does the screening branch of every open-account session: node worker.js
import { connectSender, onEvent } from './connect.js';

const WATCH_LIST = new Set(['application-13']);

const { send } = await connectSender();

await onEvent('screening', async ({ type, storyline, session_id, seq, data }) => {
  if (type !== 'BranchEntered' || storyline !== 'open-account' || data.branch !== 'screening') return;
  await send({
    type: 'TakeExit',
    session_id,
    // An event that arrives twice gives the same command_id, and so takes effect once.
    command_id: `screening:${seq}`,
    branch: data.branch,
    node: data.node,
    // If the branch has moved on since, the answer is refused as stale.
    visit: data.visit,
    exit: WATCH_LIST.has(session_id) ? 'listed' : 'clear',
    actor: 'screening-worker',
  });
});
