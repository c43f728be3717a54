import { GraphSchema, validate, type Graph, type Limits, type Report } from '#engine';

// A short way to write graphs in tests. An exit or a branch given as text is just its target.

type Arrow = string | Record<string, unknown>;

const exitOf = (exit: Arrow) => (typeof exit === 'string' ? { to_node_key: exit } : exit);

export const step = (node_key: string, ...exits: Arrow[]): any => ({ node_key, exits: exits.map(exitOf) });
export const end = (node_key: string): any => ({ node_key, flags: { is_terminal: true } });
export const abort = (node_key: string): any => ({ node_key, flags: { is_terminal: true, is_abort: true } });
export const leave = (to_node_key: string) => ({ to_node_key, leaves_fork: true });

export function fork(node_key: string, branches: Arrow[], ...exits: Arrow[]): any {
  const written = branches.map((branch) =>
    typeof branch === 'string' ? { key: branch, to_node_key: branch } : branch,
  );
  return { ...step(node_key, ...exits), type: 'parallel', parallel: { branches: written } };
}

export const needing = (needed: number, node: any): any => ({ ...node, parallel: { ...node.parallel, needed } });

/** The first node is the entry. */
export function sketch([entry, ...rest]: any[]): Graph {
  return GraphSchema.parse({ nodes: [{ ...entry, flags: { ...entry.flags, is_entry: true } }, ...rest] });
}

export const check = (nodes: any[], limits?: Limits): Report => validate(sketch(nodes), limits);
