import { Maximize, Minus, Plus } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import type { Outline } from '#engine';
import { nodeTitle } from './captions.js';
import type { Camera } from './useCamera.js';

const ZOOM_STEP = 1.4;

export function GraphTools(props: {
  outline: Outline;
  camera: Camera;
  chosenKey: string;
  onGoTo: (key: string) => void;
}): ReactNode {
  const { outline, camera } = props;
  const choices = useMemo(
    () =>
      outline.nodes.map((node) => (
        <option key={node.path} value={node.key}>
          {nodeTitle(node)}
        </option>
      )),
    [outline],
  );
  return (
    <div className="graph-tools">
      <select aria-label="Go to a node" value={props.chosenKey} onChange={({ target }) => props.onGoTo(target.value)}>
        <option value="">Go to a node…</option>
        {choices}
      </select>
      <button className="icon" aria-label="Zoom in" onClick={() => camera.zoom(ZOOM_STEP)}>
        <Plus />
      </button>
      <button className="icon" aria-label="Zoom out" onClick={() => camera.zoom(1 / ZOOM_STEP)}>
        <Minus />
      </button>
      <button className="icon" aria-label="Show all" onClick={() => camera.showAll()}>
        <Maximize />
      </button>
    </div>
  );
}
