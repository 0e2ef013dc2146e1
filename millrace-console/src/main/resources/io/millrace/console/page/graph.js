// The topology with its live rates, the nodes that the diagnosis names, and the details of the chosen one.

import {byId, html, show} from './dom.js';
import {draw} from './drawing.js';
import {counted, rate} from './format.js';
import {labelled, nameOfNode} from './labels.js';
import {layOut} from './layout.js';
import {nodeDetails} from './node-details.js';
import {Viewport} from './viewport.js';

const MIN_HEIGHT = 160;
const MAX_SCREENS = 1.6;

const frame = byId('graph');
const viewport = new Viewport(frame);
let status = null;
let drawnFrom = '';
let layout = null;
let drawing = null;
let chosen = null;
/** What was last entered in Find, and which of its matches is shown. */
let search = {text: '', index: 0};

export function showGraph(latest) {
  status = latest;
  // A hidden frame has no width to lay out for.
  if (frame.clientWidth === 0) return;
  const shape = JSON.stringify([status.topology, Math.round(frame.clientWidth / 200)]);
  if (shape !== drawnFrom) {
    drawnFrom = shape;
    redraw();
  }
  showRates();
  showChosen();
}

function redraw() {
  const topology = status.topology.map(node => labelled(node, status.applicationId));
  const maxHeight = Math.max(MIN_HEIGHT, innerHeight * MAX_SCREENS);
  layout = layOut(topology, frame.clientWidth, maxHeight);
  drawing = draw(topology, layout);
  const height = layout.height * Math.min(1, frame.clientWidth / layout.width);
  frame.style.height = `${Math.max(MIN_HEIGHT, Math.min(maxHeight, height))}px`;
  frame.replaceChildren(drawing.element);
  viewport.hold(drawing.element, layout);
  show(byId('topology-size'), counted(topology.length, 'node'));
  show(byId('node-names'), [...new Set(topology.flatMap(namesOf))].map(value => html('option', {value})));
}

const namesOf = node => [nameOfNode(node.name), node.name, ...node.topics, ...node.stores];

function showRates() {
  const rates = new Map();
  for (const {kind, node, records} of status.flows) {
    if (kind !== 'WRITTEN') rates.set(node, (rates.get(node) ?? 0) + records.perSecond);
  }
  for (const node of status.topology) {
    const {element, figure} = drawing.nodes.get(node.name);
    const finding = [...status.diagnosis, ...status.speed.findings].find(({nodes}) => nodes.some(name => name === node.name || node.stores.includes(name)));
    // Every instance feeds its own global stores, and only their sources are counted.
    const uncounted = node.subtopology < 0 && node.kind !== 'SOURCE';
    show(figure, uncounted ? '' : rate(rates.get(node.name) ?? 0));
    element.classList.toggle('busy', rates.get(node.name) > 0);
    element.dataset.level = finding?.level ?? '';
  }
  for (const {from, to, element} of drawing.edges) element.classList.toggle('busy', rates.get(from) > 0 && rates.get(to) > 0);
}

function showChosen() {
  const node = status.topology.find(({name}) => name === chosen);
  drawing.nodes.forEach(({element}, name) => element.classList.toggle('chosen', name === chosen));
  byId('node').hidden = !node;
  if (node) show(byId('node'), nodeDetails(node, status));
}

function choose(name) {
  chosen = name;
  showChosen();
}

/** Takes the name of a node, or of one of its topics or stores. */
function reveal(name) {
  const node = status.topology.find(each => each.name === name) ?? status.topology.find(each => namesOf(each).includes(name));
  if (!node) return;
  showGraph(status);
  choose(node.name);
  viewport.reveal(layout.boxes.get(node.name));
  drawing.nodes.get(node.name).element.scrollIntoView({block: 'center'});
}

/** The same text again leads to the next match. Whole names come before parts of names. */
function find(text) {
  const sought = text.trim().toLowerCase();
  const having = test => status.topology.filter(node => namesOf(node).some(name => test(name.toLowerCase())));
  const matches = [...new Set([...having(name => name === sought), ...having(name => name.includes(sought))])];
  search = {text, index: text === search.text ? (search.index + 1) % matches.length || 0 : 0};
  show(byId('found'), !sought ? '' : matches.length === 0 ? 'No match' : `${search.index + 1} of ${matches.length}`);
  if (sought && matches.length > 0) reveal(matches[search.index].name);
}

document.addEventListener('click', ({target}) => {
  const name = target.dataset.node;
  if (name === undefined) return;
  if (byId('overview-view').hidden) {
    addEventListener('hashchange', () => reveal(name), {once: true});
    location.hash = 'overview';
  } else {
    reveal(name);
  }
});
new ResizeObserver(() => status && requestAnimationFrame(() => showGraph(status))).observe(frame);
frame.addEventListener('click', ({target}) => choose(target.closest('.node')?.dataset.name));
frame.addEventListener('keydown', ({key, target}) => {
  if (key === 'Enter') reveal(target.dataset.name);
  if (key === 'Escape') choose(null);
});
byId('node').addEventListener('click', ({target}) => target.matches('.close') && choose(null));
byId('find').addEventListener('keydown', ({key, target}) => key === 'Enter' && find(target.value));
// A choice from the list of names comes without a key.
byId('find').addEventListener('change', ({target}) => target.value !== search.text && find(target.value));
byId('zoom-in').addEventListener('click', () => viewport.zoom(1.5));
byId('zoom-out').addEventListener('click', () => viewport.zoom(1 / 1.5));
byId('zoom-fit').addEventListener('click', () => viewport.fit());
