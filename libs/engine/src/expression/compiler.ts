import type { ASTNode } from '@marcbachmann/cel-js';
import { nearest, quote } from '../wording.js';
import { call } from './calls.js';
import { listLiteral, mapLiteral } from './collections.js';
import { FUNCTIONS, METHODS } from './functions.js';
import { choice, junction, negation, nullTest } from './logic.js';
import { macro, MACROS } from './macros.js';
import { OPERATORS } from './operators.js';
import { access, presence } from './paths.js';
import { CompileError, constant, shorten, type Term } from './term.js';
import type { Scope } from './types.js';
import { Fault, Timestamp } from './values.js';

const NO_ITEM = new Fault('there is no for_each item here');

const VARIABLES: Readonly<Record<keyof Scope, Term>> = {
  data: { text: 'data', kind: 'map', evaluate: ({ scope }) => scope.data },
  now: { text: 'now', kind: 'timestamp', evaluate: ({ scope }) => new Timestamp(scope.now) },
  item: { text: 'item', kind: undefined, evaluate: ({ scope }) => (scope.item === undefined ? NO_ITEM : scope.item) },
  key: { text: 'key', kind: undefined, evaluate: ({ scope }) => scope.key ?? NO_ITEM },
};

/** Turns a syntax tree into closures, and throws a `CompileError` at its first fault. */
export class Compiler {
  readonly uses = new Set<keyof Scope>();
  readonly #variables: readonly (keyof Scope)[];
  readonly #locals: string[] = [];

  constructor(inForEach: boolean) {
    this.#variables = inForEach ? ['data', 'now', 'item', 'key'] : ['data', 'now'];
  }

  term(node: ASTNode): Term {
    const text = shorten(node.input.slice(node.start, node.end));
    switch (node.op) {
      case 'value':
        return literal(text, node.args);
      case 'id':
        return this.#variable(node.args);
      case '.':
      case '.?':
        return access(text, this.term(node.args[0]), constant(node.args[1], node.args[1]));
      case '[]':
      case '[?]':
        return access(text, this.term(node.args[0]), this.term(node.args[1]));
      case 'list':
        return listLiteral(text, this.#terms(node.args));
      case 'map':
        return mapLiteral(
          text,
          node.args.map(([key, value]) => [this.term(key), this.term(value)]),
        );
      case '&&':
      case '||':
        return junction(text, node.op === '||', this.term(node.args[0]), this.term(node.args[1]));
      case '?:':
        return choice(text, this.term(node.args[0]), this.term(node.args[1]), this.term(node.args[2]));
      case '!_':
        return negation(text, this.term(node.args));
      case '-_':
        return operator(text, '-', [this.term(node.args)]);
      case 'call':
        return this.#function(text, ...node.args);
      case 'rcall':
        return this.#method(text, ...node.args);
      default:
        return operator(text, node.op, this.#terms(node.args));
    }
  }

  #terms(nodes: readonly ASTNode[]): Term[] {
    return nodes.map((node) => this.term(node));
  }

  #variable(name: string): Term {
    const slot = this.#locals.lastIndexOf(name);
    if (slot >= 0) return { text: name, kind: undefined, evaluate: (run) => run.locals[slot] ?? null };
    const variable = this.#variables.find((known) => known === name);
    if (variable) {
      this.uses.add(variable);
      return VARIABLES[variable];
    }
    if (Object.hasOwn(VARIABLES, name)) {
      throw new CompileError(
        `${quote(name)} exists only in a for_each branch`,
        'Give the branch a for_each, or read the value from data.',
      );
    }
    const closest = nearest(name, [...this.#variables, ...this.#locals, 'true', 'false']) ?? 'data';
    const short = shorten(name);
    throw new CompileError(
      `Unknown variable ${quote(name)}`,
      `The nearest name is ${quote(closest)}. Session data is read as data.${short}, and text is quoted: '${short}'.`,
    );
  }

  #function(text: string, name: string, args: readonly ASTNode[]): Term {
    if (name === 'has') return presence(text, this.#terms(args));
    const overloads = FUNCTIONS.get(name);
    if (!overloads) throw unknownFunction(name);
    return call(text, `${name}()`, overloads, this.#terms(args));
  }

  #method(text: string, name: string, receiver: ASTNode, args: readonly ASTNode[]): Term {
    if (MACROS.includes(name)) return this.#macro(text, name, this.term(receiver), args);
    const overloads = METHODS.get(name);
    if (!overloads) throw unknownFunction(name);
    return call(text, `${name}()`, overloads, this.#terms([receiver, ...args]));
  }

  #macro(text: string, name: string, over: Term, [variable, first, second, ...others]: readonly ASTNode[]): Term {
    if (variable?.op !== 'id' || !first || (second && name !== 'map') || others.length > 0) {
      throw new CompileError(`${name}() needs a variable and an expression`, `Write data.list.${name}(x, x > 0).`);
    }
    const slot = this.#locals.push(variable.args) - 1;
    const term = macro(text, name, over, slot, this.term(first), second && this.term(second));
    this.#locals.pop();
    return term;
  }
}

function literal(text: string, value: unknown): Term {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return constant(text, value);
  if (typeof value !== 'number' && typeof value !== 'bigint') {
    throw new CompileError(`${text} is not a JSON value`, 'Write a plain number or string.');
  }
  if (typeof value === 'bigint' ? !Number.isSafeInteger(Number(value)) : !Number.isFinite(value)) {
    throw new CompileError(`${text} is too large to be exact`, 'Keep long identifiers as strings.');
  }
  return constant(text, Number(value));
}

function operator(text: string, name: string, args: readonly Term[]): Term {
  const [left, right] = args;
  if ((name === '==' || name === '!=') && left && right && (left.kind === 'null' || right.kind === 'null')) {
    return nullTest(text, left.kind === 'null' ? right : left, name === '==');
  }
  return call(text, name, OPERATORS.get(name) ?? [], args);
}

function unknownFunction(name: string): CompileError {
  if (name === 'matches') {
    return new CompileError(
      'matches() is not available, because a regular expression can take unbounded time',
      'Use contains(), startsWith(), endsWith() or in, or check the text before it is sent as data.',
    );
  }
  if (name === 'now') return new CompileError('now is not a function', 'Write now, with no brackets.');
  const functions = ['has', ...FUNCTIONS.keys()];
  const methods = [...MACROS, ...METHODS.keys()];
  const closest = nearest(name, [...functions, ...methods]) ?? 'size';
  return new CompileError(
    `Unknown function ${quote(name)}`,
    `The nearest is ${functions.includes(closest) ? `${closest}(x)` : `x.${closest}()`}. ` +
      `Functions: ${functions.join(', ')}. Methods: ${methods.join(', ')}.`,
  );
}
