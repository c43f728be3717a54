import type { Timeline } from '#api';
import { quote, quoteAll, type SessionEvent } from '#engine';
import { type EventStore, openRecord } from '#event-store';
import { eventsOf, type SessionRecord } from '../records.js';
import { againIfErased, historyOf } from './history.js';

type Stay = Timeline['branches'][number];

const LONGEST_REASON = 1_000;

/** A timeline is one answer, so its entries are bounded. The events keep the whole text. */
function shortened(reason: string): string {
  return reason.length > LONGEST_REASON
    ? `${Array.from(reason.slice(0, LONGEST_REASON)).slice(0, -1).join('')}…`
    : reason;
}

function inBranch(branch: string | null | undefined): string {
  return branch ? ` in branch ${quote(branch)}` : '';
}

function summarize({ type, data }: SessionEvent): string {
  switch (type) {
    case 'SessionStarted':
      return `Started on ${quote(data.node)}, in version ${data.version} of ${quote(data.storyline)}.`;
    case 'ForkOpened': {
      const kept = data.completed?.length ? ` Complete from last time: ${quoteAll(data.completed)}.` : '';
      return `Opened the fork at ${quote(data.node)}, which needs ${data.needed} of: ${quoteAll(data.branches)}.${kept}`;
    }
    case 'BranchEntered':
      return `Entered branch ${quote(data.branch)} at ${quote(data.node)}.`;
    case 'BranchCompleted':
      return `Completed branch ${quote(data.branch)}.`;
    case 'BranchCancelled':
      return `Cancelled branch ${quote(data.branch)}.`;
    case 'BranchReopened':
      return `Reopened branch ${quote(data.branch)}.`;
    case 'BranchAdded':
      return `The data now requires branch ${quote(data.branch)}.`;
    case 'BranchRemoved':
      return `The data no longer requires branch ${quote(data.branch)}.`;
    case 'ExitTaken': {
      const exit = `${data.kind === 'rule' || data.kind === 'timeout' ? data.kind : 'exit'} ${quote(data.exit)}`;
      const left =
        data.left_fork === undefined ? '' : `, leaving the fork at ${quote(data.left_fork)} without its join`;
      const to = data.to === null ? 'and stayed' : `to ${quote(data.to)}`;
      return `Took ${exit} of ${quote(data.node)}${inBranch(data.branch)} ${to}${left}.`;
    }
    case 'JoinFired':
      return `The join at ${quote(data.node)} fired, and went on to ${quote(data.to)}.`;
    case 'SessionCompleted':
      return `Completed at ${quote(data.node)}.`;
    case 'SessionAborted':
      return `Aborted at ${quote(data.node)}.`;
    case 'SessionCancelled':
      return 'Cancelled the session.';
    case 'DataChanged':
      return `Changed the data: ${quoteAll(Object.keys(data.patch))}.`;
    case 'CommandRefused': {
      const exit = data.exit === undefined ? '' : ` ${quote(data.exit)}`;
      const node = data.node === undefined ? '' : ` on ${quote(data.node)}`;
      return `Refused ${data.command}${exit}${node}${inBranch(data.branch)} (${data.code}). ${data.detail}`;
    }
    case 'InputReceived':
      return `Received a message${inBranch(data.branch)}: ${quote(data.text)}`;
    case 'InputJudged': {
      const verdicts = { moved: 'moved the session on', stayed: 'moved nothing', failed: 'failed, and moved nothing' };
      return `The judge (${data.model}) read message ${data.input} and ${verdicts[data.verdict]}.`;
    }
    case 'SessionErased':
      return `Erased the ${data.last_seq} events before this one.`;
  }
}

const ENDINGS: Partial<Record<SessionEvent['type'], Stay['outcome']>> = {
  BranchCompleted: 'completed',
  BranchCancelled: 'cancelled',
  BranchRemoved: 'removed',
};

/** Who did what, when and on what grounds, and how long each branch took. */
export function timeline(store: EventStore, sessionId: string): Promise<Timeline> {
  return againIfErased(() => tell(store, sessionId));
}

async function tell(store: EventStore, sessionId: string): Promise<Timeline> {
  const told: Timeline = { session_id: sessionId, entries: [], branches: [] };
  const open = new Map<string, Stay>();

  const track = (event: SessionEvent, branch: string): void => {
    const { type, at, actor } = event;
    const [stay, outcome] = [open.get(branch), ENDINGS[type]];
    if (type === 'BranchEntered') {
      const entered: Stay = {
        branch,
        entered_at: at,
        ended_at: null,
        outcome: 'active',
        duration_ms: null,
        ended_by: null,
      };
      open.set(branch, entered);
      told.branches.push(entered);
    } else if (stay && outcome) {
      const duration_ms = Date.parse(at) - Date.parse(stay.entered_at);
      Object.assign(stay, { ended_at: at, outcome, duration_ms, ended_by: actor });
      open.delete(branch);
    }
  };

  for await (const page of historyOf(store, sessionId)) {
    for (const stored of page) {
      const record = openRecord<SessionRecord>(stored);
      const events = eventsOf(record, stored.hash);
      // A command's reason is told once: on the event that carries it, else on its first.
      const isCarried = events.some(({ data }) => 'reason' in data && data.reason);
      for (const event of events) {
        const { seq, at, type, actor, actor_verified, claimed_actor, data } = event;
        const given =
          !isCarried && seq === record.seq && 'reason' in record.command ? record.command.reason : undefined;
        const reason = ('reason' in data ? data.reason : undefined) ?? given;
        told.entries.push({
          ...{ seq, at, type, actor, summary: summarize(event) },
          ...(actor_verified && { actor_verified }),
          ...(claimed_actor !== undefined && { claimed_actor }),
          ...(reason !== undefined && { reason: shortened(reason) }),
        });
        if ('branch' in data && data.branch) track(event, data.branch);
      }
    }
  }
  return told;
}
