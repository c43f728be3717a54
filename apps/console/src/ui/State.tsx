import {
  Ban,
  Check,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CirclePlay,
  Eraser,
  OctagonX,
  PencilLine,
  TriangleAlert,
} from 'lucide-react';
import type { ReactNode } from 'react';

/** Each state has a shape of its own, so that none is told by colour alone. */
const ICONS = {
  pending: CircleDashed,
  active: CirclePlay,
  completed: CircleCheck,
  visited: Check,
  cancelled: Ban,
  aborted: OctagonX,
  erased: Eraser,
  error: CircleAlert,
  warning: TriangleAlert,
  draft: PencilLine,
};

export type State = keyof typeof ICONS;

export function StateIcon({ state }: { state: State }): ReactNode {
  const Icon = ICONS[state];
  return <Icon className="state" data-state={state} role="img" aria-label={state} />;
}

export function Badge({ state, children = state }: { state: State; children?: ReactNode }): ReactNode {
  const Icon = ICONS[state];
  return (
    <span className="badge" data-state={state}>
      <Icon aria-hidden />
      {children}
    </span>
  );
}
