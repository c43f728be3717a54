import { Environment, ParseError, type ASTNode } from '@marcbachmann/cel-js';
import { CompileError } from './term.js';

const LONGEST_SOURCE = 10_000;
const SHORTEN = 'Split it over several exits, or work the value out before it is sent as data.';

// Only the library's parser is used. Its evaluator has no step budget, keeps integers apart from JSON's numbers,
// reads dates in the host's zone and throws for every missing key.
const parser = new Environment({ limits: { maxAstNodes: 1_000, maxDepth: 64 } });

const HABITS: readonly (readonly [RegExp, string])[] = [
  [/[=!]==/, 'Compare with == and !=.'],
  [/=>/, 'A macro names its variable first: data.list.all(x, x > 0).'],
  [/[^=!<>]=[^=]/, 'Compare with ==, not =.'],
  [/\b(?:and|or|not)\b/i, 'Write && for "and", || for "or" and ! for "not".'],
  [/\?\.|\.\?|\?\?/, 'Test for a missing value with has(data.name).'],
  [/\$\{|\{\{/, 'Write the expression alone, with no braces around it.'],
  [/\.[^\s.]{0,40}[^\0-\x7f]|\.\d*[a-z_]*\d+[a-z_]/i, "Put an unusual key in brackets: data['größe']."],
];

export function parse(source: string): ASTNode {
  if (source.length > LONGEST_SOURCE) throw new CompileError(`It is longer than ${LONGEST_SOURCE} characters`, SHORTEN);
  try {
    return parser.parse(source).ast;
  } catch (error) {
    // The parser recurses on a run of "!" before it counts them, so that limit can show as a RangeError.
    if (!(error instanceof ParseError) || error.code === 'limit_exceeded') {
      throw new CompileError('It has too many parts, or is nested too deeply', SHORTEN);
    }
    const habit = HABITS.find(([pattern]) => pattern.test(source));
    throw new CompileError(
      `${error.summary} at character ${(error.range?.start ?? 0) + 1}`,
      habit?.[1] ?? "Write CEL, such as data.amount > 100 && data.kind == 'business'.",
    );
  }
}
