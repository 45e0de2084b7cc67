// Shows the dashboard that the address names, and keeps it current.

import * as address from './address.js';
import { followAlerts } from './alerts.js';
import { get, Refused, SignedOut } from './api.js';
import { byId, setText } from './dom.js';
import { createFilters } from './filters.js';
import * as format from './format.js';
import { startLogin } from './login.js';
import { showMenu, startMenu } from './menu.js';
import { createPanel } from './panels.js';
import * as place from './place.js';
import { rangeParams } from './range.js';
import { showRemarks } from './remarks.js';
import { tableParams } from './tableview.js';
import { startTheme } from './theme.js';

/** @import { Answer, Catalog, Dashboard } from './api.js' */

const POLL_MS = 400;
const RETRY_MS = 2000;
const SLOW_MS = 5000;
const STATUS = { live: 'Live', failed: 'Not current', refused: 'Not current', 'signed-out': 'Not current' };

/** @type {Catalog | undefined} */
let catalog;
/** @type {{dashboard: Dashboard, panels: ReturnType<typeof createPanel>[], syncFilters: () => void} | undefined} */
let view;
let following = new AbortController();
/**
 * When the panels were last known to be current, for this address.
 * @type {Date | undefined}
 */
let currentAt;

/**
 * @param {keyof typeof STATUS} state
 * @param {string} notice
 */
function report(state, notice) {
  document.body.dataset.state = state;
  setText(byId('status'), STATUS[state]);
  // Figures of another range or filter must not stand in for those that failed.
  byId('panels').hidden = byId('coverage').hidden = !currentAt;
  byId('login').hidden = state !== 'signed-out';
  setText(byId('notice'), notice);
  byId('notice').hidden = !notice;
}

/** @param {Catalog} catalog */
function layOut(catalog) {
  const { dashboards, variables, notice } = catalog;
  setText(byId('banner'), notice);
  byId('banner').hidden = !notice;
  address.learn(dashboards);
  const dashboard = address.dashboard();
  if (view?.dashboard !== dashboard) {
    if (view) byId('title').focus({ preventScroll: true });
    const filters = dashboard.variables.flatMap((name) => variables.filter((v) => v.name === name));
    view = { dashboard, panels: dashboard.panels.map(createPanel), syncFilters: createFilters(byId('filters'), filters) };
    setText(byId('description'), dashboard.description);
    byId('panels').replaceChildren(...view.panels.map((panel) => panel.element));
    // A link names a panel by its query. Of panels that share one, the first has the name.
    for (const [i, { query }] of dashboard.panels.entries()) {
      if (dashboard.panels.findIndex((panel) => panel.query.name === query.name) === i) view.panels[i].element.dataset.name = query.name;
    }
    scrollTo(0, 0);
  }
  const subjects = dashboard.subject ? address.current().getAll(dashboard.subject) : [];
  const title = subjects.length ? `${dashboard.title}: ${subjects.map(format.name).join(', ')}` : dashboard.title;
  document.title = `${title} · skilltail`;
  setText(byId('title'), title);
  view.syncFilters();
  showMenu(catalog, dashboard);
  showRemarks(catalog, dashboard, (name) => ['from', 'to', ...dashboard.variables, ...tableParams(dashboard).keys()].includes(name));
  followAlerts(dashboard === dashboards[0], following.signal);
  return view;
}

/**
 * Returns false, and draws nothing, if that would disturb the reader.
 * @param {NonNullable<typeof view>} view
 * @param {AbortSignal} signal
 */
async function load({ dashboard, panels }, signal) {
  const mustWait = () => currentAt && document.body.dataset.state === 'live' && place.inUse();
  if (mustWait()) return false;
  const params = new URLSearchParams([...rangeParams(), ...[...address.current()].filter(([name]) => dashboard.variables.includes(name))]);
  /** @type {Answer} */
  const answer = await get(`dashboards/${dashboard.name}`, new URLSearchParams([...params, ...tableParams(dashboard)]), signal);
  signal.throwIfAborted();
  if (mustWait()) return false;
  currentAt = new Date();
  byId('panels').hidden = false;
  for (const panel of panels) panel.show(answer, params);
  const { sessions, machines } = answer.coverage;
  setText(byId('coverage'), `${format.plural(sessions, 'session')} on ${format.plural(machines, 'machine')}`);
  const whyEmpty = params.size
    ? 'No session matches this time range and these filters. Widen the range, or clear the filters.'
    : 'No session has arrived yet. Start a coding agent, and this page fills in by itself. “skilltail scan” says where transcripts are looked for.';
  report('live', answer.notice ?? (sessions ? '' : whyEmpty));
  place.arrive();
  return true;
}

/** @param {Error} error */
function reportFailure(error) {
  if (error instanceof Refused) {
    currentAt = undefined;
    report('refused', `This address can’t be shown: ${error.message}. Change the filters, or clear them.`);
    return;
  }
  const subject = currentAt ? `These figures are from ${format.moment(currentAt)} UTC, and are` : 'This page is';
  report('failed', `${subject} not current: ${error.message}. The page keeps trying.`);
}

/** Polls the data's stamp and loads the dashboard when it changes, until the address does. */
async function follow() {
  following.abort();
  const { signal } = following = new AbortController();
  document.body.dataset.state = 'loading';
  byId('login').hidden = true;
  currentAt = undefined;
  place.leave();
  let laidOut = catalog && layOut(catalog);
  let shownStamp = '';
  while (!signal.aborted) {
    const started = performance.now();
    let pause = POLL_MS;
    const slow = setTimeout(() => {
      if (!signal.aborted && document.body.dataset.state !== 'failed') setText(byId('status'), 'Waiting for figures');
    }, SLOW_MS);
    try {
      if (!document.hidden || !shownStamp) {
        laidOut ??= layOut(catalog = /** @type {Catalog} */ (await get('catalog', undefined, signal)));
        const { stamp } = await get('stamp', undefined, signal);
        if (stamp === shownStamp || await load(laidOut, signal)) shownStamp = stamp;
        setText(byId('status'), stamp !== shownStamp && place.hasSelection() ? 'Paused while text is selected' : STATUS.live);
      }
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof SignedOut) {
        following.abort();
        report('signed-out', '');
        byId('token').focus();
        return;
      }
      reportFailure(/** @type {Error} */ (error));
      if (error instanceof Refused) return;
      shownStamp = '';
      pause = RETRY_MS;
    } finally {
      clearTimeout(slow);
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
byId('skip').addEventListener('click', (event) => {
  event.preventDefault();
  byId('title').focus();
});
addEventListener('popstate', follow);
startMenu();
startTheme(byId('theme'));
startLogin(follow);
follow();
