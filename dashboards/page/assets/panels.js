// A panel's frame, and the stat and bars panels.

import * as address from './address.js';
import { valueColumns } from './api.js';
import { html, replace } from './dom.js';
import * as format from './format.js';
import { legend, Series } from './series.js';
import { createTable } from './table.js';

/** @import { Answer, Panel, Row } from './api.js' */

/**
 * @param {Panel} panel
 * @param {Row} row
 */
function stat(panel, row) {
  const [column] = valueColumns(panel);
  const value = row[column.name];
  const { of } = panel;
  let beside = value ? '' : panel.empty;
  if (of) {
    const part = of.part ? `${format.number(row[of.part])} ` : '';
    beside = row[of.whole] ? `${part}of ${format.number(row[of.whole])} ${of.noun}` : panel.empty;
  }
  const figure = html('strong', { 'data-color': value ? column.color : undefined, title: format.cell(column, value) }, format.headline(column, value));
  return html('div', {},
    html('p', { class: 'figure' }, figure, html('span', {}, beside)),
    ...(panel.links ?? []).map((link) => html('a', { class: 'more', href: address.ofLink(link, row), 'data-key': link.title }, `${link.title} →`)));
}

/**
 * @param {Panel} panel
 * @param {Row[]} rows
 */
function bars(panel, rows) {
  const columns = valueColumns(panel);
  const [label] = panel.query.columns;
  const link = panel.links?.[0];
  const total = (/** @type {Row} */ row) => columns.reduce((sum, c) => sum + Number(row[c.name]), 0);
  const peak = Math.max(...rows.map(total));
  const bar = (/** @type {Row} */ row) => {
    const text = format.cell(label, row[label.name]);
    const parts = columns.filter((c) => row[c.name]).map((c) => {
      const part = html('i', { 'data-color': c.color, title: `${c.title}: ${format.cell(c, row[c.name])}` });
      part.style.width = `${100 * Number(row[c.name]) / peak}%`;
      return part;
    });
    return html('li', {},
      html(link ? 'a' : 'span', { href: link && address.ofLink(link, row), title: text, 'data-key': text }, text),
      html('b', {}, format.cell(columns[0], total(row))), html('div', {}, ...parts));
  };
  return html('div', {}, html('ul', { class: 'bars' }, ...rows.map(bar)), columns.length > 1 && legend(columns));
}

/**
 * Makes a panel's element, and a function that shows an answer in it. An
 * answer that changes nothing leaves the DOM alone.
 * @param {Panel} panel
 */
export function createPanel(panel) {
  const body = html('div', { class: 'body' });
  const footnote = html('p', { class: 'footnote' });
  const element = html('section', { class: `panel ${panel.kind}-panel`, 'aria-label': panel.title, tabindex: -1 },
    html('h2', {}, panel.title), html('p', { class: 'about' }, panel.description), body, footnote);
  element.style.setProperty('--width', String(panel.width));
  const series = panel.kind === 'timeseries' ? new Series(panel) : undefined;
  const table = panel.kind === 'table' ? createTable(panel) : undefined;
  // A rate of zero is news, where a count of zero is not.
  const hasFigure = (/** @type {Row} */ row) => valueColumns(panel).some((c) => c.unit === 'ratio' ? row[c.name] !== null : row[c.name]);
  let shown = '';

  /**
   * @param {Answer} answer
   * @param {URLSearchParams} filters The range and filters that it was asked with.
   */
  function show(answer, filters) {
    const result = answer.results[panel.query.name];
    const { rows, truncated, total, no_data: noData } = result;
    const state = JSON.stringify([result, location.search]);
    if (state === shown) return;
    shown = state;
    if (table) {
      if (!table.element.isConnected) replace(body, table.element);
      table.show(result, filters);
      return;
    }
    replace(footnote, ...truncated ? [`The first ${rows.length} of ${format.number(total)}. `, html('a', {
      href: `api/v1/queries/${panel.query.name}?${new URLSearchParams([...filters, ['format', 'csv']])}`, download: '', 'data-key': 'download',
    }, 'Download CSV')] : []);
    if (noData) {
      replace(body, panel.kind === 'stat' ? html('p', { class: 'figure' }, html('strong', {}, '–'), html('span', {}, noData)) : html('p', { class: 'empty' }, noData));
    } else if (!rows.length || series && !rows.some(hasFigure)) {
      replace(body, html('p', { class: 'empty' }, panel.empty));
    } else if (series) {
      if (!series.element.isConnected) replace(body, series.element);
      series.update(rows, answer.axis);
    } else {
      replace(body, panel.kind === 'stat' ? stat(panel, rows[0]) : bars(panel, rows));
    }
  }
  return { element, show };
}
