// The reader's place: where the page is scrolled to, and what a refresh must not disturb.

/** @typedef {{panel: number, top: number}} Place How far below the window's top a panel begins. */

const REMEMBER_MS = 150;

// While an address is loading, the scroll position is not yet the reader's.
let settled = false;
let pressed = false;
let timer = 0;

function panels() {
  return [...document.querySelectorAll('.panel')];
}

/** Notes the place in the history's entry. It is relative to a panel, since the figures above may grow. */
export function remember() {
  if (!settled) return;
  const panel = panels().findIndex((element) => element.getBoundingClientRect().bottom > 0);
  const top = panels()[panel]?.getBoundingClientRect().top;
  history.replaceState({ panel: scrollY ? panel : -1, top }, '');
}

export function leave() {
  settled = false;
}

export function landOnNamedPanel() {
  const panel = panels().find((element) => `#${element.getAttribute('data-name')}` === location.hash);
  if (!(panel instanceof HTMLElement)) return;
  panel.scrollIntoView();
  panel.focus({ preventScroll: true });
}

/** Once an address's figures are drawn, scrolls to where the reader left it, or to the panel that it names. */
export function arrive() {
  if (settled) return;
  settled = true;
  /** @type {Place | null} */
  const left = history.state;
  if (!left) return landOnNamedPanel();
  const panel = panels()[left.panel];
  scrollTo(0, panel ? scrollY + panel.getBoundingClientRect().top - left.top : 0);
}

export function hasSelection() {
  const selection = getSelection();
  return Boolean(selection?.type === 'Range' && [...document.querySelectorAll('#panels, #alerts, #coverage')]
    .some((part) => selection.containsNode(part, true)));
}

/** Whether drawing again now would drop selected text, or swallow a click that has begun. */
export function inUse() {
  return pressed || hasSelection();
}

history.scrollRestoration = 'manual';
addEventListener('scroll', () => {
  clearTimeout(timer);
  timer = setTimeout(remember, REMEMBER_MS);
});
addEventListener('pointerdown', (event) => { pressed = event.button === 0; });
for (const type of ['pointerup', 'pointercancel', 'contextmenu', 'blur']) addEventListener(type, () => { pressed = false; });
addEventListener('pointermove', (event) => { pressed &&= event.buttons > 0; });
