// Prints every event once: node consumer.js
import { onEvent } from './connect.js';

// A real consumer stores this number in the same transaction as the event's effect.
const lastSeq = new Map();

await onEvent('printer', ({ session_id, seq, type, data }) => {
  if (seq <= (lastSeq.get(session_id) ?? 0)) return;
  lastSeq.set(session_id, seq);
  console.log(session_id, seq, type, data.branch ?? data.node ?? data.storyline ?? '');
});
