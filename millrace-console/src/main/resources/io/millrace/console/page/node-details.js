// All that is known of one node.

import {inGraphNames} from './diagnosis.js';
import {html} from './dom.js';
import {count, counted, percent, rate, time} from './format.js';

const VERBS = {READ: 'Read', RECEIVED: 'Received', WRITTEN: 'Written'};

const WAITS = {
  WINDOW: 'a window to close', TIME_LIMIT: 'a time limit', JOIN_WINDOW: 'the join’s window to close', JOIN_GRACE: 'the grace period',
  EVENT_TIME_TIMERS: 'timers in event time', WALL_CLOCK_TIMERS: 'timers on the wall clock',
  EVENT_TIME_EXPIRY: 'expiry in event time', WALL_CLOCK_EXPIRY: 'expiry by the wall clock',
  STREAM_TIME_PUNCTUATOR: 'punctuation in event time', WALL_CLOCK_PUNCTUATOR: 'punctuation by the wall clock',
  CALLS_IN_FLIGHT: 'calls', RETRIES: 'another attempt', OTHER_INPUT: 'another input', TABLE: 'a table',
};

const amount = ({total, perSecond}, note) => `${count(total)} (${rate(perSecond)})${note ? `, ${note}` : ''}`;

export function nodeDetails(node, status) {
  const here = rows => rows.filter(row => row.node === node.name || node.stores.includes(row.node));
  const facts = [
    ['Sub-topology', node.subtopology < 0 ? 'global' : String(node.subtopology)],
    ...node.topics.map(topic => ['Topic', topic]),
    ...node.stores.map(store => ['Store', html('a', {href: `#stores/${encodeURIComponent(store)}`}, store)]),
    ...here(status.flows).map(flow => [VERBS[flow.kind], amount(flow.records, node.topics[0] === flow.detail ? '' : flow.detail)]),
    ...here(status.drops).map(drop => ['Dropped', amount(drop.records, `because ${drop.reason}`)]),
    ...here(status.holds).map(({hold}) => ['Waits for', `${WAITS[hold.cause]}${hold.count < 0 ? '' : `, with ${counted(hold.count, 'record')}`}`]),
    ...here(status.speed.usages).map(usage => ['Threads’ time', `${percent(usage.threads / status.speed.threads)} ${usage.where}`]),
    ...here(status.watermarks).map(mark => ['Watermark', `${time(mark.timeMs)} in task ${mark.task}`]),
  ];
  return [
    html('button', {class: 'close link', 'aria-label': 'Close'}, '×'),
    html('h3', {}, node.name),
    html('dl', {}, facts.flatMap(([term, value]) => [html('dt', {}, term), html('dd', {}, value)])),
    ...status.diagnosis.filter(({nodes}) => nodes.includes(node.name)).map(inGraphNames)
      .map(finding => html('p', {class: `toned ${finding.level}`}, finding.headline)),
  ];
}
