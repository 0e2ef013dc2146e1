// Throughput and lag over the last minutes, from before the page was opened too.

import {get} from './api.js';
import {byId, show} from './dom.js';
import {count, rate, short} from './format.js';

const MAX_SECONDS = 600;
const MIN_SECONDS = 30;
/** A longer wait between two answers shows as a gap. */
const GAP_SECONDS = 25;
const TIMEOUT_MS = 5000;
const HEIGHT = 128;

const colour = name => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const clock = seconds => new Date(seconds * 1000).toLocaleTimeString([], {hour12: false});

/** Each series is the name of a colour, and of the figure in the card's title that follows the cursor. */
function plot(element, series) {
  const points = [];
  const axis = {stroke: () => colour('quiet'), font: '11px system-ui, sans-serif', ticks: {show: false}};
  const chart = new uPlot({
    width: element.clientWidth,
    height: HEIGHT,
    legend: {show: false},
    cursor: {y: false, drag: {x: false}},
    padding: [8, 24, 0, 0],
    scales: {
      x: {range: (self, first, last) => [Math.min(first, last - MIN_SECONDS), last]},
      y: {range: (self, least, most) => [0, Math.max(4, most * 1.1)]},
    },
    axes: [
      {...axis, size: 24, space: 90, grid: {show: false}, values: (self, ticks) => ticks.map(clock)},
      {...axis, size: 42, space: 26, grid: {stroke: () => colour('line'), width: 1}, values: (self, ticks) => ticks.map(short)},
    ],
    series: [{}, ...series.map(({tone}) => ({
      stroke: () => colour(tone), fill: () => `${colour(tone)}18`, width: 2, points: {show: false},
    }))],
    hooks: {setCursor: [showFigures]},
  }, [[], ...series.map(() => [])], element);

  function showFigures({cursor, data}) {
    series.forEach(({id, format}, index) => {
      const value = data[index + 1].at(cursor.idx ?? -1);
      show(byId(id), value == null ? '–' : format(value));
    });
  }

  new ResizeObserver(() => element.clientWidth && chart.setSize({width: element.clientWidth, height: HEIGHT})).observe(element);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => chart.redraw());

  /** Takes points, each a time in seconds and the values. Those of the history fill only what the page has missed. */
  return (added, remembered) => {
    const isMissed = ([time]) => !points.some(([seen, value]) => value != null && Math.abs(seen - time) < 5);
    points.push(...remembered ? added.filter(isMissed) : added);
    if (points.length === 0) return;
    points.sort(([one], [other]) => one - other);
    while (points.at(-1)[0] - points[0][0] > MAX_SECONDS) points.shift();
    const drawn = points.flatMap((point, index) =>
      index > 0 && point[0] - points[index - 1][0] > GAP_SECONDS ? [[point[0] - 1, ...series.map(() => null)], point] : [point]);
    chart.setData(drawn[0].map((value, column) => drawn.map(point => point[column])));
    element.dataset.seconds = Math.round(points.at(-1)[0] - points[0][0]);
    showFigures(chart);
  };
}

const addThroughput = plot(byId('throughput-plot'), [
  {tone: 'input', id: 'input-rate', format: rate},
  {tone: 'output', id: 'output-rate', format: rate},
]);
const addLag = plot(byId('lag-plot'), [{tone: 'lag', id: 'lag', format: count}]);

let shownAt = 0;

export function showPlots({input, output, lag}) {
  const now = Date.now() / 1000;
  addThroughput([[now, input.perSecond, output.perSecond]]);
  addLag([[now, lag]]);
  if (now - shownAt > GAP_SECONDS) recall();
  shownAt = now;
}

async function recall() {
  const {points} = await get('api/history', TIMEOUT_MS).catch(() => ({points: []}));
  const timeOf = ({ageMs}) => (Date.now() - ageMs) / 1000;
  addThroughput(points.map(point => [timeOf(point), point.input, point.output]), true);
  addLag(points.map(point => [timeOf(point), point.lag]), true);
}
