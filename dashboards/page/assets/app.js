// Shows the dashboard that the address names, and keeps it current.

import * as address from './address.js';
import { followAlerts } from './alerts.js';
import { get, SignedOut } from './api.js';
import { byId, html, replace, setText } from './dom.js';
import { createFilters } from './filters.js';
import * as format from './format.js';
import { startLogin } from './login.js';
import { createPanel } from './panels.js';
import { startTheme } from './theme.js';

/** @import { Answer, Catalog, Dashboard } from './api.js' */

const POLL_MS = 400;
const RETRY_MS = 2000;

/** @type {Catalog | undefined} */
let catalog;
/** @type {{dashboard: Dashboard, panels: ReturnType<typeof createPanel>[], syncFilters: () => void} | undefined} */
let view;
let following = new AbortController();

/**
 * @param {'live' | 'failed' | 'signed-out'} state
 * @param {string} notice
 */
function report(state, notice) {
  document.body.dataset.state = state;
  setText(byId('status'), state === 'live' ? 'Live' : 'Not updating');
  byId('login').hidden = state !== 'signed-out';
  setText(byId('notice'), notice);
  byId('notice').hidden = !notice;
}

/** @param {Catalog} catalog */
function layOut({ dashboards, variables, notice }) {
  setText(byId('banner'), notice);
  byId('banner').hidden = !notice;
  const dashboard = dashboards.find((d) => d.name === address.current().get('dashboard')) ?? dashboards[0];
  if (view?.dashboard !== dashboard) {
    const filters = dashboard.variables.flatMap((name) => variables.filter((v) => v.name === name));
    view = { dashboard, panels: dashboard.panels.map(createPanel), syncFilters: createFilters(byId('filters'), filters) };
    document.title = `${dashboard.title} · skilltail`;
    setText(byId('title'), dashboard.title);
    setText(byId('description'), dashboard.description);
    byId('panels').replaceChildren(...view.panels.map((panel) => panel.element));
    scrollTo(0, 0);
  }
  view.syncFilters();
  // A single-valued filter, such as a session, belongs to the drill-down that set it.
  const dropped = Object.fromEntries(variables.filter((v) => !v.multi).map((v) => [v.name, []]));
  replace(byId('tabs'), ...dashboards.map((d) => html('a', {
    href: address.changed({ ...dropped, dashboard: [d.name] }), 'data-key': d.name, 'aria-current': d === dashboard ? 'page' : undefined,
  }, d.title)));
  followAlerts(dashboard === dashboards[0], following.signal);
  return view;
}

/**
 * @param {NonNullable<typeof view>} view
 * @param {AbortSignal} signal
 */
async function load({ dashboard, panels }, signal) {
  const names = ['from', 'to', ...dashboard.variables];
  const params = new URLSearchParams([...address.current()].filter(([name]) => names.includes(name)));
  /** @type {Answer} */
  const answer = await get(`dashboards/${dashboard.name}`, params, signal);
  signal.throwIfAborted();
  for (const panel of panels) panel.show(answer);
  const { sessions, machines } = answer.coverage;
  setText(byId('coverage'), `${format.plural(sessions, 'session')} on ${format.plural(machines, 'machine')}`);
  const whyEmpty = params.size
    ? 'No session matches this time range and these filters. Widen the range, or clear the filters.'
    : 'No session has arrived yet. Start a coding agent, and this page fills in by itself. “skilltail scan” says where transcripts are looked for.';
  report('live', answer.notice ?? (sessions ? '' : whyEmpty));
}

/** Polls the data's stamp and loads the dashboard when it changes, until the address does. */
async function follow() {
  following.abort();
  const { signal } = following = new AbortController();
  document.body.dataset.state = 'loading';
  byId('login').hidden = true;
  let laidOut = catalog && layOut(catalog);
  let shownStamp = '';
  while (!signal.aborted) {
    const started = performance.now();
    let pause = POLL_MS;
    try {
      if (!document.hidden || !shownStamp) {
        laidOut ??= layOut(catalog = /** @type {Catalog} */ (await get('catalog', undefined, signal)));
        const { stamp } = await get('stamp', undefined, signal);
        if (stamp !== shownStamp) await load(laidOut, signal);
        shownStamp = stamp;
      }
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof SignedOut) {
        following.abort();
        report('signed-out', '');
        byId('token').focus();
        return;
      }
      report('failed', `These figures are not current: ${/** @type {Error} */ (error).message}.`);
      shownStamp = '';
      pause = RETRY_MS;
    }
    // Resting as long as the work took keeps a slow database from being held busy.
    await new Promise((resolve) => setTimeout(resolve, Math.max(pause, performance.now() - started)));
  }
}

document.addEventListener('click', (event) => {
  const href = /** @type {Element} */ (event.target).closest('a')?.getAttribute('href');
  if (!href?.startsWith('?') || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  address.go(href);
});
addEventListener('popstate', follow);
startTheme(byId('theme'));
startLogin(follow);
follow();
