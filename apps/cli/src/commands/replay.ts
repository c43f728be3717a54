import { type Moment, numberFrom, type Timeline } from '#api';
import { type StoreOptions, withStorylines } from '../connect.js';
import { printJson, printLines, tableLines } from '../print.js';
import { viewLines } from '../view-lines.js';

type Options = StoreOptions & { seq?: string; at?: string; timeline?: boolean; json?: boolean };

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1_000],
] as const;

function duration(ms: number): string {
  const unit = UNITS.find(([, size]) => ms >= size);
  return unit ? `${(ms / unit[1]).toFixed(1)} ${unit[0]}` : `${ms} ms`;
}

function actorOf({ actor, actor_verified, claimed_actor }: Timeline['entries'][number]): string {
  if (actor === null) return '-';
  if (!actor_verified) return `${actor} (claimed)`;
  return claimed_actor === undefined ? actor : `${actor} (claims ${claimed_actor})`;
}

function timelineLines({ entries, branches }: Timeline): string[] {
  const events = entries.map((entry) => {
    const what = entry.reason === undefined ? entry.summary : `${entry.summary} Reason: ${entry.reason}`;
    return [String(entry.seq), entry.at, actorOf(entry), what];
  });
  const stays = branches.map(({ branch, entered_at, outcome, duration_ms, ended_by }) => [
    branch,
    entered_at,
    outcome,
    duration_ms === null ? '' : duration(duration_ms),
    ended_by ?? '',
  ]);
  return [
    ...tableLines([['SEQ', 'TIME', 'ACTOR', 'WHAT HAPPENED'], ...events]),
    ...(stays.length === 0
      ? []
      : ['', ...tableLines([['BRANCH', 'ENTERED', 'OUTCOME', 'TOOK', 'ENDED BY'], ...stays])]),
  ];
}

/** `storylines replay SESSION_ID`. */
export async function run(sessionId: string, options: Options): Promise<number> {
  const moment = { seq: numberFrom(options.seq), at: options.at } as Moment;
  const answer = await withStorylines(options, {}, async (it) =>
    options.timeline ? it.timeline(sessionId) : it.replay(sessionId, moment),
  );
  if (options.json) printJson(answer);
  else printLines('entries' in answer ? timelineLines(answer) : viewLines(answer));
  return 0;
}
