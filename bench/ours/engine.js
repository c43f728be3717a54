import assert from 'node:assert/strict';
import * as engine from '../../dist/libs/engine/src/index.js';
import { measureEngine } from '../harness/load.js';
import { commandsFor, VISA, wideFork } from './graphs.js';

const { CommandSchema, compile, DEFAULT_LIMITS, execute, GraphSchema, newSession, parse } = engine;

/** Decide and evolve, on parsed commands and with no view. Without `width`, the storyline is the visa's. */
export function measure({ seconds, width }) {
  const storyline = width ? wideFork(width) : VISA;
  const graph = compile(parse(GraphSchema, storyline.graph));
  const start = { version: 1, graph_hash: '', agent_name: storyline.agent_name };
  const given = { at: Date.now(), roles: [], limits: DEFAULT_LIMITS, hasJudge: false, start };
  const commandOf = commandsFor(storyline);

  function runSession(commands) {
    const session = newSession('s');
    for (const command of commands) execute(graph, session, command, given);
    assert.equal(session.status, 'completed');
  }
  const branches = storyline.graph.nodes[0].parallel.branches.map(({ key }) => key);
  return measureEngine(branches, (step) => parse(CommandSchema, commandOf('s', step)), runSession, seconds);
}
