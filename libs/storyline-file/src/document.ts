import { LineCounter, parseDocument, type ErrorCode, type YAMLError } from 'yaml';
import { TreeBuilder, type SyntaxFault, type Tree } from './tree.js';

/** Both count from 1. */
export interface Position {
  line: number;
  column: number;
}

export interface TextDocument {
  tree: Tree;
  faults: SyntaxFault[];
  positionAt: (offset: number) => Position;
}

const QUOTE_IT = 'Check the indentation. Text that holds ": " or starts with a symbol needs quotes around all of it.';

/** Our words, where the library's speak of its own internals or name no cure. */
const WORDING: Partial<Record<ErrorCode, { message?: string; hint: string }>> = {
  BAD_DQ_ESCAPE: { hint: 'Inside double quotes, write a backslash as two.' },
  MULTIPLE_DOCS: { message: 'A second document starts here.', hint: 'Keep one storyline in a file.' },
  NON_STRING_KEY: { message: 'This key is not plain text.', hint: 'Text that starts with "{" or "[" needs quotes.' },
  RESOURCE_EXHAUSTION: { message: 'This is nested too deeply to read.', hint: 'Flatten it.' },
  TAB_AS_INDENT: { hint: 'Indent YAML with spaces.' },
};

function explain({ code, message, pos }: YAMLError, text: string): SyntaxFault {
  const hint = /^\s*\{/.test(text)
    ? 'Look here and just before for a missing or extra comma, quote or bracket. JSON has no comments.'
    : QUOTE_IT;
  return { offset: pos[0], message: `${message.slice(0, 200)}.`, hint, ...WORDING[code] };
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
  // What the parser says after its first error mostly follows from it.
  const [error] = errors.toSorted((a, b) => a.pos[0] - b.pos[0]);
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
