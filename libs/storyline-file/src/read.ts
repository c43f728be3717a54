import {
  bytesOver,
  DEFAULT_LIMITS,
  GraphSchema,
  inputErrorSentence,
  parse,
  quote,
  Refusal,
  StorylineSchema,
  validate,
  type Finding,
  type Graph,
  type InputError,
  type Limits,
  type Report,
  type Storyline,
} from '#engine';
import { partAt, readDocument, type Position } from './document.js';
import type { Tree } from './tree.js';

export type { Position };
export type LocatedFinding = Finding & Position;

export interface LocatedReport extends Report {
  errors: LocatedFinding[];
  warnings: LocatedFinding[];
}

export interface StorylineText {
  /** The text as plain JSON. Absent after a syntax error. */
  value?: unknown;
  /** Present when every field is well formed, even if the graph has errors. */
  graph?: Graph;
  /** Present with `graph`, unless the text is a bare graph. */
  storyline?: Storyline;
  /** Syntax errors (`invalid_syntax`), else malformed fields (`invalid_request`), else the validator's findings. */
  report: LocatedReport;
  /** Where a path is in the text. It may start at the storyline (graph.nodes[2]) or at the graph (nodes[2]). */
  locate: (path: string) => Position;
}

const MOST_SYNTAX_FAULTS = 50;

function refused(errors: LocatedFinding[]): LocatedReport {
  return { valid: false, errors, warnings: [], joins: [] };
}

/** The message names the cure. The hint adds what is particular to files, where a bare word has a type. */
function fieldHint(tree: Tree, { path, message }: InputError): string {
  const { part, isExact } = partAt(tree, path);
  if (path === '') return 'Write a storyline, with "agent_name", "key", "name" and "graph", or a graph, with "nodes".';
  if (isExact && part.bare && part.value !== null && message.startsWith('must be a string')) {
    return `Put it in quotes to make it text: ${quote(part.bare)}.`;
  }
  if (message.startsWith('must be a boolean')) return 'Write true or false, without quotes.';
  if (message.startsWith('is not a known field'))
    return 'Rename or remove it. Fields of your own go in a node\'s "metadata".';
  return isExact ? 'Change its value.' : 'Add it to the object that starts here.';
}

function readFields(tree: Tree): { graph: Graph; storyline?: Storyline } | { errors: InputError[] } {
  try {
    if (tree.children?.has('nodes') && !tree.children.has('graph')) return { graph: parse(GraphSchema, tree.value) };
    const storyline = parse(StorylineSchema, tree.value);
    return { graph: storyline.graph, storyline };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { errors: (error as Refusal<{ errors: InputError[] }>).context.errors ?? [] };
  }
}

function sizeErrors(content: Storyline | Graph, { storylineBytes }: Limits): Finding[] {
  const bytes = bytesOver(JSON.stringify(content), storylineBytes);
  if (bytes === undefined) return [];
  const message = `The storyline takes ${bytes} bytes as JSON, and the limit is ${storylineBytes}.`;
  return [{ code: 'limit_exceeded', path: '', message, hint: 'Shorten its texts, or split it into several.' }];
}

/** Reads and validates the JSON or YAML of a storyline or of a bare graph. Every fault is in the report. */
export function readStorylineText(text: string, limits: Limits = DEFAULT_LIMITS): StorylineText {
  const { tree, faults, positionAt } = readDocument(text);
  const locate = (path: string): Position => {
    const graph = /^(nodes|protected_data)\b/.test(path) ? tree.children?.get('graph') : undefined;
    return positionAt(partAt(graph ?? tree, path).part.offset);
  };
  if (faults.length > 0) {
    const errors = faults
      .slice(0, MOST_SYNTAX_FAULTS)
      .map(({ offset, ...fault }) => ({ code: 'invalid_syntax', path: '', ...fault, ...positionAt(offset) }));
    return { report: refused(errors), locate };
  }

  const { value } = tree;
  const fields = readFields(tree);
  if ('errors' in fields) {
    const errors = fields.errors.map((error) => ({
      code: 'invalid_request',
      path: error.path,
      message: tree.value === null ? 'The text is empty.' : inputErrorSentence(error),
      hint: fieldHint(tree, error),
      ...positionAt(partAt(tree, error.path).part.offset),
    }));
    return { value, report: refused(errors), locate };
  }

  const place = (findings: Finding[]): LocatedFinding[] => findings.map((it) => ({ ...it, ...locate(it.path) }));
  const { errors, warnings, joins } = validate(fields.graph, limits);
  const allErrors = place([...sizeErrors(fields.storyline ?? fields.graph, limits), ...errors]);
  const report = { valid: allErrors.length === 0, errors: allErrors, warnings: place(warnings), joins };
  return { value, ...fields, report, locate };
}
