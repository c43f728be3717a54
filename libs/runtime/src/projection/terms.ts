import { activePositions, type Session, unfinishedBranches, withoutItemKeys } from '#engine';

/** The term that every session has. */
export const ANY_SESSION = 'session';

export type TermKind = 'subject' | 'waiting_on' | 'node' | 'version' | 'storyline' | 'status' | 'agent';

export function term(kind: TermKind, value: string | number): string {
  return `${kind} ${value}`;
}

/** The nodes that a session stands on, or the terminal that it ended on. */
export function nodesOf(session: Session): string[] {
  if (session.status === 'active') return [...new Set(activePositions(session).map(({ node }) => node))];
  return session.root.node ? [session.root.node] : [];
}

export function waitsOf(session: Session): string[] {
  return unfinishedBranches(session.root.fork).map(({ address }) => address);
}

/** The terms that lists find a session by, each with whether its storyline's statistics count it. */
export type Terms = ReadonlyMap<string, boolean>;

export const NO_TERMS: Terms = new Map();

export function termsOf(session: Session): Terms {
  const terms = new Map<string, boolean>()
    .set(ANY_SESSION, false)
    .set(term('storyline', session.storyline), false)
    .set(term('version', session.version), false)
    .set(term('agent', session.agentName), false)
    .set(term('status', session.status), true);
  if (session.subject !== undefined) terms.set(term('subject', session.subject), false);
  if (session.status !== 'active') return session.root.node ? terms.set(term('node', session.root.node), false) : terms;
  for (const { node } of activePositions(session)) terms.set(term('node', node), true);
  for (const address of waitsOf(session)) {
    const drawn = withoutItemKeys(address);
    terms.set(term('waiting_on', drawn), true);
    // An item's key may be personal, and a counter outlives an erasure.
    if (drawn !== address) terms.set(term('waiting_on', address), false);
  }
  return terms;
}
