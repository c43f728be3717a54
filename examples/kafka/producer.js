// Opens an account application and does the person's part of it: node producer.js SESSION_ID
import { connectSender } from './connect.js';

const [session_id = 'application-1'] = process.argv.slice(2);
const { send, close } = await connectSender();

// With a command_id on each, running this twice changes nothing.
await send(
  { type: 'StartSession', session_id, command_id: 'start', storyline: 'open-account' },
  { type: 'EnterBranch', session_id, command_id: 'enter-identity', branch: 'identity' },
  { type: 'TakeExit', session_id, command_id: 'identity-ok', node: 'check-identity', exit: 'identity ok' },
);
await close();
console.log(`Sent 3 commands for ${session_id}`);
