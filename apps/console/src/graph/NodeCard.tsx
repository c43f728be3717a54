import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { edgesOf, type Edge, type GraphNode } from '#engine';
import { Paged } from '../ui/Paged.js';
import { edgeName, edgeTerms, nodeTitle } from './captions.js';

function destination({ effect, definition: { to_node_key: to } }: Edge): string {
  if (effect === 'stay') return 'stays here';
  return `${{ branch: 'branch', join: 'join', leave: 'leaves the fork', move: '', ignored: '' }[effect]} → ${to ?? '?'}`;
}

function EdgeLine({ edge }: { edge: Edge }): ReactNode {
  const exit = edge.effect === 'branch' ? undefined : edge.definition;
  const terms = [...edgeTerms(edge), ...(exit?.set ? [`sets ${JSON.stringify(exit.set)}`] : [])];
  return (
    <li>
      <b>{edgeName(edge)}</b> <span className="muted">{destination(edge)}</span>
      {exit?.ai_criteria && <p className="muted">{exit.ai_criteria}</p>}
      {terms.length > 0 && <code className="block">{terms.join('\n')}</code>}
    </li>
  );
}

/** All that the graph has no room to say about a node. */
export function NodeCard({ node, onClose }: { node: GraphNode; onClose: () => void }): ReactNode {
  return (
    <section className="node-card" aria-label="Chosen node" tabIndex={0}>
      <header className="row">
        <b>{nodeTitle(node)}</b>
        <code className="muted">{node.key}</code>
        <button className="quiet icon end" aria-label="Close" onClick={onClose}>
          <X />
        </button>
      </header>
      {node.definition.task && <p className="prose">{node.definition.task}</p>}
      <Paged items={edgesOf(node)} render={(edge) => <EdgeLine key={edge.path} edge={edge} />} />
    </section>
  );
}
