// The table panel.

import * as address from './address.js';
import { html } from './dom.js';
import * as format from './format.js';

/** @import { Column, Panel, Row } from './api.js' */

// A table squeezes its columns by breaking text anywhere. Text up to this long stays whole.
const SHORT = 24;

/** @param {Column} column */
const isNumeric = (column) => column.type === 'integer' || column.type === 'float';

/**
 * @param {Panel} panel
 * @param {Column} column
 * @param {Row} row
 */
function content(panel, column, row) {
  const value = row[column.name];
  const text = format.cell(column, value);
  const length = text.length <= SHORT ? 'short' : 'long';
  const link = panel.links?.find((l) => l.column === column.name);
  if (link) {
    const href = address.ofLink(link, row);
    const names = panel.query.columns.filter((c) => c.type === 'string').map((c) => row[c.name]);
    return html('a', { class: length, href, title: link.title, 'data-key': JSON.stringify([column.name, names]) }, text);
  }
  return html('span', {
    class: `${column.unit ?? column.type} ${length} ${value ? '' : 'nothing'}`,
    'data-tag': column.unit === 'tag' ? text : undefined,
    title: column.under && `${column.title}: ${format.name(String(value))}`,
  }, text);
}

/**
 * @param {Panel} panel
 * @param {Row[]} rows
 */
export function table(panel, rows) {
  const { columns } = panel.query;
  const shown = columns.filter((column) => !column.under);
  const align = (/** @type {Column} */ column) => isNumeric(column) || column.type === 'time' ? 'right' : undefined;
  const cell = (/** @type {Column} */ column, /** @type {Row} */ row) => {
    const details = columns.filter((c) => c.under === column.name && row[c.name] !== '');
    const td = html('td', { class: align(column) }, content(panel, column, row),
      details.length > 0 && html('div', { class: 'details' }, ...details.map((c) => content(panel, c, row))));
    if (column.unit === 'ratio' && row[column.name] !== null) {
      td.prepend(html('progress', { value: Number(row[column.name]), 'data-color': column.color, 'aria-hidden': 'true' }));
    }
    return td;
  };
  return html('table', { 'aria-label': panel.title },
    html('thead', {}, html('tr', {}, ...shown.map((column) => html('th', { scope: 'col', class: align(column) }, column.title)))),
    html('tbody', {}, ...rows.map((row) => html('tr', {}, ...shown.map((column) => cell(column, row))))));
}
