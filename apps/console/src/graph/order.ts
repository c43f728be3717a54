/**
 * Numbers the vertices from the top of a drawing down, going by `starts` in turn.
 * Only a link that closes a loop leads to a number that is not higher.
 */
export function downwardOrder<Vertex>(starts: Vertex[], links: { from: Vertex; to: Vertex }[]): Map<Vertex, number> {
  const outgoing = Map.groupBy(links, ({ from }) => from);
  const seen = new Set<Vertex>();
  const finished: Vertex[] = [];
  const visit = (vertex: Vertex): void => {
    if (seen.has(vertex)) return;
    seen.add(vertex);
    for (const { to } of outgoing.get(vertex) ?? []) visit(to);
    finished.push(vertex);
  };
  starts.forEach(visit);
  return new Map(finished.reverse().map((vertex, index) => [vertex, index]));
}
