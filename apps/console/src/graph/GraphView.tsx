import { Panel, ReactFlow, ReactFlowProvider, useViewportStore, ViewportPortal } from '@xyflow/react';
import { useMemo, useState, type FocusEvent, type KeyboardEvent, type ReactNode } from 'react';
import { outlineOf, type Graph } from '#engine';
import { Boundary } from '../ui/Boundary.js';
import { FlowBox, type FlowNode } from './Boxes.js';
import { LEAST_ZOOM } from './camera.js';
import { GraphTools } from './GraphTools.js';
import { drawingOf, type Box } from './layout.js';
import { Lines } from './Lines.js';
import { NodeCard } from './NodeCard.js';
import { OverlayContext, type Overlay } from './overlay.js';
import { useCamera, type Subjects } from './useCamera.js';

interface Props extends Subjects {
  graph: Graph;
  overlay: Overlay;
  /** The wheel scrolls the page, and does not zoom. */
  letsPageScroll?: boolean;
}

const NODE_TYPES = { box: FlowBox };
const MOST_BOXES_DRAWN_UNSEEN = 300;
/** Below this zoom a large graph leaves out its labels, which are two thirds of its boxes and cannot be read. */
const LEAST_LABELLED_ZOOM = 0.3;
const PAN_STEPS: Record<string, [x: number, y: number]> = {
  ArrowLeft: [80, 0],
  ArrowRight: [-80, 0],
  ArrowUp: [0, 80],
  ArrowDown: [0, -80],
};

/** React Flow must mount a node to measure it and find its handles, unless it is given both. */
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

function Canvas({ graph, overlay, letsPageScroll, ...subjects }: Props): ReactNode {
  const outline = useMemo(() => outlineOf(graph), [graph]);
  const drawing = useMemo(() => drawingOf(outline), [outline]);
  const camera = useCamera(drawing, subjects);
  const [chosenKey, choose] = useState('');
  const chosen = outline.byKey.get(chosenKey);
  const isLarge = drawing.boxes.length > MOST_BOXES_DRAWN_UNSEEN;
  const isFar = useViewportStore(({ transform }) => isLarge && transform[2] < LEAST_LABELLED_ZOOM);
  const plainNodes = useMemo(
    () => drawing.boxes.filter(({ kind }) => !isFar || kind !== 'label').map(flowNode),
    [drawing, isFar],
  );
  const nodes = useMemo(
    () => plainNodes.map((node) => (node.id === chosen?.path ? { ...node, className: 'chosen' } : node)),
    [plainNodes, chosen],
  );

  const goTo = (key = ''): void => {
    choose(key);
    camera.show(key);
  };
  const onBoxClick = (box: Box): void => {
    if (box.kind === 'jump') goTo(box.edge.target?.key);
    else choose(box.kind === 'label' ? box.arrow.edges[0].owner.key : box.node.key);
  };
  const onFocus = ({ target }: FocusEvent<HTMLElement>): void => {
    if (target.dataset.node && target.matches(':focus-visible')) camera.show(target.dataset.node);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') choose('');
    const step = PAN_STEPS[event.key];
    if (!step || event.altKey || (event.target as Element).closest('select, .node-card')) return;
    event.preventDefault();
    camera.pan(...step);
  };

  return (
    <div
      className="graph"
      role="region"
      aria-label="Graph"
      ref={camera.element}
      onKeyDown={onKeyDown}
      onFocus={onFocus}
    >
      <GraphTools outline={outline} camera={camera} chosenKey={chosen?.key ?? ''} onGoTo={goTo} />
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
          preventScrolling={!letsPageScroll}
          onlyRenderVisibleElements={isLarge}
          onMove={(byHand) => byHand && camera.handOver()}
          onNodeClick={(_, { data }) => onBoxClick(data.box)}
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
