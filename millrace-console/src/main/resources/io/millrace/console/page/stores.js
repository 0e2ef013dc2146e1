// The store browser: a list of stores, a form for a query, and its entries a page at a time.

import {get} from './api.js';
import {byId, html, quiet, show, table} from './dom.js';
import {count, counted} from './format.js';
import {columnsOf, fieldsOf, keepDigits, kindsOf, labelOf, pathOf} from './queries.js';

/** Longer than the console tries for, so that its own answer comes first. */
const TIMEOUT_MS = 15000;

const form = byId('query');
const kindChoice = byId('query-kind');
let store = null;
/** The query whose entries are shown, with the cursor of each page that has been reached. */
let shown = null;
/** Counts what was asked, so that an answer that has been overtaken is ignored. */
let asked = 0;

const linkTo = ({name}) => encodeURIComponent(name);

export async function openStores(link) {
  const answer = await ask('api/stores');
  if (!answer) return;
  store = answer.stores.find(each => linkTo(each) === link) ?? answer.stores[0];
  show(byId('store-list'), answer.stores.map(each =>
    html('a', {href: `#stores/${linkTo(each)}`, 'aria-current': each === store ? 'true' : null}, each.name, quiet(each.kind))));
  byId('store-list').hidden = !store;
  show(byId('store-name'), store?.name ?? 'This topology has no stores');
  show(byId('store-facts'), store && factsOf(store));
  const kinds = store ? kindsOf(store) : [];
  form.hidden = kinds.length === 0;
  kindChoice.replaceChildren(...kinds.map(kind => html('option', {value: kind}, labelOf(kind))));
  if (kinds.length > 0) chooseKind();
  else clear();
}

function factsOf({kind, global, partitions, keyType, valueType, queries}) {
  const simple = type => type?.replace(/.*[.$]/, '');
  return [
    `${kind} store`,
    global ? 'global' : counted(partitions, 'partition'),
    keyType && `${simple(keyType)} keys`,
    valueType && `${simple(valueType)} values`,
    queries.length === 0 && 'cannot be queried here',
  ].filter(Boolean).join(' · ');
}

function chooseKind() {
  const fields = fieldsOf(store, kindChoice.value);
  byId('query-fields').replaceChildren(...fields.map(({name, label, placeholder, required}) =>
    html('label', {}, label, html('input', {name, placeholder, required: required ? '' : null, autocomplete: 'off', size: 18}))));
  clear();
  if (!fields.some(field => field.required)) run();
}

function clear() {
  asked++;
  show(byId('rows'));
  byId('pager').hidden = byId('query-problem').hidden = true;
}

function run() {
  turnTo({store, kind: kindChoice.value, values: [...new FormData(form)], cursors: [null]}, 0);
}

async function turnTo(query, page) {
  const answer = await ask(pathOf(query, query.cursors[page]));
  if (!answer) return;
  const entries = answer.entries ?? [answer];
  shown = {query, page};
  query.cursors[page + 1] = answer.next;
  show(byId('rows'), table(columnsOf(query.kind, entries), entries, 'No entries.'));
  show(byId('page-note'), [`Page ${page + 1}`, ...answer.sources.filter(isBehind).map(describe)].join(' · '));
  byId('previous').disabled = page === 0;
  byId('next').disabled = !answer.next;
  byId('pager').hidden = false;
}

const isBehind = ({role}) => role !== 'active' && role !== 'global';

const describe = ({partition, role, lag}) => `partition ${partition}: ${role}${lag == null ? '' : `, ${count(lag)} behind`}`;

/** Shows a failure in place of the entries, and then gives nothing. */
async function ask(path) {
  const turn = ++asked;
  const {answer, failure} = await get(path, TIMEOUT_MS, keepDigits).then(answer => ({answer}), failure => ({failure}));
  if (turn !== asked) return null;
  if (failure) {
    clear();
    show(byId('query-problem'), failure.message);
  }
  byId('query-problem').hidden = !failure;
  return answer;
}

kindChoice.addEventListener('change', chooseKind);
form.addEventListener('submit', event => {
  event.preventDefault();
  run();
});
byId('previous').addEventListener('click', () => turnTo(shown.query, shown.page - 1));
byId('next').addEventListener('click', () => turnTo(shown.query, shown.page + 1));
