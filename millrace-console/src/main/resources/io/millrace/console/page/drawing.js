// Draws a laid-out topology.

import {svg} from './dom.js';
import {PADDING} from './labels.js';

const CYLINDER = 'M0 2a5 2 0 0 0 10 0a5 2 0 0 0-10 0v7a5 2 0 0 0 10 0v-7';

function drawNode({name, label, role, topics, stores}, {x, y, width, height}) {
  const figure = svg('text', {class: 'rate', x: PADDING, y: 33});
  const element = svg('g', {class: `node ${role}`, transform: `translate(${x} ${y})`, 'data-name': name, tabindex: 0, role: 'button'},
    svg('title', {}, [name, ...topics, ...stores].join('\n')),
    svg('rect', {width, height, rx: 7}),
    svg('text', {class: 'label', x: PADDING, y: 17}, label),
    figure,
    svg('text', {class: 'role', x: width - PADDING, y: 33}, role),
    stores.length === 0 ? null : svg('path', {class: 'store', d: CYLINDER, transform: `translate(${width - 19} 24)`}));
  return {element, figure};
}

/** From the middle of one node's far side to the middle of the other's near side, with curves between the layout's points. */
function route({from, to, points}, {boxes, across}) {
  const [along, aside, length, breadth] = across ? ['x', 'y', 'width', 'height'] : ['y', 'x', 'height', 'width'];
  const forward = boxes.get(from)[along] < boxes.get(to)[along];
  const side = (box, far) => [box[along] + (far ? box[length] : 0), box[aside] + box[breadth] / 2];
  const bends = points.length > 3 ? points.slice(1, -1).map(point => [point[along], point[aside]]) : [];
  const stops = [side(boxes.get(from), forward), ...bends, side(boxes.get(to), !forward)];
  const at = (a, b) => across ? `${a},${b}` : `${b},${a}`;
  return stops.map(([a, b], index) => {
    if (index === 0) return `M${at(a, b)}`;
    const [lastA, lastB] = stops[index - 1];
    return `C${at((lastA + a) / 2, lastB)} ${at((lastA + a) / 2, b)} ${at(a, b)}`;
  }).join('');
}

const drawPart = ({part, ...box}) => svg('g', {class: 'part'},
  svg('rect', {...box, rx: 10}),
  svg('text', {x: box.x + 6, y: box.y - 3}, part < 0 ? 'global stores' : `sub-topology ${part}`));

export function draw(topology, layout) {
  const nodes = new Map(topology.map(node => [node.name, drawNode(node, layout.boxes.get(node.name))]));
  const edges = layout.edges.map(edge =>
    ({...edge, element: svg('path', {class: edge.viaTopic ? 'edge via-topic' : 'edge', d: route(edge, layout)})}));
  const element = svg('g', {},
    svg('marker', {id: 'arrow', viewBox: '0 0 6 6', refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, markerUnits: 'userSpaceOnUse', orient: 'auto'},
      svg('path', {d: 'M0 0L6 3L0 6z'})),
    layout.parts.map(drawPart),
    edges.map(edge => edge.element),
    [...nodes.values()].map(node => node.element));
  return {element, nodes, edges};
}
