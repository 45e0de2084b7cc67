// A control that opens a menu, which stays on the screen and closes when the reader leaves it.

import { html, replace } from './dom.js';

const MARGIN = 8;

/**
 * @param {string} title
 * @param {Node[]} children
 */
export function dropdown(title, ...children) {
  const summary = html('summary', { class: 'control' });
  const menu = html('div', { class: 'menu' }, ...children);
  const element = html('details', { class: 'dropdown' }, summary, menu);

  function keepOnScreen() {
    if (!element.open) return;
    const room = document.documentElement.clientWidth - MARGIN - element.getBoundingClientRect().left;
    menu.style.left = `${Math.min(0, room - menu.offsetWidth)}px`;
  }

  function close() {
    element.open = false;
    summary.focus({ preventScroll: true });
  }

  /**
   * @param {string} text
   * @param {boolean} chosen
   */
  function label(text, chosen) {
    replace(summary, html('span', {}, title), html('b', { title: text }, text));
    summary.classList.toggle('chosen', chosen);
    // The neighbours' labels change too, and may move this control.
    queueMicrotask(keepOnScreen);
  }

  // The toggle event comes a frame late, by when the menu has widened the page.
  new MutationObserver(keepOnScreen).observe(element, { attributeFilter: ['open'] });
  element.addEventListener('keydown', (event) => {
    if (event.key === 'Escape') close();
  });
  return { element, label, close };
}

for (const type of ['pointerdown', 'focusin']) {
  document.addEventListener(type, (event) => {
    for (const open of document.querySelectorAll('.dropdown[open]')) {
      if (!open.contains(/** @type {Node} */ (event.target))) open.removeAttribute('open');
    }
  });
}
