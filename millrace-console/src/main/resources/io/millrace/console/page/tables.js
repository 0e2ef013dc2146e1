// Instances, tasks, restores, watermarks and drops.

import {nodeLink} from './diagnosis.js';
import {byId, html, pill, quiet, show, table} from './dom.js';
import {bytes, count, counted, duration, rate, time} from './format.js';

const MAX_ROWS = 200;
const TONES = {
  RUNNING: 'GOOD', STANDBY: 'NOTE', SKIPPED: 'NOTE', ERROR: 'FAULT', PENDING_ERROR: 'FAULT', FAILED: 'FAULT', NO_ANSWER: 'FAULT',
};

const badge = name => pill(name.toLowerCase().replace('_', ' '), TONES[name] ?? 'WARNING');

export function showTables(status) {
  const answering = status.instances.filter(instance => instance.report);
  const ofAll = part => answering.flatMap(({address, report}) => part(report).map(row => ({...row, address})));
  showInstances(status.instances);
  showTasks(ofAll(report => report.status.tasks));
  showRestores(ofAll(report => report.restores).filter(restore => restore.remaining > 0));
  showWatermarks(status.watermarks);
  showDrops(status.drops);
}

function showInstances(instances) {
  const ofStatus = content => ({report}) => report ? content(report.status) : null;
  const tasksAs = role => ofStatus(({tasks}) => count(tasks.filter(task => task.role === role).length));
  const state = ({report}) => !report ? 'NO_ANSWER' : report.status.paused ? 'PAUSED' : report.status.state;
  show(byId('instances'), table([
    ['Instance', instance => [instance.address, instance === instances[0] ? quiet(' (this one)') : null], 'unbroken'],
    ['State', instance => badge(state(instance))],
    ['Client id', ofStatus(status => quiet(status.clientId)), 'wide'],
    ['Threads', ofStatus(status => count(status.threads.length)), 'number'],
    ['Running', tasksAs('RUNNING'), 'number'],
    ['Restoring', tasksAs('RESTORING'), 'number'],
    ['Standbys', tasksAs('STANDBY'), 'number'],
  ], instances));
}

function showTasks(tasks) {
  const shown = tasks.toSorted((one, other) => other.lag - one.lag).slice(0, MAX_ROWS).sort((one, other) =>
    `${one.id} ${one.role} ${one.address}`.localeCompare(`${other.id} ${other.role} ${other.address}`, 'en', {numeric: true}));
  show(byId('tasks'),
    shown.length < tasks.length ? quiet(`The ${MAX_ROWS} furthest behind, of ${count(tasks.length)}.`) : null,
    table([
      ['Task', task => task.id],
      ['Role', task => badge(task.role)],
      ['Instance', task => task.address, 'unbroken'],
      ['Thread', task => task.thread, 'unbroken'],
      ['Inputs', task => quiet(task.inputs.join(', ')), 'wide'],
      ['Cached', task => task.cachedBytes > 0 ? bytes(task.cachedBytes) : null, 'number'],
      ['Lag', task => count(task.lag), 'number'],
    ], shown, 'No task is assigned.'));
}

function showRestores(restores) {
  byId('restores-card').hidden = restores.length === 0;
  show(byId('restores'), table([
    ['Task', restore => restore.task],
    ['Instance', restore => restore.address, 'unbroken'],
    ['Progress', ({done, remaining}) => html('progress', {value: done, max: done + remaining}), 'bar'],
    ['Done', ({done, remaining}) => `${Math.floor(100 * done / (done + remaining))}%`, 'number'],
    ['To go', restore => counted(restore.remaining, 'record'), 'number'],
    ['Time left', restore => duration(restore.leftMs), 'number'],
  ], restores.slice(0, MAX_ROWS)));
}

function showWatermarks(watermarks) {
  const isHeld = mark => mark.heldBy !== '' && mark.highestMs > mark.timeMs;
  show(byId('watermarks'), table([
    ['Operator', mark => nodeLink(mark.node), 'unbroken'],
    ['Task', mark => mark.task],
    ['Watermark (UTC)', mark => time(mark.timeMs).replace(/\.\d+$/, ''), 'unbroken'],
    ['Behind', mark => isHeld(mark) && mark.timeMs >= 0 ? duration(mark.highestMs - mark.timeMs) : '–', 'number'],
    ['Held by', mark => isHeld(mark) ? mark.heldBy : quiet('nothing'), 'wide'],
  ], watermarks, 'No running operator goes by event time.'));
}

function showDrops(drops) {
  show(byId('drops'), table([
    ['Kind', drop => badge(drop.kind)],
    ['At', drop => nodeLink(drop.node), 'unbroken'],
    ['Because', drop => drop.reason, 'wide'],
    ['Now', drop => rate(drop.records.perSecond), 'number'],
    ['Total', drop => count(drop.records.total), 'number'],
  ], drops, 'No record has been dropped.'));
}
