// Figures, times and names as the page shows them.

const whole = new Intl.NumberFormat('en');
const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});
const UNKNOWN = '–';

export const count = number => number == null ? UNKNOWN : whole.format(number);

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

export const short = number => number == null ? UNKNOWN : compact.format(Math.round(number * 10) / 10);

export const rate = perSecond => `${short(perSecond)}/s`;

export const percent = share => `${Math.round(100 * share)}%`;

export const bytes = size => size < 1024 ? `${size} B` : `${count(Math.round(size / 1024))} KiB`;

export function duration(ms) {
  if (ms == null) return UNKNOWN;
  const seconds = Math.max(1, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 2 * 86400 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86400)} days`;
}

/** In UTC. A timestamp may lie beyond the range of dates. */
export function time(epochMs) {
  if (epochMs == null || epochMs < 0) return UNKNOWN;
  const date = new Date(epochMs);
  return Number.isNaN(date.getTime()) ? String(epochMs) : date.toISOString().replace('T', ' ').replace(/(\.000)?Z$/, '');
}

const OPERATORS = {
  MAPVALUES: 'mapValues', FLATMAP: 'flatMap', FLATMAPVALUES: 'flatMapValues', 'KEY-SELECT': 'selectKey', TOSTREAM: 'toStream',
  TOTABLE: 'toTable', SOURCE: 'table', PROCESSVALUES: 'processValues', TRANSFORMVALUES: 'transformValues', LEFTJOIN: 'leftJoin',
};

/** KSTREAM-FILTER-0000000003 reads "filter 3". A name that the application chose stays as it is. */
export const plainName = name => name.replace(
  /^(?:KSTREAM|KTABLE|COGROUPKSTREAM)-([A-Z-]+)-0*(\d+)/,
  (generated, kind, number) => `${OPERATORS[kind] ?? kind.toLowerCase().replaceAll('-', ' ')} ${number}`);
