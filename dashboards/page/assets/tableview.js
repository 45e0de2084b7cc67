// A table's order, search and page, which the address holds as QUERY.sort, QUERY.search, QUERY.offset and QUERY.limit.

import * as address from './address.js';

/** @import { Dashboard, Query } from './api.js' */
/** @typedef {{sort: string, search: string, offset: number, limit: number}} View */

const PAGE_ROWS = 25;
export const LONG_PAGE_ROWS = 100;
export const MAX_SEARCH = 200;

/**
 * The rows on a page unless the reader asks for more, or 0 for a table that is never cut.
 * @param {Query} query
 */
export function usualLimit(query) {
  return Math.min(query.limit ?? 0, PAGE_ROWS);
}

/**
 * The parts of the address that make sense for a table, without its name.
 * @param {Query} query
 */
function chosen(query) {
  /** @type {Record<string, (value: string) => boolean>} */
  const checks = {
    sort: (value) => query.columns.some(({ name }) => value === name || value === `-${name}`),
    search: (value) => value.length <= MAX_SEARCH,
    offset: (value) => /^\d{1,9}$/.test(value),
    limit: (value) => /^[1-9]\d{0,3}$/.test(value),
  };
  const params = address.current();
  return Object.entries(checks).flatMap(([part, isValid]) => {
    const value = params.get(`${query.name}.${part}`);
    return value !== null && isValid(value) ? [[part, value]] : [];
  });
}

/**
 * @param {Query} query
 * @returns {View}
 */
export function viewOf(query) {
  const { sort = '', search = '', offset = 0, limit = usualLimit(query) } = Object.fromEntries(chosen(query));
  return { sort, search, offset: Number(offset), limit: query.limit ? Number(limit) : 0 };
}

/**
 * What a dashboard's tables add to a request for it. These are also all the
 * names that they read from the address.
 * @param {Dashboard} dashboard
 */
export function tableParams({ panels }) {
  const params = new URLSearchParams();
  for (const { query } of panels.filter((panel) => panel.kind === 'table')) {
    if (usualLimit(query) < (query.limit ?? 0)) params.set(`${query.name}.limit`, String(usualLimit(query)));
    for (const [part, value] of chosen(query)) params.set(`${query.name}.${part}`, value);
  }
  return params;
}

/**
 * The address of another view of a table. It is the first page unless changes names another.
 * @param {Query} query
 * @param {Partial<View>} changes
 */
export function addressOf(query, changes) {
  const parts = Object.entries({ offset: 0, ...changes });
  return address.changed(Object.fromEntries(parts.map(([part, value]) => [`${query.name}.${part}`, value ? [String(value)] : []])));
}
