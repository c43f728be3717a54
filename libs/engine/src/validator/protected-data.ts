import { formatPath } from '../schema/parse.js';
import type { Graph } from '../schema/storyline.js';
import { quote } from '../wording.js';
import type { Findings } from './findings.js';

function problemOf(path: string): string | undefined {
  const segments = path.split('.');
  if (segments.includes('')) return 'has an empty segment';
  if (/[[\]]/.test(path)) return 'has brackets, which would be read as part of a key';
  if (segments.some((segment) => segment !== '*' && segment.includes('*'))) return 'has a "*" inside a segment';
  if (segments.some((segment) => segment !== segment.trim())) return 'has a space at the edge of a segment';
  return undefined;
}

function repair(path: string): string {
  const segments = path.split(/[.[\]]/).map((segment) => (segment.includes('*') ? '*' : segment.trim()));
  return segments.filter(Boolean).join('.') || 'review.approved';
}

export function checkProtectedData(graph: Graph, findings: Findings): void {
  for (const path of Object.keys(graph.protected_data ?? {})) {
    const problem = problemOf(path);
    if (!problem) continue;
    findings.error({
      code: 'invalid_protected_data',
      path: formatPath(['protected_data', path]),
      message: `The protected path ${quote(path)} ${problem}, so it would not protect what it seems to.`,
      hint: `Write keys joined by dots, with "*" alone for any key or item, such as ${quote(repair(path))}.`,
    });
  }
}
