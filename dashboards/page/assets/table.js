// The table panel. The server sorts, searches and pages; this asks it to, by changing the address.

import * as address from './address.js';
import { isText, tableRows } from './cells.js';
import { command } from './copy.js';
import { html, replace, setText } from './dom.js';
import * as format from './format.js';
import { addressOf, LONG_PAGE_ROWS, MAX_SEARCH, usualLimit, viewOf } from './tableview.js';

/** @import { Column, Panel, Query, Result } from './api.js' */
/** @import { View } from './tableview.js' */

const TYPING_MS = 300;
// The most rows that the server puts in a download.
const DOWNLOAD_ROWS = 100000;
// From the roomiest to the one that always fits.
const LAYOUTS = ['roomy', 'tight', 'stacked'];

/**
 * A header sorts one way, then the other, and then gives back the table's own
 * order. Figures and times start with the highest.
 * @param {Query} query
 * @param {Column} column
 */
function header(query, column) {
  const keys = isText(column) ? [column.name, `-${column.name}`] : [`-${column.name}`, column.name];
  const button = html('button', { type: 'button', title: `Sort by ${column.title}` }, column.title);
  button.addEventListener('click', () => address.go(addressOf(query, { sort: keys[keys.indexOf(viewOf(query).sort) + 1] ?? '' })));
  return html('th', { scope: 'col', class: isText(column) ? undefined : 'right' }, button);
}

/** @param {Panel} panel */
function searchBox({ query, title }) {
  const input = html('input', { type: 'search', placeholder: 'Search', 'aria-label': `Search ${title}`, maxlength: MAX_SEARCH });
  let timer = 0;
  input.addEventListener('input', () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = 0;
      if (!input.isConnected) return;
      const target = addressOf(query, { search: input.value.trim() });
      if (!viewOf(query).search) return address.go(target);
      // One search is one step in the history, however it was typed.
      history.replaceState(null, '', target);
      dispatchEvent(new PopStateEvent('popstate'));
    }, TYPING_MS);
  });
  /** @param {string} search */
  function sync(search) {
    if (!timer && input.value.trim() !== search) input.value = search;
  }
  return { input, sync };
}

/**
 * Links to the other pages. A link with nowhere to go stays, to keep the focus.
 * @param {Query} query
 * @param {View} view
 * @param {number} total
 */
function pager(query, { offset, limit }, total) {
  const link = (/** @type {string} */ text, /** @type {Partial<View> | false} */ changes, key = text) => html('a', {
    href: changes ? addressOf(query, changes) : undefined, role: 'link', tabindex: changes ? undefined : -1,
    'aria-disabled': changes ? undefined : 'true', 'data-key': key,
  }, text);
  if (!offset && (!limit || total <= Math.min(limit, usualLimit(query)))) return [];
  const lastPage = limit && Math.floor(Math.max(total - 1, 0) / limit) * limit;
  return [
    link('Previous', offset > 0 && { offset: Math.max(Math.min(offset - limit, lastPage), 0) }),
    link('Next', limit > 0 && offset + limit < total && { offset: offset + limit }),
    limit > usualLimit(query)
      ? link('Show fewer', { limit: 0 }, 'size')
      : link(total > LONG_PAGE_ROWS ? `Show ${LONG_PAGE_ROWS}` : 'Show all', { limit: LONG_PAGE_ROWS }, 'size'),
  ];
}

/**
 * @param {Result} result
 * @param {View} view
 */
function describeRows({ rows, total }, { offset, search }) {
  const all = format.plural(total, search ? 'matching row' : 'row');
  return rows.length && rows.length < total ? `${format.number(offset + 1)}–${format.number(offset + rows.length)} of ${all}` : all;
}

/**
 * @param {Query} query
 * @param {View} view
 * @param {URLSearchParams} filters
 */
function downloadAddress(query, { sort, search }, filters) {
  const params = new URLSearchParams([...filters, ...Object.entries({ sort, search, format: 'csv' }).filter(([, value]) => value)]);
  return `api/v1/queries/${query.name}?${params}`;
}

/**
 * Makes a table's element, and a function that shows a result in it. Its
 * controls are made once, so a refresh leaves their focus and text alone.
 * @param {Panel} panel
 */
export function createTable(panel) {
  const { query } = panel;
  const columns = query.columns.filter((column) => !column.under);
  const headers = columns.map((column) => header(query, column));
  const search = searchBox(panel);
  const download = html('a', { download: '' });
  const tools = html('div', { class: 'table-tools' }, search.input, download);
  const body = html('tbody');
  const table = html('table', { 'aria-label': panel.title }, html('thead', {}, html('tr', {}, ...headers)), body);
  const frame = html('div', { class: 'table-frame' }, table);
  const empty = html('p', { class: 'empty' });
  const count = html('span', { class: 'row-count' });
  const pages = html('span', { class: 'pager' });
  const commandLine = html('div');
  const terminal = html('details', {}, html('summary', {}, 'As a command'), commandLine);
  const footer = html('div', { class: 'table-footer' }, count, pages, terminal);
  const element = html('div', {}, tools, frame, empty, footer);
  let fittedWidth = 0;
  let shownCommand = '';
  let shownPage = '';

  function fit() {
    fittedWidth = frame.clientWidth;
    for (const layout of LAYOUTS) {
      frame.dataset.layout = layout;
      if (table.offsetWidth <= fittedWidth) break;
    }
  }
  // Fitting changes the frame's height, which an observer may not do while it is being told.
  new ResizeObserver(() => frame.clientWidth !== fittedWidth && requestAnimationFrame(fit)).observe(frame);

  /**
   * @param {Result} result
   * @param {View} view
   */
  function whyEmpty({ total, no_data: noData }, view) {
    if (total && !noData) return 'This page is past the last row.';
    return view.search ? `No row has “${format.name(view.search)}”.` : noData ?? panel.empty;
  }

  /**
   * @param {Result} result
   * @param {URLSearchParams} filters The range and filters that it was asked with.
   */
  function show(result, filters) {
    const { rows } = result;
    const total = result.no_data ? 0 : result.total;
    const view = viewOf(query);
    search.sync(view.search);
    tools.hidden = !total && !view.search && document.activeElement !== search.input;
    download.hidden = footer.hidden = !total;
    download.href = downloadAddress(query, view, filters);
    setText(download, total > DOWNLOAD_ROWS ? `Download the first ${format.number(DOWNLOAD_ROWS)} as CSV` : 'Download CSV');
    for (const [i, { name }] of columns.entries()) {
      headers[i].ariaSort = { [name]: 'ascending', [`-${name}`]: 'descending' }[view.sort] ?? null;
    }
    frame.hidden = !rows.length || Boolean(result.no_data);
    empty.hidden = !frame.hidden;
    setText(empty, frame.hidden ? whyEmpty(result, view) : '');
    replace(body, ...tableRows(panel, rows));
    setText(count, describeRows(result, view));
    replace(pages, ...pager(query, view, total));
    terminal.hidden = !result.command;
    if (result.command && result.command !== shownCommand) replace(commandLine, command(shownCommand = result.command));
    fit();
    // The pager is at the bottom, and a new page is read from its top.
    const page = `${view.offset} ${view.limit}`;
    if (page !== shownPage && pages.contains(document.activeElement) && element.getBoundingClientRect().top < 0) element.scrollIntoView();
    shownPage = page;
  }
  return { element, show };
}
