// The kinds of query, by the path that the console takes for each, and how their entries are shown.

import {quiet} from './dom.js';
import {time} from './format.js';

const PAGE_SIZE = 50;
const TIME_HINT = 'ms or ISO 8601';

const field = (name, label, placeholder = '', required = false) => ({name, label, placeholder, required});
const SPAN = [field('from', 'From time', TIME_HINT), field('to', 'To time', TIME_HINT)];

/** In the order in which they are offered: the first needs no input. */
const KINDS = {
  range: {label: 'Range', fields: [field('from', 'From key', 'first'), field('to', 'To key', 'last')]},
  windows: {label: 'Windows', fields: [field('key', 'Key', 'all'), ...SPAN], span: ['Start', 'End']},
  sessions: {label: 'Sessions', fields: [field('key', 'Key', 'all'), ...SPAN], span: ['Start', 'End']},
  keys: {label: 'Key', fields: [field('key', 'Key', '', true)]},
  prefix: {label: 'Prefix', fields: [field('prefix', 'Prefix', '', true)]},
  versions: {label: 'Versions', fields: [field('key', 'Key', '', true), ...SPAN], span: ['Valid from', 'Valid to']},
};

export const kindsOf = store => Object.keys(KINDS).filter(kind => store.queries.includes(kind));

export const labelOf = kind => KINDS[kind].label;

export const fieldsOf = (store, kind) => kind === 'keys' && store.kind === 'versioned'
  ? [...KINDS.keys.fields, field('asOf', 'As of', TIME_HINT)]
  : KINDS[kind].fields;

export function pathOf({store, kind, values}, cursor) {
  const parameters = new URLSearchParams(values.filter(([, value]) => value !== ''));
  let path = `api/stores/${encodeURIComponent(store.name)}/${kind}`;
  if (kind === 'keys') {
    path += `/${encodeURIComponent(parameters.get('key'))}`;
    parameters.delete('key');
  } else {
    parameters.set('limit', PAGE_SIZE);
    if (cursor) parameters.set('cursor', cursor);
  }
  return `${path}?${parameters}`;
}

/** Keeps every digit of a number that a double would round, where the browser hands over its source. */
export const keepDigits = (name, value, context) =>
  typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER && context ? JSON.rawJSON(context.source) : value;

const asText = json => json === null ? quiet('null') : typeof json === 'string' ? json : JSON.stringify(json);

const asTime = json => typeof json === 'object' && json !== null ? JSON.stringify(json) : time(json);

export function columnsOf(kind, entries) {
  const [start, end] = KINDS[kind].span ?? [];
  const stamped = !start && entries.some(entry => entry.timestamp != null);
  return [
    ['Key', entry => asText(entry.key), 'data key'],
    ['Value', entry => asText(entry.value), 'data value'],
    start && [`${start} (UTC)`, entry => asTime(entry.start), 'unbroken'],
    end && [`${end} (UTC)`, entry => asTime(entry.end), 'unbroken'],
    stamped && ['Timestamp (UTC)', entry => asTime(entry.timestamp), 'unbroken'],
    ['Partition', entry => String(entry.partition), 'number'],
  ].filter(Boolean);
}
