import { DEFAULT_LIMITS, type Limits } from '../limits.js';
import type { Report } from '../schema/report.js';
import type { Graph } from '../schema/storyline.js';
import { checkSeveralReturns, checkTerminalsInBranches } from './branch-endings.js';
import { checkBypasses } from './bypass.js';
import { checkExits } from './exits.js';
import { checkExpressions } from './expressions.js';
import { Findings } from './findings.js';
import { checkForks } from './forks.js';
import { checkJoinExits } from './join-exits.js';
import { checkNodes } from './nodes.js';
import { outlineOf, type Outline } from './outline.js';
import { checkProgress } from './progress.js';
import { checkProtectedData } from './protected-data.js';
import { checkSkippableJoins } from './skippable.js';
import { surveyOf } from './survey.js';
import { checkTargets } from './targets.js';
import { checkUnreachable } from './unreachable.js';

function checkOutline(outline: Outline, limits: Limits, findings: Findings): void {
  const survey = surveyOf(outline, limits.forkDepth);
  checkNodes(outline, findings);
  const guesses = checkTargets(outline, findings);
  checkForks(outline, survey, limits, findings);
  checkExits(outline, survey, findings);
  checkExpressions(outline, survey, findings);
  checkJoinExits(outline, survey, findings);
  checkBypasses(survey, findings);
  const blamed = checkProgress(survey, findings);
  checkTerminalsInBranches(outline, survey, blamed, findings);
  checkSeveralReturns(survey, findings);
  checkSkippableJoins(survey, findings);
  checkUnreachable(outline, guesses, findings);
}

/**
 * Reports every independent fault of a graph. With no errors, a session always still has a path to an end,
 * and a fork closes only by its join, by a `leaves_fork` exit, or by the session being aborted or cancelled.
 */
export function validate(graph: Graph, limits: Limits = DEFAULT_LIMITS): Report {
  const findings = new Findings();
  const outline = outlineOf(graph);
  if (graph.nodes.length > limits.nodes) {
    findings.error({
      code: 'limit_exceeded',
      path: 'nodes',
      message: `The graph has ${graph.nodes.length} nodes, and the limit is ${limits.nodes}.`,
      hint: 'Split it into several storylines, or replace repeated branches with one for_each branch.',
    });
  } else {
    checkOutline(outline, limits, findings);
    checkProtectedData(graph, findings);
  }
  const { errors, warnings } = findings;
  const joins = outline.nodes
    .filter(({ definition }) => definition.type === 'parallel')
    .map(({ key, join }) => ({ node: key, to: join?.definition.to_node_key ?? null }));
  return { valid: errors.length === 0, errors, warnings, joins };
}
