// The control for the time range: a recent period, or whole days in UTC.

import * as address from './address.js';
import { html, replace, setText } from './dom.js';
import { dropdown } from './dropdown.js';
import * as format from './format.js';

const PERIODS = [['', 'All time'], ['1h', 'Last hour'], ['24h', 'Last 24 hours'], ['7d', 'Last 7 days'], ['30d', 'Last 30 days'], ['90d', 'Last 90 days']];
const DAY_MS = format.DAY * 1000;

/** @param {number} time */
const dateOf = (time) => new Date(time).toISOString().slice(0, 10);

/**
 * The time that a date or an RFC 3339 time stands for, or NaN.
 * @param {string} text
 */
function parse(text) {
  const day = /^\d{4}-\d\d-\d\d(?=T|$)/.exec(text)?.[0] ?? '';
  // Date.parse takes 30 February for a day in March.
  return Number.isNaN(Date.parse(day)) || dateOf(Date.parse(day)) !== day ? NaN : Date.parse(text);
}

/**
 * The range to ask the API for. Its end is exclusive, so one date as both
 * start and end would be empty, and is taken for that whole day.
 */
export function range() {
  const from = address.current().get('from') ?? '';
  const to = address.current().get('to') ?? '';
  const oneDay = from === to && !from.includes('T') && !Number.isNaN(parse(from));
  return { from, to: oneDay ? dateOf(parse(from) + DAY_MS) : to };
}

export function rangeParams() {
  return new URLSearchParams(Object.entries(range()).filter(([, value]) => value));
}

/**
 * One end of a range, in words.
 * @param {string} text
 * @param {number} shift Moves a midnight into the day that it stands for.
 */
function describeEnd(text, shift) {
  const time = parse(text);
  if (Number.isNaN(time)) return /^\d+[dhm]$/.test(text) ? `${text} ago` : `“${format.name(text)}”`;
  return time % DAY_MS ? format.moment(new Date(time)) : format.day(new Date(time + shift));
}

/** @param {{from: string, to: string}} chosen */
function describe({ from, to }) {
  const period = !to && PERIODS.find(([value]) => value === from);
  if (period) return period[1];
  const first = from ? describeEnd(from, 0) : 'The start';
  const last = to ? describeEnd(to, -1) : 'now';
  return first === last ? first : `${first} to ${last}`;
}

export function rangeControl() {
  const dayInput = (/** @type {string} */ name) => html('input', { type: 'date', name, min: '1970-01-01', max: '2099-12-31' });
  const first = dayInput('first');
  const last = dayInput('last');
  const fault = html('p', { class: 'fault', role: 'alert' });
  const periods = html('div', { class: 'periods' });
  const form = html('form', { class: 'days', novalidate: '' },
    html('label', {}, 'First day', first), html('label', {}, 'Last day', last),
    html('p', {}, 'Sessions count by when they started. Days and times are in UTC.'), fault, html('button', { class: 'control' }, 'Show these days'));
  const { element, label, close } = dropdown('Time (UTC)', periods, form);

  function findFault() {
    if (!first.validity.valid) return 'The first day is not a date from 1970 to 2099.';
    if (!last.validity.valid) return 'The last day is not a date from 1970 to 2099.';
    if (!first.value && !last.value) return 'Choose a first day, a last day, or both.';
    return last.value && first.value > last.value ? 'The last day is before the first.' : '';
  }

  periods.addEventListener('click', close);
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    setText(fault, findFault());
    if (fault.textContent) return;
    close();
    address.go(address.changed({
      from: first.value ? [first.value] : [],
      to: last.value ? [`${dateOf(parse(last.value) + DAY_MS)}T00:00:00Z`] : [],
    }));
  });

  function sync() {
    const { from, to } = range();
    label(describe({ from, to }), Boolean(from || to));
    replace(periods, ...PERIODS.map(([value, title]) => html('a', {
      href: address.changed({ from: value ? [value] : [], to: [] }), 'data-key': title, 'aria-current': !to && value === from ? 'true' : undefined,
    }, title)));
    first.value = Number.isNaN(parse(from)) ? '' : dateOf(parse(from));
    last.value = Number.isNaN(parse(to)) ? '' : dateOf(parse(to) - 1);
    setText(fault, '');
  }
  return { element, sync };
}
