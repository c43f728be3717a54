import { createContext } from 'react';
import type { Edge, GraphNode } from '#engine';
import type { State } from '../ui/State.js';

export interface Mark {
  state?: State;
  /** A few characters beside the state's icon, such as "2 of 3". */
  note?: string;
  /** On the path of the chosen finding. */
  traced?: boolean;
}

export interface JoinMark extends Mark {
  progress?: { completed: number; needed: number };
}

/** What a page shows on top of a graph: a session's progress, or a draft's findings. */
export interface Overlay {
  node(node: GraphNode): Mark;
  edges(edges: Edge[]): Mark;
  join(node: GraphNode): JoinMark;
}

export const PLAIN: Overlay = { node: () => ({}), edges: () => ({}), join: () => ({}) };

export const OverlayContext = createContext(PLAIN);
