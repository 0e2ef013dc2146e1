// Pans and zooms a drawing. The plain wheel is left to the page; with Ctrl, or as a pinch, it zooms.

import {READABLE_SCALE} from './layout.js';

const MAX_SCALE = 2;
const DRAG_PIXELS = 4;

export class Viewport {
  #frame;
  #drawing = null;
  #size = null;
  #view = {x: 0, y: 0, scale: 1};
  #fitted = true;

  constructor(frame) {
    this.#frame = frame;
    frame.addEventListener('wheel', event => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const {left, top} = frame.getBoundingClientRect();
      this.zoom(Math.exp(-event.deltaY / 300), event.clientX - left, event.clientY - top);
    }, {passive: false});
    frame.addEventListener('pointerdown', event => this.#drag(event));
    new ResizeObserver(() => this.#fitted && this.fit()).observe(frame);
  }

  hold(drawing, size) {
    this.#drawing = drawing;
    this.#size = size;
    this.fit();
  }

  fit() {
    if (!this.#size) return;
    this.#centre(this.#size.width / 2, this.#size.height / 2, this.#fittingScale());
    this.#fitted = true;
    this.#frame.classList.remove('zoomed');
  }

  zoom(factor, x = this.#frame.clientWidth / 2, y = this.#frame.clientHeight / 2) {
    const view = this.#view;
    const scale = Math.min(MAX_SCALE, Math.max(this.#fittingScale(), view.scale * factor));
    const change = scale / view.scale;
    this.#move({x: x - (x - view.x) * change, y: y - (y - view.y) * change, scale});
  }

  /** Brings a box into view at a size that can be read. */
  reveal(box) {
    if (!this.#fitted || this.#view.scale < READABLE_SCALE) this.#centre(box.x + box.width / 2, box.y + box.height / 2, 1);
  }

  #fittingScale() {
    return Math.min(1, this.#frame.clientWidth / this.#size.width, this.#frame.clientHeight / this.#size.height);
  }

  #centre(x, y, scale) {
    this.#move({x: this.#frame.clientWidth / 2 - x * scale, y: this.#frame.clientHeight / 2 - y * scale, scale});
  }

  /** A drawing that fits is centred, and a larger one leaves no gap at an edge. */
  #move({x, y, scale}) {
    const within = (offset, spare) => spare >= 0 ? spare / 2 : Math.min(0, Math.max(spare, offset));
    const view = {
      x: within(x, this.#frame.clientWidth - this.#size.width * scale),
      y: within(y, this.#frame.clientHeight - this.#size.height * scale),
      scale,
    };
    this.#view = view;
    this.#fitted = false;
    this.#frame.classList.add('zoomed');
    this.#drawing.setAttribute('transform', `translate(${view.x} ${view.y}) scale(${view.scale})`);
  }

  #drag(start) {
    if (start.button !== 0) return;
    const from = this.#view;
    const dragging = new AbortController();
    addEventListener('pointermove', event => {
      const [right, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
      if (Math.hypot(right, down) < DRAG_PIXELS) return;
      // The capture keeps the end of a drag from being a click on a node.
      this.#frame.setPointerCapture(event.pointerId);
      this.#move({...from, x: from.x + right, y: from.y + down});
    }, {signal: dragging.signal});
    for (const end of ['pointerup', 'pointercancel']) addEventListener(end, () => dragging.abort(), {signal: dragging.signal});
  }
}
