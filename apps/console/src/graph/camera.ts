import { getViewportForBounds, type Viewport } from '@xyflow/react';
import type { Rect, Size } from './lane-layout.js';

export const LEAST_ZOOM = 0.04;
const LEAST_LEGIBLE_ZOOM = 0.5;
const CLOSE_ZOOM = 0.8;
const MARGIN = 24;

export function wholeView(drawing: Size, { width, height }: Size): Viewport {
  const padding = { x: `${MARGIN}px`, top: '52px', bottom: `${MARGIN}px` } as const;
  return getViewportForBounds({ x: 0, y: 0, ...drawing }, width, height, LEAST_ZOOM, 1.1, padding);
}

/** The whole drawing if it can be read at that size, else the part around `subject`. */
export function legibleView(drawing: Size, subject: Rect | undefined, canvas: Size): Viewport {
  const whole = wholeView(drawing, canvas);
  if (whole.zoom >= LEAST_LEGIBLE_ZOOM || !subject) return whole;
  const offset = (start: number, length: number, total: number, room: number, margin: number): number => {
    const slack = room - total * CLOSE_ZOOM;
    const centred = room / 2 - (start + Math.min(length, room) / 2) * CLOSE_ZOOM;
    return slack > 2 * margin ? slack / 2 : Math.min(Math.max(centred, slack - MARGIN), margin);
  };
  return {
    x: offset(subject.x, subject.width, drawing.width, canvas.width, MARGIN),
    y: offset(subject.y, subject.height, drawing.height, canvas.height, 2.5 * MARGIN),
    zoom: CLOSE_ZOOM,
  };
}

export function isInView(box: Rect, { x, y, zoom }: Viewport, canvas: Size): boolean {
  const [left, top] = [box.x * zoom + x, box.y * zoom + y];
  const fits = left >= 0 && top >= 0 && left + 100 * zoom <= canvas.width && top + box.height * zoom <= canvas.height;
  return fits && zoom >= LEAST_LEGIBLE_ZOOM;
}
