import { exitName } from './graph/exits.js';
import { DEFAULT_LIMITS } from './limits.js';
import type { BranchDefinition, ExitDefinition, Graph } from './schema/storyline.js';
import { edgesOf, outlineOf, type Edge, type GraphNode } from './validator/outline.js';
import { surveyOf } from './validator/survey.js';

const STYLES = {
  fork: 'fill:#dbeafe,stroke:#1d4ed8,color:#111',
  completed: 'fill:#dcfce7,stroke:#15803d,color:#111',
  aborted: 'fill:#fee2e2,stroke:#b91c1c,color:#111',
  missing: 'fill:#fff,stroke:#b91c1c,stroke-dasharray:4,color:#b91c1c',
};

/** Any ASCII symbol that Mermaid, Markdown or HTML could act on is written as an entity, so text stays text. */
function label(...lines: (string | undefined)[]): string {
  const escape = (line: string): string =>
    line
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .replace(/[!-&*+:-@[-`{-~]|^-|(?<=^\d+)[.)]|(?<=direction) /gu, (it) => `#${it.codePointAt(0)};`);
  return `"${lines.flatMap((line) => (line?.trim() ? escape(line.trim()) : [])).join('<br>') || ' '}"`;
}

function idOf({ path }: Pick<GraphNode, 'path'>): string {
  return `n${path.match(/\d+/g)?.join('_')}`;
}

function shapesOf(node: GraphNode): string[] {
  const { title, flags, parallel } = node.definition;
  const [id, text] = [idOf(node), title ? label(title, `(${node.key})`) : label(node.key)];
  if (node.role === 'step') return [`${id}[${text}]`];
  if (node.role === 'terminal') return [`${id}([${text}]):::${flags?.is_abort ? 'aborted' : 'completed'}`];
  const awaited = parallel?.needed === undefined ? 'all' : `any ${parallel.needed}`;
  return [`${id}[/${text}\\]:::fork`, `${id}_join[\\"join: ${awaited}"/]:::fork`];
}

function branchLabel({ key, label: name, for_each, when }: BranchDefinition): string {
  return label(name ?? key, for_each && `for each of ${for_each}`, when && `if ${when}`);
}

function exitLabel(exit: ExitDefinition, note: string | undefined): string {
  const { kind, when, after, roles, redo } = exit;
  return label(
    exit.label ?? (exitName(exit) === exit.to_node_key ? undefined : exitName(exit)),
    when && `${kind === 'rule' ? 'as soon as' : 'if'} ${when}`,
    after && `after ${after}`,
    roles && `by ${roles.join(' or ')}`,
    redo && `redo ${redo.join(', ')}`,
    note,
  );
}

const ARROWS = { branch: '==>', join: '==>', move: '-->', stay: '-->', leave: '-.->', ignored: '-.-x' };
const NOTES: Partial<Record<Edge['effect'], string>> = { leave: '(leaves the fork)', ignored: '(ignored)' };

function arrowOf(edge: Edge, completesBranch: boolean): string {
  const { owner, target, effect, definition } = edge;
  const from = effect === 'join' ? `${idOf(owner)}_join` : idOf(owner);
  const missing = `${idOf(edge)}_${effect}[${label(definition.to_node_key, '(no such node)')}]:::missing`;
  const to = effect === 'stay' ? from : target ? `${idOf(target)}${completesBranch ? '_join' : ''}` : missing;
  const text = effect === 'branch' ? branchLabel(definition) : exitLabel(definition, NOTES[effect]);
  return `${from} ${ARROWS[effect]}${text === label() ? '' : `|${text}|`} ${to}`;
}

/**
 * A Mermaid flowchart. A parallel node is drawn as two shapes, its fork and its join,
 * so that branches run from the one to the other and do not loop back.
 */
export function toMermaid(graph: Graph): string {
  const outline = outlineOf(graph);
  const { links } = surveyOf(outline, DEFAULT_LIMITS.forkDepth);
  const returns = new Set(links.filter(({ outcome }) => outcome === 'returns').map(({ edge }) => edge));
  const lines = [
    ...outline.nodes.flatMap(shapesOf),
    ...outline.entries.map((node) => `start((start)) --> ${idOf(node)}`),
    ...outline.nodes.flatMap(edgesOf).map((edge) => arrowOf(edge, returns.has(edge))),
    ...Object.entries(STYLES).map(([name, style]) => `classDef ${name} ${style}`),
  ];
  return `flowchart TD\n${lines.map((line) => `  ${line}\n`).join('')}`;
}
