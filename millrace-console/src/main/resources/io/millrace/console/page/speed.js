// The answer to "why is it slow?": where the threads' time goes, how the load is spread, and the busiest keys.

import {findingLine, inGraphNames, nodeLink} from './diagnosis.js';
import {byId, html, quiet, show, svg, table} from './dom.js';
import {percent, rate} from './format.js';

const MAX_ROWS = 8;
const MIN_SHARE = 0.005;
const PARTS = {CODE: 'Your code', SERDES: 'Serdes', STORES: 'Stores', KAFKA: 'Kafka', ENGINE: 'Millrace', IDLE: 'Idle'};
/** The time outside all nodes has a row for each of these. */
const OUTSIDE = {'Waiting for input': ['IDLE'], 'Kafka: fetching and waiting': ['KAFKA'], 'Commits and upkeep': ['CODE', 'SERDES', 'STORES', 'ENGINE']};

export function showSpeed({findings, threads, usages, skews, keys}) {
  const rows = usages.flatMap(rowsOf).filter(row => row.threads >= MIN_SHARE * threads).sort((one, other) => other.threads - one.threads);
  show(byId('speed-findings'), findings.map(inGraphNames).map(findingLine));
  show(byId('usages'), table([
    ['Where', row => row.node ? [nodeLink(row.node), row.where ? quiet(` ${row.where}`) : null] : row.label, 'unbroken'],
    ['Threads’ time', row => percent(row.threads / threads), 'number'],
    ['', row => bar(row, threads), 'bar'],
  ], rows.slice(0, MAX_ROWS), 'No samples yet.'));
  show(byId('skews'), table([
    ['Busiest task', skew => skew.task],
    ['Inputs', skew => quiet(skew.inputs.join(', ')), 'wide'],
    ['Its share', skew => percent(skew.share), 'number'],
    ['If even', skew => percent(1 / skew.tasks), 'number'],
  ], skews, 'No load is shared between partitions.'));
  show(byId('keys'), table([
    ['Busiest keys', key => key.key, 'data'],
    ['Partition', key => quiet(key.partition), 'wide'],
    ['Share of it', key => percent(key.share), 'number'],
    ['Records', key => rate(key.perSecond), 'number'],
  ], keys, 'No key stands out.'));
}

function rowsOf(usage) {
  if (usage.node) return [usage];
  if (Object.keys(usage.parts).length === 0) return [{...usage, label: 'Outside the nodes'}];
  return Object.entries(OUTSIDE).map(([label, names]) => {
    const parts = Object.entries(usage.parts).filter(([name]) => names.includes(name));
    return {label, parts: Object.fromEntries(parts), threads: parts.reduce((sum, [, time]) => sum + time, 0)};
  });
}

/** In SVG, since the page's policy forbids a style attribute. */
function bar(row, threads) {
  const parts = Object.keys(row.parts).length > 0 ? row.parts : {UNKNOWN: row.threads};
  const labels = {...PARTS, UNKNOWN: 'Not split yet'};
  let x = 0;
  return svg('svg', {class: 'parts', viewBox: '0 0 1 1', preserveAspectRatio: 'none'},
    Object.keys(labels).filter(name => parts[name]).map(name => {
      const width = parts[name] / threads;
      x += width;
      return svg('rect', {class: name, x: (x - width).toFixed(3), width: width.toFixed(3), height: 1},
        svg('title', {}, `${labels[name]}: ${percent(width)}`));
    }));
}

show(byId('parts-legend'), Object.entries(PARTS).map(([name, label]) => html('span', {class: name}, label)));
