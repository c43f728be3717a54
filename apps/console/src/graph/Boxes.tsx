import type { Node, NodeProps } from '@xyflow/react';
import { Clock, CornerUpRight, Flag, Lock, Merge, OctagonX, RotateCcw, Sparkles, Split, Zap } from 'lucide-react';
import { use, type ReactNode } from 'react';
import type { Edge, GraphNode } from '#engine';
import { Meter } from '../ui/Meter.js';
import { StateIcon } from '../ui/State.js';
import { arrowCaption, hasLongTitle, jumpCaption, nodeTitle, stayCaption } from './captions.js';
import type { Box } from './layout.js';
import { OverlayContext, type Mark } from './overlay.js';
import type { Arrow } from './scopes.js';

export type FlowNode = Node<{ box: Box }, 'box'>;

function marked({ state, traced }: Mark): object {
  return { 'data-state': state, 'data-traced': traced || undefined };
}

function MarkIcon({ state, note }: Mark): ReactNode {
  return (
    state && (
      <span className="mark">
        {note}
        <StateIcon state={state} />
      </span>
    )
  );
}

function Stays({ node }: { node: GraphNode }): ReactNode {
  const stays = stayCaption(node);
  return (
    stays && (
      <span className="stays" title={stays}>
        <RotateCcw aria-label="stays on" role="img" />
        <span className="clip">{stays}</span>
      </span>
    )
  );
}

function Tags({ node: { key, definition } }: { node: GraphNode }): ReactNode {
  return (
    <>
      {definition.title && <code className="clip">{key}</code>}
      {definition.flags?.is_entry && <span className="entry">Start</span>}
    </>
  );
}

function NodeBox({ node }: { node: GraphNode }): ReactNode {
  const mark = use(OverlayContext).node(node);
  const aborts = node.definition.flags?.is_abort;
  return (
    <button className={`box ${node.role}`} data-node={node.key} title={nodeTitle(node)} {...marked(mark)}>
      <span className="row">
        {node.role === 'terminal' &&
          (aborts ? <OctagonX role="img" aria-label="Aborts:" /> : <Flag role="img" aria-label="Ends:" />)}
        <b className={hasLongTitle(node) ? 'two-lines' : 'clip'}>{nodeTitle(node)}</b>
      </span>
      <span className="row">
        <Tags node={node} />
        <MarkIcon {...mark} />
      </span>
      <Stays node={node} />
    </button>
  );
}

function ForkBar({ node }: { node: GraphNode }): ReactNode {
  const mark = use(OverlayContext).node(node);
  return (
    <button className="box bar" data-node={node.key} title={nodeTitle(node)} {...marked(mark)}>
      <Split role="img" aria-label="Fork:" />
      <b className="clip">{nodeTitle(node)}</b>
      <Tags node={node} />
      <Stays node={node} />
      <MarkIcon {...mark} />
    </button>
  );
}

function JoinBar({ node }: { node: GraphNode }): ReactNode {
  const { progress, ...mark } = use(OverlayContext).join(node);
  const needed = node.definition.parallel?.needed;
  return (
    <div className="box bar join" data-join={node.key} {...marked(mark)}>
      <Merge aria-hidden />
      <b>Join</b>
      <span className="muted clip">{needed === undefined ? 'waits for all' : `waits for any ${needed}`}</span>
      {progress && <Meter {...progress} />}
      <MarkIcon {...mark} />
    </div>
  );
}

function Jump({ edge }: { edge: Edge }): ReactNode {
  const mark = use(OverlayContext).edges([edge]);
  return (
    <div className="box jump" title={jumpCaption(edge)} {...marked(mark)}>
      <CornerUpRight role="img" aria-label="Goes to" />
      <span className="clip">{jumpCaption(edge)}</span>
    </div>
  );
}

const KIND_ICONS = { ai: Sparkles, rule: Zap, timeout: Clock, manual: undefined };

function Label({ arrow }: { arrow: Arrow }): ReactNode {
  const mark = use(OverlayContext).edges(arrow.edges);
  const { name, terms } = arrowCaption(arrow);
  const [edge] = arrow.edges;
  const exit = edge.effect === 'branch' || edge.effect === 'join' ? undefined : edge.definition;
  const Icon = exit?.roles ? Lock : KIND_ICONS[exit?.kind ?? 'manual'];
  return (
    <div className="label" data-effect={edge.effect} title={`${name} ${terms}`} {...marked(mark)}>
      <span className="row">
        {mark.state && mark.state !== 'visited' ? <StateIcon state={mark.state} /> : Icon && <Icon aria-hidden />}
        <span className="clip">{name}</span>
        {mark.note && <b>{mark.note}</b>}
      </span>
      {terms && <small className="clip">{terms}</small>}
    </div>
  );
}

export function FlowBox({ data: { box } }: NodeProps<FlowNode>): ReactNode {
  switch (box.kind) {
    case 'node':
      return <NodeBox node={box.node} />;
    case 'fork':
      return <ForkBar node={box.node} />;
    case 'join':
      return <JoinBar node={box.node} />;
    case 'jump':
      return <Jump edge={box.edge} />;
    case 'label':
      return <Label arrow={box.arrow} />;
  }
}
