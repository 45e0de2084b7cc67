// The dashboard, range and filters live in the page's address and nowhere else.

import * as place from './place.js';

/** @import { Dashboard, Link, Row } from './api.js' */

/** @type {Dashboard[]} */
let dashboards = [];

/**
 * Tells links which filters each dashboard has.
 * @param {Dashboard[]} all
 */
export function learn(all) {
  dashboards = all;
}

export function current() {
  return new URLSearchParams(location.search);
}

/** The dashboard that the address names, or else the first. */
export function dashboard() {
  const name = current().get('dashboard');
  return dashboards.find((d) => d.name === name) ?? dashboards[0];
}

/**
 * The current address with some parameters replaced. An empty list removes one.
 * Another range or filter takes every table back to its first page.
 * @param {Record<string, string[]>} changes
 * @param {URLSearchParams} [params] Another address to start from.
 */
export function changed(changes, params = current()) {
  if (Object.keys(changes).some((name) => !name.includes('.'))) {
    for (const name of [...params.keys()].filter((key) => key.endsWith('.offset'))) params.delete(name);
  }
  for (const [name, values] of Object.entries(changes)) {
    params.delete(name);
    for (const value of values) params.append(name, value);
  }
  return `?${params}`;
}

/**
 * The address of a dashboard, with the range and only those filters that it shows.
 * @param {string} name
 * @param {Record<string, string[]>} changes
 * @param {URLSearchParams} [params] Another address to start from.
 */
export function ofDashboard(name, changes, params = current()) {
  const shown = ['from', 'to', ...dashboards.find((d) => d.name === name)?.variables ?? []];
  const all = new URLSearchParams(changed(changes, params));
  return `?${new URLSearchParams([['dashboard', name], ...[...all].filter(([key]) => shown.includes(key))])}`;
}

/**
 * @param {Link} link
 * @param {Row} row
 * @param {URLSearchParams} [params] Another address to start from.
 */
export function ofLink(link, row, params) {
  const changes = Object.fromEntries(Object.entries(link.fixed ?? {}).map(([variable, value]) => [variable, value ? [value] : []]));
  for (const [variable, column] of Object.entries(link.set ?? {})) {
    if (row[column] !== '' || !link.optional?.includes(variable)) changes[variable] = [String(row[column])];
  }
  const query = link.dashboard ? ofDashboard(link.dashboard, changes, params) : changed(changes, params);
  return link.panel ? `${query}#${link.panel}` : query;
}

/**
 * Goes to an address without loading the page again.
 * @param {string} address
 */
export function go(address) {
  if (new URL(address, location.href).href === location.href) return place.landOnNamedPanel();
  place.remember();
  history.pushState(null, '', address);
  dispatchEvent(new PopStateEvent('popstate'));
}
