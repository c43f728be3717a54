// LangGraph's fastest durable form: one node, and one checkpoint for each command.
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { measureLoad } from '../harness/load.js';
import { scratchFolder } from '../harness/processes.js';
import { advance } from './own-join.js';

export function measure(settings) {
  const folder = scratchFolder();
  const checkpointer = SqliteSaver.fromConnString(join(folder, 'checkpoints.db'));
  checkpointer.db.pragma('synchronous = FULL');
  const graph = new StateGraph(Annotation.Root({ step: Annotation(), state: Annotation() }))
    .addNode('advance', ({ state, step }) => ({ state: advance(state, step) }))
    .addEdge(START, 'advance')
    .addEdge('advance', END)
    .compile({ checkpointer });
  const thread = (id) => ({ configurable: { thread_id: id }, durability: 'exit' });

  async function send(id, step) {
    // It never leaves the microtask queue by itself, as it would for commands that come from outside.
    await nextTurn();
    await graph.invoke({ step }, thread(id));
  }
  const hasEnded = async (id) => (await graph.getState(thread(id))).values.state.joined;
  return measureLoad({ inProcess: true, folder, send, hasEnded }, settings);
}
