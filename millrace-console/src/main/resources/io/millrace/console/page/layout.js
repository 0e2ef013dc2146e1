// Places the topology's nodes, from left to right unless that makes them too small.

export const READABLE_SCALE = 0.75;

/** A topic that one part writes and another reads joins the two. */
function edgesOf(topology) {
  const sources = topology.filter(node => node.kind === 'SOURCE');
  return topology.flatMap(node => node.kind === 'SINK'
    ? sources.filter(source => source.topics.includes(node.topics[0])).map(source => ({from: node.name, to: source.name, viaTopic: true}))
    : node.children.map(child => ({from: node.name, to: child, viaTopic: false})));
}

function place(topology, rankdir) {
  // The library keeps its nodes in plain objects, where a name such as "constructor" would go astray.
  const ids = new Map(topology.map((node, index) => [node.name, `n${index}`]));
  const parts = [...new Set(topology.map(node => node.subtopology))];
  const edges = edgesOf(topology);
  const graph = new dagre.graphlib.Graph({compound: true});
  graph.setGraph({rankdir, nodesep: 12, edgesep: 18, ranksep: rankdir === 'LR' ? 30 : 22, marginx: 14, marginy: 16});
  for (const part of parts) graph.setNode(`p${part}`, {});
  for (const {name, subtopology, width, height} of topology) {
    graph.setNode(ids.get(name), {width, height}).setParent(ids.get(name), `p${subtopology}`);
  }
  for (const edge of edges) graph.setEdge(ids.get(edge.from), ids.get(edge.to), {});
  dagre.layout(graph);
  const corner = ({x, y, width, height}) => ({x: x - width / 2, y: y - height / 2, width, height});
  return {
    width: graph.graph().width,
    height: graph.graph().height,
    across: rankdir === 'LR',
    parts: parts.map(part => ({part, ...corner(graph.node(`p${part}`))})),
    boxes: new Map(topology.map(node => [node.name, corner(graph.node(ids.get(node.name)))])),
    edges: edges.map(edge => ({...edge, points: graph.edge(ids.get(edge.from), ids.get(edge.to)).points})),
  };
}

export function layOut(topology, width, height) {
  const scale = layout => Math.min(1, width / layout.width, height / layout.height);
  const across = place(topology, 'LR');
  if (scale(across) >= READABLE_SCALE) return across;
  const down = place(topology, 'TB');
  return scale(across) >= scale(down) ? across : down;
}
