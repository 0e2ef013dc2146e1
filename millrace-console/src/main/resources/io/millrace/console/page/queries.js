// The kinds of query, by the path that the console takes for each, and how their entries are shown.

import {html, quiet} from './dom.js';
import {time} from './format.js';

const PAGE_SIZE = 50;
const TIME_HINT = '2030-01-31 12:00:00';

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

/** What the descending order is called, if the query has an order. */
export const orderOf = kind => kind === 'keys' ? null : KINDS[kind].span ? 'Newest first' : 'Last key first';

export const addressOf = (store, values = []) =>
  `#stores/${encodeURIComponent(store.name)}${values.length > 0 ? `?${new URLSearchParams(values)}` : ''}`;

/** Keys and values come as text, because the browser would round the numbers of JSON and sort its names. */
export function pathOf({store, kind, values}, more) {
  const parameters = new URLSearchParams([...values.filter(([name]) => name !== 'kind'), ['show', 'text'], ...Object.entries(more)]);
  return `api/stores/${encodeURIComponent(store.name)}/${kind}?${parameters}`;
}

export const pageOf = (query, cursor) => query.kind === 'keys' ? {} : {limit: PAGE_SIZE, ...cursor && {cursor}};

/** What this page offers for each kind of error. */
export function adviceOf({code}, kind) {
  if (code === 'bad-key') return kind === 'prefix' ? 'Use a range, or Keys in Base64.' : 'Write it as the entries show it, or click on one of their keys.';
  if (code === 'ambiguous') return 'Choose Range, with this key as both bounds.';
  if (code === 'unavailable') return 'Run it again, or allow standbys.';
  return code === 'too-many-requests' ? 'Run it again.' : '';
}

/** Keeps every digit of a time that a double would round, where the browser hands over its source. */
export const keepDigits = (name, value, context) =>
  typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER && context ? JSON.rawJSON(context.source) : value;

const asText = text => text ?? quiet('null');

/** A key that cannot be typed is looked up by its bytes. */
function keyLink(store, {key, keyBytes}) {
  // In the form, an empty field means that there is no key.
  if (keyBytes === '') return quiet('empty');
  const kind = ['versions', 'windows', 'sessions', 'keys'].find(each => store.queries.includes(each));
  const plain = /^java\.lang\.(String|Long|Integer)$/.test(store.keyType) && /^[^\p{C}\uFFFD]+$/u.test(key ?? '');
  const values = plain ? [['key', key]] : [['key', keyBytes], ['encoding', 'base64']];
  return html('a', {href: addressOf(store, [['kind', kind], ...values])}, asText(key));
}

const asTime = json => typeof json === 'object' && json !== null ? JSON.stringify(json) : time(json);

export function columnsOf({store, kind}, entries) {
  const [start, end] = KINDS[kind].span ?? [];
  const stamped = !start && entries.some(entry => entry.timestamp != null);
  return [
    ['Key', entry => keyLink(store, entry), 'data key'],
    ['Value', entry => asText(entry.value), 'data value'],
    start && [`${start} (UTC)`, entry => asTime(entry.start), 'unbroken'],
    end && [`${end} (UTC)`, entry => asTime(entry.end), 'unbroken'],
    stamped && ['Timestamp (UTC)', entry => asTime(entry.timestamp), 'unbroken'],
    ['Partition', entry => String(entry.partition), 'number'],
  ].filter(Boolean);
}
