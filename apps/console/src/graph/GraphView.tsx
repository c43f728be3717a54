import { Panel, ReactFlow, ReactFlowProvider, useReactFlow, ViewportPortal } from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { outlineOf, type Graph } from '#engine';
import { Boundary } from '../ui/Boundary.js';
import { FlowBox, type FlowNode } from './Boxes.js';
import { isInView, LEAST_ZOOM, legibleView, wholeView } from './camera.js';
import { nodeTitle } from './captions.js';
import type { Size } from './lane.js';
import { drawingOf, type Box } from './layout.js';
import { Lines } from './Lines.js';
import { NodeCard } from './NodeCard.js';
import { OverlayContext, type Overlay } from './overlay.js';

interface Props {
  graph: Graph;
  overlay: Overlay;
  /** The key of a node to keep in view. */
  follow?: string;
}

const NODE_TYPES = { box: FlowBox };
const MOST_BOXES_DRAWN_UNSEEN = 300;
const PAN_STEPS: Record<string, [x: number, y: number]> = {
  ArrowLeft: [80, 0],
  ArrowRight: [-80, 0],
  ArrowUp: [0, 80],
  ArrowDown: [0, -80],
};

function flowNode(box: Box): FlowNode {
  const { id, x, y, width, height } = box;
  return {
    id,
    type: 'box',
    position: { x, y },
    width,
    height,
    measured: { width, height },
    handles: [],
    data: { box },
  };
}

function Canvas({ graph, overlay, follow }: Props): ReactNode {
  const flow = useReactFlow();
  const element = useRef<HTMLDivElement>(null);
  const outline = useMemo(() => outlineOf(graph), [graph]);
  const drawing = useMemo(() => drawingOf(outline), [outline]);
  const nodes = useMemo(() => drawing.boxes.map(flowNode), [drawing]);
  const [chosenKey, choose] = useState('');
  const chosen = outline.byKey.get(chosenKey);
  const hasMoved = useRef(false);

  const canvas = (): Size => element.current?.getBoundingClientRect() ?? drawing;
  const boxOf = (key?: string): Box | undefined => drawing.boxes.find((box) => 'node' in box && box.node.key === key);
  const show = (key?: string): void => {
    const box = boxOf(key);
    if (!box || isInView(box, flow.getViewport(), canvas())) return;
    void flow.setViewport(legibleView(drawing, box, canvas()));
  };
  const frame = useEffectEvent(() => {
    if (!hasMoved.current) void flow.setViewport(legibleView(drawing, boxOf(follow) ?? drawing.boxes[0], canvas()));
  });
  const showFollowed = useEffectEvent(() => show(follow));

  useEffect(() => {
    if (!flow.viewportInitialized || !element.current) return;
    const observer = new ResizeObserver(() => frame());
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [drawing, flow.viewportInitialized]);
  useEffect(() => showFollowed(), [follow]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') choose('');
    const step = PAN_STEPS[event.key];
    if (!step || (event.target as Element).closest('select, .node-card')) return;
    event.preventDefault();
    const { x, y, zoom } = flow.getViewport();
    void flow.setViewport({ x: x + step[0], y: y + step[1], zoom });
  };
  const choices = useMemo(
    () =>
      [...outline.byKey.values()].reverse().map((node) => (
        <option key={node.key} value={node.key}>
          {nodeTitle(node)}
        </option>
      )),
    [outline],
  );

  return (
    <div
      className="graph"
      role="region"
      aria-label="Graph"
      ref={element}
      onKeyDown={onKeyDown}
      onFocus={({ target }) => target.matches(':focus-visible') && target.dataset.node && show(target.dataset.node)}
    >
      <div className="graph-tools">
        <select
          aria-label="Go to a node"
          value={chosen?.key ?? ''}
          onChange={({ target: { value } }) => [choose, show].forEach((act) => act(value))}
        >
          <option value="">Go to a node…</option>
          {choices}
        </select>
        <button className="icon" aria-label="Zoom in" onClick={() => void flow.zoomIn()}>
          <Plus />
        </button>
        <button className="icon" aria-label="Zoom out" onClick={() => void flow.zoomOut()}>
          <Minus />
        </button>
        <button
          className="icon"
          aria-label="Show all"
          onClick={() => void flow.setViewport(wholeView(drawing, canvas()))}
        >
          <Maximize />
        </button>
      </div>
      <OverlayContext value={overlay}>
        <ReactFlow
          nodes={nodes}
          nodeTypes={NODE_TYPES}
          minZoom={LEAST_ZOOM}
          nodesDraggable={false}
          nodesConnectable={false}
          nodesFocusable={false}
          elementsSelectable={false}
          disableKeyboardA11y
          panActivationKeyCode={null}
          onlyRenderVisibleElements={nodes.length > MOST_BOXES_DRAWN_UNSEEN}
          onMove={(event) => (hasMoved.current ||= event !== null)}
          onNodeClick={(_, { data: { box } }) => choose('node' in box ? box.node.key : '')}
          onPaneClick={() => choose('')}
        >
          <ViewportPortal>
            <Lines drawing={drawing} />
          </ViewportPortal>
          {chosen && (
            <Panel position="bottom-left">
              <NodeCard key={chosen.key} node={chosen} onClose={() => choose('')} />
            </Panel>
          )}
        </ReactFlow>
      </OverlayContext>
    </div>
  );
}

export function GraphView(props: Props): ReactNode {
  return (
    <Boundary title="This graph cannot be drawn" resetOn={props.graph}>
      <ReactFlowProvider>
        <Canvas {...props} />
      </ReactFlowProvider>
    </Boundary>
  );
}
