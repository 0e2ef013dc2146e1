// The store browser: a list of stores, a form for a query, and its entries a page at a time.
// The query is in the page's address, so that Back, a reload and a link lead to it.

import {get} from './api.js';
import {byId, html, quiet, show, table} from './dom.js';
import {count, counted} from './format.js';
import {addressOf, adviceOf, columnsOf, fieldsOf, keepDigits, kindsOf, labelOf, orderOf, pageOf, pathOf} from './queries.js';

/** Longer than the console tries for, so that its own answer comes first. */
const TIMEOUT_MS = 15000;
const BYTES = '[B';

const form = byId('query');
const kindChoice = byId('query-kind');
let store = null;
/** The query whose entries are shown, with the cursor of each page that has been reached. */
let shown = null;
/** Counts what was asked, so that an answer that has been overtaken is ignored. */
let asked = 0;

export async function openStores(link, query) {
  const answer = await ask('api/stores');
  if (!answer) return;
  // Operators keep rows of their own as bytes, which say little.
  answer.stores.sort((one, other) => (one.valueType === BYTES) - (other.valueType === BYTES));
  store = link ? answer.stores.find(each => addressOf(each) === `#stores/${link}`) : answer.stores[0];
  show(byId('store-list'), answer.stores.map(each =>
    html('a', {href: addressOf(each), 'aria-current': each === store ? 'true' : null}, each.name, quiet(each.kind))));
  byId('store-list').hidden = answer.stores.length === 0;
  show(byId('store-name'), store?.name ?? (link ? 'No such store' : 'This topology has no stores'));
  show(byId('store-facts'), store && factsOf(store));
  if (link && !store) showProblem('This topology has no store of the name in the address.');
  const kinds = store ? kindsOf(store) : [];
  form.hidden = kinds.length === 0;
  kindChoice.replaceChildren(...kinds.map(kind => html('option', {value: kind}, labelOf(kind))));
  if (kinds.length > 0) restore(new URLSearchParams(query), kinds);
}

function factsOf({kind, global, partitions, keyType, valueType, queries}) {
  const simple = type => type === BYTES ? 'byte[]' : type?.replace(/[\w.]*[.$]/g, '');
  return [
    `${kind} store`,
    global ? 'global' : counted(partitions, 'partition'),
    keyType && `${simple(keyType)} keys`,
    valueType && `${simple(valueType)} values`,
    queries.length === 0 && 'cannot be queried here',
  ].filter(Boolean).join(' · ');
}

/** Fills in the form from the address, and runs it if it is complete. */
function restore(values, kinds) {
  kindChoice.value = kinds.includes(values.get('kind')) ? values.get('kind') : kinds[0];
  showFields();
  for (const input of form.querySelectorAll('input')) {
    if (input.type === 'checkbox') input.checked = values.get(input.name) === input.value;
    else input.value = values.get(input.name) ?? '';
  }
  if (form.checkValidity()) run();
}

function showFields() {
  byId('query-fields').replaceChildren(...fieldsOf(store, kindChoice.value).map(({name, label, placeholder, required}) =>
    html('label', {}, label, html('input', {name, placeholder, required: required ? '' : null, autocomplete: 'off', size: 18}))));
  const order = orderOf(kindChoice.value);
  byId('order').hidden = form.elements.order.disabled = !order;
  show(byId('order-label'), order);
  clear();
}

function clear() {
  asked++;
  show(byId('rows'));
  byId('pager').hidden = byId('query-problem').hidden = byId('query-busy').hidden = true;
}

const valuesOf = () => [...new FormData(form)].filter(([, value]) => value !== '');

function submit() {
  const address = addressOf(store, valuesOf());
  if (address !== location.hash) history.pushState(null, '', address);
  run();
}

async function run() {
  const query = {store, kind: kindChoice.value, values: valuesOf(), cursors: [null]};
  const entries = await turnTo(query, 0);
  if (!entries) return;
  show(byId('row-count'), query.kind === 'keys' || query.cursors[1] ? '' : counted(entries.length, 'row'));
  if (!query.cursors[1]) return;
  // Counting may take a while, so the first page does not wait for it.
  const total = await get(pathOf(query, {limit: 1, count: true}), TIMEOUT_MS).then(answer => answer.count, () => null);
  if (total && shown.query === query) show(byId('row-count'), `${total.complete ? '' : 'At least '}${counted(total.rows, 'row')}`);
}

async function turnTo(query, page) {
  const answer = await ask(pathOf(query, pageOf(query, query.cursors[page])), query.kind);
  if (!answer) return null;
  const entries = answer.entries ?? [answer];
  shown = {query, page};
  query.cursors[page + 1] = answer.next;
  show(byId('rows'), table(columnsOf(query, entries), entries, 'No entries.'));
  show(byId('page-note'), [`Page ${page + 1}`, ...answer.sources.filter(isBehind).map(describe)].join(' · '));
  byId('previous').disabled = page === 0;
  byId('next').disabled = !answer.next;
  byId('pager').hidden = false;
  return entries;
}

const isBehind = ({role}) => role !== 'active' && role !== 'global';

const describe = ({partition, role, lag}) => `partition ${partition}: ${role}${lag == null ? '' : `, ${count(lag)} behind`}`;

/** Takes the entries away while it waits, since they answer another question. Shows a failure, and then gives nothing. */
async function ask(path, kind) {
  clear();
  const turn = asked;
  byId('query-busy').hidden = false;
  const {answer, failure} = await get(path, TIMEOUT_MS, keepDigits).then(answer => ({answer}), failure => ({failure}));
  if (turn !== asked) return null;
  byId('query-busy').hidden = true;
  if (failure) showProblem(`${failure.message} ${adviceOf(failure, kind)}`.trim());
  return answer;
}

function showProblem(text) {
  show(byId('query-problem'), text);
  byId('query-problem').hidden = false;
}

kindChoice.addEventListener('change', () => {
  showFields();
  if (form.checkValidity()) submit();
});
form.elements.order.addEventListener('change', () => form.checkValidity() && submit());
form.addEventListener('submit', event => {
  event.preventDefault();
  submit();
});
byId('previous').addEventListener('click', () => turnTo(shown.query, shown.page - 1));
byId('next').addEventListener('click', () => turnTo(shown.query, shown.page + 1));
