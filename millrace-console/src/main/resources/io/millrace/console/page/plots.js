// Throughput and lag over the last minutes, as far as this page has seen them.

import {byId, show} from './dom.js';
import {count, rate, short} from './format.js';

const MAX_SECONDS = 600;
const MIN_SECONDS = 30;
/** A longer wait between two answers shows as a gap. */
const GAP_SECONDS = 10;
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

  function showFigures({cursor}) {
    const point = points[cursor.idx] ?? points.at(-1);
    series.forEach(({id, format}, index) => show(byId(id), point?.[index + 1] == null ? '–' : format(point[index + 1])));
  }

  new ResizeObserver(() => element.clientWidth && chart.setSize({width: element.clientWidth, height: HEIGHT})).observe(element);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => chart.redraw());

  return (...values) => {
    const now = Date.now() / 1000;
    if (points.length > 0 && now - points.at(-1)[0] > GAP_SECONDS) points.push([now - 1, ...values.map(() => null)]);
    points.push([now, ...values]);
    while (now - points[0][0] > MAX_SECONDS) points.shift();
    chart.setData(points[0].map((value, column) => points.map(point => point[column])));
    showFigures(chart);
  };
}

const addThroughput = plot(byId('throughput-plot'), [
  {tone: 'input', id: 'input-rate', format: rate},
  {tone: 'output', id: 'output-rate', format: rate},
]);
const addLag = plot(byId('lag-plot'), [{tone: 'lag', id: 'lag', format: count}]);

export function showPlots({input, output, lag, instances}) {
  const measured = instances[0].report.windowMs > 0;
  addThroughput(measured ? input.perSecond : null, measured ? output.perSecond : null);
  addLag(lag);
}
