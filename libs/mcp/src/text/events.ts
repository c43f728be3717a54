import type { EventPage } from '#api';
import type { SessionEvent } from '#engine';
import { shortJson } from './lines.js';

/** An event's type, and the branch or node that it is about. */
export function eventName({ type, data }: SessionEvent): string {
  const { branch, node } = data as { branch?: string; node?: string };
  const about = type.startsWith('Branch') ? branch : node;
  return about === undefined ? type : `${type} ${about}`;
}

function historyLine({ seq, at, type, actor, actor_verified, data }: SessionEvent): string {
  const by = actor === null ? '' : ` by ${shortJson(actor)}${actor_verified ? '' : ' (claimed)'}`;
  return `${seq}. ${at} ${type}${by} ${shortJson(data)}`;
}

export function historyText({ events, next_cursor }: EventPage): string {
  const last = next_cursor === null ? 'No later events.' : `For more, call again with after: ${next_cursor}.`;
  return [...events.map(historyLine), last].join('\n');
}
