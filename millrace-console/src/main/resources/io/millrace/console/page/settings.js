// What the application has set. The console leaves out the secrets.

import {get} from './api.js';
import {byId, html, pill, show, table} from './dom.js';

const TIMEOUT_MS = 5000;

export async function openSettings() {
  try {
    const settings = Object.entries(await get('api/settings', TIMEOUT_MS)).sort(([one], [other]) => one.localeCompare(other));
    show(byId('settings'), table([
      ['Setting', ([name]) => name, 'data'],
      ['Value', ([, value]) => value === '[hidden]' ? pill('hidden', 'NOTE') : String(value), 'data'],
    ], settings));
  } catch (failure) {
    show(byId('settings'), html('p', {class: 'problem'}, failure.message));
  }
}
