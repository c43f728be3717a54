import { useReactFlow } from '@xyflow/react';
import { useEffect, useEffectEvent, useRef, type RefObject } from 'react';
import { isInView, legibleView, wholeView } from './camera.js';
import type { Size } from './lane-layout.js';
import type { Box, Drawing } from './layout.js';

/** Both are node keys. */
export interface Subjects {
  /** Kept in view until the user moves the graph. */
  follow?: string;
  /** Brought into view whenever it changes. */
  reveal?: string;
}

export interface Camera {
  element: RefObject<HTMLDivElement | null>;
  /** From now on the graph stays where the user puts it. */
  handOver: () => void;
  show: (key: string | undefined) => void;
  showAll: () => void;
  zoom: (factor: number) => void;
  pan: (x: number, y: number) => void;
}

export function useCamera(drawing: Drawing, { follow, reveal }: Subjects): Camera {
  const flow = useReactFlow();
  const element = useRef<HTMLDivElement>(null);
  const isUsers = useRef(false);
  const canvas = (): Size => element.current?.getBoundingClientRect() ?? drawing;
  const boxOf = (key?: string): Box | undefined => drawing.boxes.find((box) => 'node' in box && box.node.key === key);
  const bringIntoView = (key?: string): void => {
    const box = boxOf(key);
    if (box && !isInView(box, flow.getViewport(), canvas())) void flow.setViewport(legibleView(drawing, box, canvas()));
  };

  const frame = useEffectEvent(() => {
    const subject = boxOf(reveal ?? follow) ?? drawing.boxes[0];
    if (!isUsers.current) void flow.setViewport(legibleView(drawing, subject, canvas()));
  });
  useEffect(() => {
    if (!flow.viewportInitialized || !element.current) return;
    const observer = new ResizeObserver(() => frame());
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [drawing, flow.viewportInitialized]);
  const onSubject = useEffectEvent(() => bringIntoView(isUsers.current ? reveal : (reveal ?? follow)));
  useEffect(() => onSubject(), [follow, reveal]);

  const byUser =
    <Given extends unknown[]>(move: (...given: Given) => unknown) =>
    (...given: Given): void => {
      isUsers.current = true;
      move(...given);
    };
  return {
    element,
    handOver: byUser(() => undefined),
    show: byUser(bringIntoView),
    showAll: byUser(() => flow.setViewport(wholeView(drawing, canvas()))),
    zoom: byUser((factor: number) => flow.zoomTo(flow.getZoom() * factor)),
    pan: byUser((byX: number, byY: number) => {
      const { x, y, zoom } = flow.getViewport();
      return flow.setViewport({ x: x + byX, y: y + byY, zoom });
    }),
  };
}
