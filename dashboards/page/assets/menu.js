// The menu of dashboards, by the reader's question. In a narrow window it folds behind a button.

import * as address from './address.js';
import { byId, html, replace } from './dom.js';

/** @import { Catalog, Dashboard } from './api.js' */

const GROUPS = [['findings', 'Findings'], ['library', 'Library'], ['fleet', 'Fleet']];

/** @param {boolean} open */
function unfold(open) {
  byId('menu-button').setAttribute('aria-expanded', String(open));
}

/**
 * @param {Catalog} catalog
 * @param {Dashboard} shown
 */
export function showMenu({ dashboards, variables }, shown) {
  // A single-valued filter, such as a session, or a page's subject belongs to the drill-down that set it.
  const dropped = Object.fromEntries(variables.filter((v) => !v.multi || v.name === shown.subject).map((v) => [v.name, []]));
  const entry = (/** @type {Dashboard} */ d) => html('a', {
    href: address.ofDashboard(d.name, dropped), 'data-key': d.name, 'aria-current': d === shown ? 'page' : undefined,
  }, d.title);
  const [home, ...others] = dashboards;
  replace(byId('tabs'), entry(home), ...GROUPS.map(([group, title]) => html('div', { role: 'group', 'aria-label': title },
    html('p', { 'aria-hidden': 'true' }, title), ...others.filter((d) => d.group === group).map(entry))));
}

export function startMenu() {
  const button = byId('menu-button');
  button.addEventListener('click', () => unfold(button.getAttribute('aria-expanded') !== 'true'));
  byId('tabs').addEventListener('click', () => unfold(false));
  byId('tabs').addEventListener('keydown', (event) => {
    if (event.key !== 'Escape') return;
    unfold(false);
    button.focus();
  });
}
