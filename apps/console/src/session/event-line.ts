import {
  ArrowRight,
  Ban,
  Braces,
  CircleCheck,
  CircleMinus,
  CirclePlay,
  CirclePlus,
  Clock,
  Eraser,
  Flag,
  Merge,
  MessageSquare,
  OctagonX,
  Play,
  RotateCcw,
  ShieldX,
  Sparkles,
  Split,
  Zap,
  type LucideIcon,
} from 'lucide-react';
import { quoteAll, type SessionEvent } from '#engine';
import type { State } from '../ui/State.js';

interface EventLine {
  Icon: LucideIcon;
  state?: State;
  title: string;
  /** The node, branch or exit that it is about. */
  about?: string;
  detail?: string;
  /** A person's or a model's own words. */
  words?: string | null;
}

const EXIT_KINDS = {
  manual: { Icon: ArrowRight, title: 'Exit taken' },
  ai: { Icon: ArrowRight, title: 'Exit taken' },
  rule: { Icon: Zap, title: 'Rule fired' },
  timeout: { Icon: Clock, title: 'Timeout' },
};

export function eventLine({ type, data }: SessionEvent): EventLine {
  switch (type) {
    case 'SessionStarted':
      return { Icon: Play, title: 'Session started', about: `${data.storyline} v${data.version}` };
    case 'ForkOpened':
      return {
        Icon: Split,
        title: 'Fork opened',
        about: data.node,
        detail: `Needs ${data.needed} of ${quoteAll(data.branches)}`,
      };
    case 'BranchEntered':
      return { Icon: CirclePlay, state: 'active', title: 'Branch entered', about: data.branch };
    case 'BranchCompleted':
      return { Icon: CircleCheck, state: 'completed', title: 'Branch completed', about: data.branch };
    case 'BranchCancelled':
      return { Icon: Ban, title: 'Branch cancelled', about: data.branch };
    case 'BranchReopened':
      return { Icon: RotateCcw, state: 'warning', title: 'Branch reopened', about: data.branch, words: data.reason };
    case 'BranchAdded':
      return { Icon: CirclePlus, title: 'Branch added', about: data.branch };
    case 'BranchRemoved':
      return { Icon: CircleMinus, title: 'Branch removed', about: data.branch };
    case 'ExitTaken': {
      const way = data.to === null ? `Stays on ${data.node}` : `${data.node} → ${data.to}`;
      const detail = [way, data.branch && `in ${data.branch}`, data.left_fork && `leaving the fork ${data.left_fork}`];
      return {
        ...EXIT_KINDS[data.kind ?? 'manual'],
        about: data.exit,
        detail: detail.filter(Boolean).join(' '),
        words: data.reason,
      };
    }
    case 'JoinFired':
      return { Icon: Merge, state: 'completed', title: 'Join fired', about: `${data.node} → ${data.to}` };
    case 'SessionCompleted':
      return { Icon: Flag, state: 'completed', title: 'Session completed', about: data.node };
    case 'SessionAborted':
      return { Icon: OctagonX, state: 'aborted', title: 'Session aborted', about: data.node };
    case 'SessionCancelled':
      return { Icon: Ban, title: 'Session cancelled', words: data.reason };
    case 'DataChanged':
      return { Icon: Braces, title: 'Data changed', detail: JSON.stringify(data.patch) };
    case 'CommandRefused':
      return { Icon: ShieldX, state: 'error', title: `${data.command} refused`, about: data.code, detail: data.detail };
    case 'InputReceived':
      return { Icon: MessageSquare, title: 'Message received', about: data.branch, words: data.text };
    case 'InputJudged':
      return { Icon: Sparkles, title: 'Message judged', about: data.verdict, detail: data.model, words: data.reason };
    case 'SessionErased':
      return { Icon: Eraser, title: 'Session erased', detail: `Events 1 to ${data.last_seq} were removed.` };
  }
}
