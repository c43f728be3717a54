import { LineCounter, parseDocument } from 'yaml';
import { explain } from './syntax-errors.js';
import { TreeBuilder, type SyntaxFault, type Tree } from './tree.js';

/** Both count from 1. */
export interface Position {
  line: number;
  column: number;
}

interface TextDocument {
  tree: Tree;
  faults: SyntaxFault[];
  positionAt: (offset: number) => Position;
}

/** JSON is read as the subset of YAML 1.2 that it is, so both give places in the same way. */
export function readDocument(source: string): TextDocument {
  const text = source.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const { contents, errors } = parseDocument(text, {
    lineCounter,
    schema: 'core',
    stringKeys: true,
    prettyErrors: false,
    // `TreeBuilder` finds duplicates in linear time.
    uniqueKeys: false,
  });
  // What the parser says after its first error mostly follows from it, as does all that it says around a tab.
  const error = errors.find(({ code }) => code === 'TAB_AS_INDENT') ?? errors[0];
  const builder = new TreeBuilder();
  const tree = builder.build(error ? null : contents);
  const positionAt = (offset: number): Position => {
    const { line, col } = lineCounter.linePos(offset);
    return { line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  return { tree, faults: error ? [explain(error, text)] : builder.faults, positionAt };
}

const PATH_SEGMENT = /\[("(?:[^"\\]|\\.)*")\]|[^.[\]]+/g;

/** The part at a path such as nodes[2].exits[0], or else the nearest part around it that exists. */
export function partAt(tree: Tree, path: string): { part: Tree; isExact: boolean } {
  let part = tree;
  for (const [plain, quoted] of path.matchAll(PATH_SEGMENT)) {
    const child = part.children?.get(quoted ? (JSON.parse(quoted) as string) : plain);
    if (!child) return { part, isExact: false };
    part = child;
  }
  return { part, isExact: true };
}
