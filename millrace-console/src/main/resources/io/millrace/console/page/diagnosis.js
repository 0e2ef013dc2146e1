// Findings: the first in full, and the next few on a line each.

import {byId, html, show} from './dom.js';
import {plainName} from './format.js';
import {nameOfNode} from './labels.js';

const MAX_FURTHER = 4;

/** The answer to "why is there no output?". */
export function showDiagnosis(findings) {
  const [first, ...further] = findings.map(inGraphNames);
  const left = further.length - MAX_FURTHER;
  show(byId('diagnosis'),
    html('div', {class: `finding ${first.level}`, 'data-kind': first.kind},
      html('h2', {role: 'status'}, first.headline),
      html('p', {}, first.detail, link(first))),
    further.length === 0 ? null : html('ul', {class: 'findings'},
      further.slice(0, MAX_FURTHER).map(findingLine),
      left > 0 ? html('li', {class: 'NOTE'}, `And ${left} more. The graph marks their nodes.`) : null));
}

export const findingLine = finding => html('li', {class: finding.level, 'data-kind': finding.kind},
  html('b', {}, `${finding.headline}. `), finding.detail, link(finding));

/** Only generated names are replaced. One that the application chose may also be a word of the text. */
export function inGraphNames(finding) {
  const plain = text => finding.nodes.filter(node => plainName(node) !== node).reduce((so, node) => so.replaceAll(node, () => nameOfNode(node)), text);
  return {...finding, headline: plain(finding.headline), detail: plain(finding.detail)};
}

const link = ({nodes}) => nodes.length === 0 ? null : html('button', {class: 'link', 'data-node': nodes[0]}, 'Show');

export const nodeLink = name => html('button', {class: 'link', 'data-node': name, title: name}, nameOfNode(name));
