import { parseDuration } from '../graph/duration.js';
import { exitName, isAutomatic } from '../graph/exits.js';
import { quote } from '../wording.js';
import { subject, type Findings } from './findings.js';
import type { Exit, GraphNode, Outline } from './outline.js';
import { escapes, traceTo, type Survey } from './survey.js';

/** The field at fault (or none for the whole exit), the rest of a sentence about the exit, and the cure. */
type Fault = [field: string, problem: string, hint: string];

const DURATIONS = 'an ISO 8601 duration of at most 1,000 years, such as "PT30M" (30 minutes) or "P3D" (3 days)';

function* triggerFaults({ definition }: Exit): Generator<Fault> {
  const { kind, when, after, to_node_key } = definition;
  if (kind === 'rule' && when === undefined) {
    yield ['', 'is a rule with no "when".', 'Add its trigger, such as "when": "data.approved == true".'];
  }
  if (kind === 'rule' && to_node_key === undefined) {
    yield ['', 'is a rule with no target, so it would be taken without end.', 'Add the "to_node_key" it leads to.'];
  }
  if (kind !== 'timeout') {
    if (after === undefined) return;
    yield ['.after', 'has "after" but is not a timeout.', 'Set "kind": "timeout" on it, or remove "after".'];
    return;
  }
  if (after === undefined) yield ['', 'is a timeout with no "after".', `Add "after": ${DURATIONS}.`];
  else if (!parseDuration(after)) yield ['.after', `cannot wait for ${quote(after)}.`, `Set "after" to ${DURATIONS}.`];
  if (when !== undefined) {
    yield [
      '.when',
      'is a timeout, which is taken whatever its "when" says.',
      'Remove "when". To decide on the data, lead the timeout to a step with rule exits.',
    ];
  }
}

function* roleFaults({ definition }: Exit): Generator<Fault> {
  if (!definition.roles) return;
  if (isAutomatic(definition)) {
    yield [
      '.roles',
      `is a ${definition.kind}, which the engine takes, so "roles" would protect nothing.`,
      'Remove "roles". To limit who can set off a rule, list the data that it reads in "protected_data".',
    ];
  } else if (definition.roles.length === 0) {
    yield [
      '.roles',
      'has an empty "roles", so nobody could take it.',
      'Name a role, as in "roles": ["officer"], or remove "roles" to allow every caller.',
    ];
  }
}

function* redoFaults({ definition, target }: Exit, findings: Findings): Generator<Fault> {
  const { redo, to_node_key } = definition;
  if (!redo || (to_node_key !== undefined && !target)) return;
  if (target?.role !== 'parallel') {
    yield [
      '.redo',
      'has "redo" but does not lead to a parallel node.',
      'Move "redo" to the exit that leads back to the parallel node, or remove it.',
    ];
    return;
  }
  if (redo.length === 0) {
    yield ['.redo', 'has an empty "redo".', 'List the branch keys to do again, or remove "redo" to do them all again.'];
  }
  for (const [index, key] of redo.entries()) {
    if (target.branchKeys.has(key)) continue;
    const guess = findings.nearest(key, target.branchKeys);
    yield [
      `.redo[${index}]`,
      `would redo ${quote(key)}, which is not a branch of ${quote(target.key)}.`,
      `Replace it with a branch key of ${quote(target.key)}${guess ? `; the nearest is ${quote(guess)}` : ''}.`,
    ];
  }
}

function* faultsOf(exit: Exit, findings: Findings): Generator<Fault> {
  if (exitName(exit.definition) === undefined) {
    yield ['', 'has no name to take it by.', 'Add a "label", such as "label": "will send later", or a "key".'];
  }
  if (exit.definition.leaves_fork && exit.effect === 'stay') {
    yield [
      '.leaves_fork',
      'has "leaves_fork" but no target.',
      'Add the "to_node_key" where the session goes on, or remove "leaves_fork" to stay on the node.',
    ];
  }
  yield* triggerFaults(exit);
  yield* roleFaults(exit);
  yield* redoFaults(exit, findings);
}

function invalidExit(exit: Exit, [field, problem, hint]: Fault): Parameters<Findings['error']>[0] {
  const message = `${subject(exit)} ${problem}`;
  return { code: 'invalid_exit', node: exit.owner, path: exit.path + field, message, hint };
}

function checkNames(node: GraphNode, findings: Findings): void {
  const named = new Map<string, Exit>();
  for (const exit of node.exits) {
    const name = exitName(exit.definition);
    if (name === undefined) continue;
    const first = named.get(name);
    if (!first) {
      named.set(name, exit);
      continue;
    }
    findings.error({
      code: 'duplicate_exit',
      node,
      path: exit.path,
      message: `${quote(node.key)} has two exits named ${quote(name)}, so a command cannot tell them apart.`,
      hint: `Give ${exit.path} a "key" that differs from the name of ${first.path}. An exit's name is its key, else its label, else its to_node_key.`,
    });
  }
}

/** Faults that depend on the scope that an exit is taken in. */
function checkInScope(survey: Survey, findings: Findings): void {
  for (const link of survey.links) {
    const { from, edge } = link;
    if (edge.effect === 'branch' || edge.effect === 'join') continue;
    const report = (fault: Fault): void =>
      findings.error({ ...invalidExit(edge, fault), trace: () => traceTo(survey, from, from.fork) });
    if (escapes(link) && !from.fork) {
      report([
        '.leaves_fork',
        'has "leaves_fork" but can be reached with no fork open.',
        survey.abortEndings.has(from.node)
          ? 'Remove "leaves_fork". An is_abort terminal closes every open fork by itself.'
          : 'Remove "leaves_fork". It belongs on a step inside a branch, or on a later exit of a parallel node.',
      ]);
    }
    if (link.outcome === 'returns' && edge.definition.redo) {
      report([
        '.redo',
        'completes its branch, so its "redo" would do nothing.',
        'Remove "redo", or move it to an exit that leads back to the parallel node from after its join.',
      ]);
    }
  }
}

export function checkExits({ nodes }: Outline, survey: Survey, findings: Findings): void {
  for (const node of nodes) {
    checkNames(node, findings);
    for (const exit of node.exits) {
      // Any of these fields on a join exit is an `invalid_join_exit`.
      if (exit.effect === 'join') continue;
      for (const fault of faultsOf(exit, findings)) findings.error(invalidExit(exit, fault));
    }
  }
  checkInScope(survey, findings);
}
