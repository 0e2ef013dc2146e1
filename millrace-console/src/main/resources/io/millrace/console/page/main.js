// Asks for the status once a second, and hands it to the views.

import {get, hasToken, useToken} from './api.js';
import {showDiagnosis} from './diagnosis.js';
import {byId, show} from './dom.js';
import {showGraph} from './graph.js';
import {nameNodes} from './labels.js';
import {showPlots} from './plots.js';
import {openSettings} from './settings.js';
import {showSpeed} from './speed.js';
import {openStores} from './stores.js';
import {showTables} from './tables.js';

const POLL_MS = 1000;
const TIMEOUT_MS = 5000;
const VIEWS = ['overview', 'stores', 'settings'];

const main = document.querySelector('main');
let answeredAt = null;

async function poll() {
  if (document.hidden) {
    document.addEventListener('visibilitychange', poll, {once: true});
    return;
  }
  let status;
  try {
    status = await get('api/status', TIMEOUT_MS);
  } catch (failure) {
    if (failure.status === 401) {
      askForToken();
      return;
    }
    showGone(failure);
  } finally {
    byId('connecting').hidden = true;
  }
  setTimeout(poll, POLL_MS);
  if (status) showStatus(status);
}

function showStatus(status) {
  answeredAt = new Date();
  byId('gone').hidden = true;
  main.classList.remove('stale');
  if (main.hidden) {
    main.hidden = byId('tabs').hidden = false;
    route();
  }
  document.title = `${status.diagnosis[0].headline} · ${status.applicationId}`;
  show(byId('application'), status.applicationId);
  nameNodes(status);
  showDiagnosis(status.diagnosis);
  showSpeed(status.speed);
  showPlots(status);
  showGraph(status);
  showTables(status);
}

function showGone(failure) {
  const age = answeredAt ? ` What you see is from ${answeredAt.toLocaleTimeString()}.` : '';
  document.title = 'No answer · Millrace';
  show(byId('gone-detail'), `${failure.message}${age} This page keeps trying.`);
  byId('gone').hidden = false;
  main.classList.add('stale');
}

function askForToken() {
  main.hidden = byId('tabs').hidden = byId('gone').hidden = true;
  byId('refused').hidden = !hasToken();
  byId('login').hidden = false;
  byId('token').focus();
}

/** The address is #view, #stores/name, or #stores/name?query. */
function route() {
  const [, asked, store, query] = location.hash.match(/^#?([^/?]*)\/?([^?]*)\??(.*)/);
  const view = VIEWS.includes(asked) ? asked : VIEWS[0];
  for (const name of VIEWS) byId(`${name}-view`).hidden = name !== view;
  for (const tab of byId('tabs').children) tab.ariaCurrent = tab.hash === `#${view}` ? 'page' : null;
  if (view === 'stores' && !main.hidden) openStores(store, query);
  if (view === 'settings' && !main.hidden) openSettings();
}

byId('login').addEventListener('submit', event => {
  event.preventDefault();
  useToken(byId('token').value.trim());
  event.target.reset();
  event.target.hidden = true;
  poll();
});
addEventListener('hashchange', route);
poll();
