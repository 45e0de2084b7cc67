// The dashboard, range and filters live in the page's address and nowhere else.

/** @import { Link, Row } from './api.js' */

export function current() {
  return new URLSearchParams(location.search);
}

/**
 * The current address with some parameters replaced. An empty list removes one.
 * @param {Record<string, string[]>} changes
 * @param {URLSearchParams} [params] Another address to start from.
 */
export function changed(changes, params = current()) {
  for (const [name, values] of Object.entries(changes)) {
    params.delete(name);
    for (const value of values) params.append(name, value);
  }
  return `?${params}`;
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
  return changed(link.dashboard ? { ...changes, dashboard: [link.dashboard] } : changes, params);
}

/**
 * Goes to an address without loading the page again.
 * @param {string} address
 */
export function go(address) {
  if (new URL(address, location.href).href === location.href) return;
  history.pushState(null, '', address);
  dispatchEvent(new PopStateEvent('popstate'));
}
