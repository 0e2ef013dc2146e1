// What a node is called in the graph, and how large that makes it. A source or sink goes by the name of its topic.

import {plainName} from './format.js';

export const PADDING = 9;
const HEIGHT = 42;
const MAX_TEXT_WIDTH = 190;
/** The second line holds a rate, and beside it the node's role or the sign of a store. */
const MIN_WIDTH = 88;
const MIN_TOPIC_WIDTH = 112;

/** The font is that of graph.css. */
const ruler = Object.assign(document.createElement('canvas').getContext('2d'), {font: '600 12px system-ui, sans-serif'});
const widthOf = text => ruler.measureText(text).width;

/** Names that share a prefix differ at their ends, so the start is what gives way. */
function shortened(text) {
  const characters = [...text];
  let shown = text;
  for (let cut = 1; widthOf(shown) > MAX_TEXT_WIDTH; cut++) shown = `…${characters.slice(cut).join('')}`;
  return shown;
}

/** Leaves out the application's id, with which its own topics begin. */
function nameOf(node, applicationId) {
  if (node.kind === 'PROCESSOR') return plainName(node.name);
  if (node.topics.length === 0) return 'any topic';
  return node.internal
    ? plainName(node.topics[0].replace(`${applicationId}-`, '')
      .replace(/^K[A-Z-]+-0*(\d+)-repartition$/, 'repartition $1').replace(/-repartition$/, ''))
    : node.topics.map(topic => topic.replace(`${applicationId}.`, '')).join(', ');
}

let names = new Map();

/** Learns the nodes of the topology, for nameOfNode. */
export function nameNodes({topology, applicationId}) {
  names = new Map(topology.map(node => [node.name, nameOf(node, applicationId)]));
}

/** What the graph calls a node. Any other name, such as a store's, stays as it is. */
export const nameOfNode = name => names.get(name) ?? name;

export function labelled(node, applicationId) {
  const label = shortened(nameOf(node, applicationId));
  const role = node.kind === 'PROCESSOR' ? '' : node.internal ? 'internal' : node.kind === 'SOURCE' ? 'input' : 'output';
  const width = Math.max(role ? MIN_TOPIC_WIDTH : MIN_WIDTH, Math.ceil(widthOf(label)) + 2 * PADDING);
  return {...node, label, role, width, height: HEIGHT};
}
