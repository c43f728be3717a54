import type { Json } from '../json.js';
import { collection, toJson } from './collections.js';
import { Compiler } from './compiler.js';
import { parse } from './syntax.js';
import { CompileError, condition, type Term } from './term.js';
import type { Compilation, Evaluation, ExpectedType, Scope } from './types.js';
import { Fault, OVER_BUDGET, Run, STEP_BUDGET } from './values.js';

export function compileExpression(source: string, options: { expects: ExpectedType; inForEach: boolean }): Compilation {
  try {
    const compiler = new Compiler(options.inForEach);
    const term = compiler.term(parse(source));
    const result = options.expects === 'boolean' ? condition(term) : jsonCollection(term);
    return { expression: { source, uses: compiler.uses, evaluate: (scope) => evaluate(result, scope) } };
  } catch (error) {
    if (error instanceof CompileError) return { error: error.message, hint: error.hint };
    throw error;
  }
}

function jsonCollection(term: Term): (run: Run) => Json | Fault {
  const items = collection(term);
  return (run) => {
    const value = items(run);
    return value instanceof Fault ? value : toJson(value, run);
  };
}

function evaluate(result: (run: Run) => Json | Fault, scope: Scope): Evaluation {
  const run = new Run(scope);
  const value = result(run);
  // Checked here too, so that `costly || true` cannot hide that a part was cut short.
  if (!run.pay(1)) return { error: OVER_BUDGET.message, cost: STEP_BUDGET };
  const cost = Math.floor(run.cost);
  return value instanceof Fault ? { error: value.message, cost } : { value, cost };
}
