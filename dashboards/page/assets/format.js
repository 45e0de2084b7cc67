// Turns cells into text.

/** @import { Cell, Column } from './api.js' */

export const DAY = 86400;

/** @param {Cell} value */
export function number(value) {
  return Number(value).toLocaleString(undefined, { maximumFractionDigits: 2 });
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function plural(n, noun) {
  return `${number(n)} ${noun}${n === 1 ? '' : 's'}`;
}

/**
 * A name, without the characters that would reorder the text around it.
 * @param {string} text
 */
export function name(text) {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\ufffd') || '(none)';
}

/**
 * A time in UTC, as every time on the page is.
 * @param {Date} date
 */
export function moment(date) {
  const year = date.getUTCFullYear() === new Date().getUTCFullYear() ? undefined : 'numeric';
  return date.toLocaleString(undefined, { year, month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', hourCycle: 'h23', timeZone: 'UTC' });
}

/** @param {Date} date */
export function day(date) {
  return date.toLocaleDateString(undefined, { year: 'numeric', month: 'short', day: 'numeric', timeZone: 'UTC' });
}

/**
 * @param {Column} column
 * @param {Cell} value
 */
export function cell(column, value) {
  if (value === null) return '–';
  if (column.type === 'time') return moment(new Date(value));
  if (column.words && Object.hasOwn(column.words, value)) return column.words[value];
  if (typeof value === 'string') return name(column.unit === 'digest' ? value.slice(0, 8) : value);
  if (column.unit !== 'ratio') return number(value);
  return value > 0 && value < 0.0005 ? '<0.1%' : `${(value * 100).toFixed(1)}%`;
}

/**
 * A cell that must fit a tile, as a fleet's token counts would not in full.
 * @param {Column} column
 * @param {Cell} value
 */
export function headline(column, value) {
  const long = column.type !== 'time' && typeof value === 'number' && value >= 1e6;
  return long ? value.toLocaleString(undefined, { notation: 'compact', maximumSignificantDigits: 4 }) : cell(column, value);
}

/** @param {number} seconds */
export function step(seconds) {
  if (seconds >= DAY) return seconds === DAY ? 'day' : plural(seconds / DAY, 'day');
  const [n, unit] = seconds >= 3600 ? [seconds / 3600, 'hour'] : [seconds / 60, 'minute'];
  return n === 1 ? unit : plural(n, unit);
}
