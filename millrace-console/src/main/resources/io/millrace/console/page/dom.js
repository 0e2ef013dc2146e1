// Builds elements. A string always becomes text: nothing on this page parses markup.

export const byId = id => document.getElementById(id);

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(child => child != null));
  return element;
}

/** Gives an element these children, and leaves alone what is unchanged, so that focus and selected text survive. */
export function show(element, ...children) {
  morph(element, html('div', {}, ...children));
}

function morph(element, model) {
  const wanted = [...model.childNodes];
  while (element.childNodes.length > wanted.length) element.lastChild.remove();
  wanted.forEach((next, index) => {
    const current = element.childNodes[index];
    if (!current) element.append(next);
    else if (next instanceof Element && current.cloneNode().isEqualNode(next.cloneNode())) morph(current, next);
    else if (!current.isEqualNode(next)) current.replaceWith(next);
  });
}

export const quiet = text => html('span', {class: 'quiet'}, text);

export const pill = (text, tone) => html('span', {class: `pill ${tone}`}, text);

/** A column is a title, a function from a row to a cell's content, and perhaps a class. */
export function table(columns, rows, ifEmpty) {
  if (rows.length === 0) return html('p', {class: 'empty'}, ifEmpty);
  const heads = columns.map(([title, , style]) => html('th', {class: style}, title));
  const cells = row => columns.map(([, content, style]) => html('td', {class: style}, content(row)));
  return html('table', {},
    html('thead', {}, html('tr', {}, heads)),
    html('tbody', {}, rows.map(row => html('tr', {}, cells(row)))));
}
