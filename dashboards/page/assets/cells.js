// The rows of a table.

import * as address from './address.js';
import { command } from './copy.js';
import { html } from './dom.js';
import * as format from './format.js';

/** @import { Column, Panel, Row } from './api.js' */

// A table squeezes its columns by breaking text anywhere. Text up to this long stays whole.
const SHORT = 24;

/** @param {Column} column */
export const isText = (column) => column.type === 'string';

/**
 * @param {Panel} panel
 * @param {Column} column
 * @param {Row} row
 */
function content(panel, column, row) {
  const value = row[column.name];
  const text = format.cell(column, value);
  if (value === null) return html('span', { class: 'nothing', role: 'img', title: 'Unknown', 'aria-label': 'Unknown' }, text);
  if (column.unit === 'command') return value ? command(String(value)) : undefined;
  const length = text.length <= SHORT ? 'short' : 'long';
  const link = panel.links?.find((l) => l.column === column.name);
  // An empty name has no page, and a count of zero has no rows.
  if (link && (value || !link.dashboard)) {
    const href = address.ofLink(link, row);
    const names = panel.query.columns.filter(isText).map((c) => row[c.name]);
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
export function tableRows(panel, rows) {
  // One long text makes its whole column lighter, so that the rows look alike.
  const wordy = panel.query.columns.filter((c) => isText(c) && rows.some((row) => format.cell(c, row[c.name]).length > SHORT));
  return rows.map((row) => tableRow(panel, row, wordy));
}

/**
 * @param {Panel} panel
 * @param {Row} row
 * @param {Column[]} wordy
 */
function tableRow(panel, row, wordy) {
  const { columns } = panel.query;
  return html('tr', {}, ...columns.filter((column) => !column.under).map((column) => {
    const details = columns.filter((c) => c.under === column.name && row[c.name] !== '');
    const td = html('td', { class: isText(column) ? undefined : 'right', 'data-title': column.title }, content(panel, column, row),
      details.length > 0 && html('div', { class: 'details' }, ...details.map((c) => content(panel, c, row))));
    if (wordy.includes(column)) td.classList.add('wordy');
    if (column.unit === 'ratio' && row[column.name] !== null) {
      td.prepend(html('progress', { value: Number(row[column.name]), 'data-color': column.color, 'aria-hidden': 'true' }));
    }
    return td;
  }));
}
