// The alerts that hold now: a list on the home page, and a count on every page.

import * as address from './address.js';
import { get } from './api.js';
import { byId, html, replace, setText } from './dom.js';
import * as format from './format.js';
import * as place from './place.js';

/** @import { Firing } from './api.js' */

const POLL_MS = 3000;
const SHOWN_AT_FIRST = 2;

let expanded = false;

/** @param {Firing} alert */
function card({ title, severity, summary, remedy, link, row }) {
  // An alert is about everything, so the viewer's filters could hide its cause.
  const href = address.ofLink(link, row, new URLSearchParams());
  return html('article', { class: 'alert', 'data-color': severity === 'critical' ? 'red' : 'orange' },
    html('header', {}, html('h2', {}, title), html('span', { class: 'tag' }, severity), html('a', { href, 'data-key': title + href }, `${link.title} →`)),
    html('p', {}, format.name(summary)),
    html('p', { class: 'remedy' }, html('b', {}, 'What to do: '), format.name(remedy)));
}

/** @param {Firing[]} alerts */
function list(alerts) {
  const children = (expanded ? alerts : alerts.slice(0, SHOWN_AT_FIRST)).map(card);
  if (alerts.length > SHOWN_AT_FIRST) {
    const more = html('button', { class: 'control', 'data-key': 'more' }, expanded ? 'Show fewer' : `Show all ${format.plural(alerts.length, 'alert')}`);
    more.addEventListener('click', () => {
      expanded = !expanded;
      list(alerts);
    });
    children.push(more);
  }
  replace(byId('alerts'), ...children);
}

/**
 * Keeps the alerts current until the signal ends it. They are polled apart from
 * the panels, so that neither holds up or breaks the other.
 * @param {boolean} atHome
 * @param {AbortSignal} signal
 */
export async function followAlerts(atHome, signal) {
  const section = byId('alerts');
  const count = byId('alert-count');
  section.hidden = !atHome || !section.childElementCount;
  let shown = '';
  while (!signal.aborted) {
    try {
      if (!document.hidden || !shown) {
        /** @type {{alerts: Firing[]}} */
        const { alerts } = await get('alerts', undefined, signal);
        signal.throwIfAborted();
        const state = JSON.stringify(alerts);
        if (state !== shown && !(shown && place.inUse())) {
          list(alerts);
          shown = state;
        }
        setText(count, `${format.plural(alerts.length, 'alert')} firing`);
        count.hidden = !alerts.length;
      }
    } catch (error) {
      if (signal.aborted) return;
      replace(section, html('p', {}, `The alerts could not be checked: ${/** @type {Error} */ (error).message}.`));
      setText(count, 'Alerts unknown');
      count.hidden = false;
      shown = '';
    }
    section.hidden = !atHome || !section.childElementCount;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
