// A command, with a button that copies it.

import { html } from './dom.js';
import * as format from './format.js';

const CONFIRM_MS = 2000;

/** @param {string} text */
export function command(text) {
  // What is copied is what is shown, so no unseen character reaches a terminal.
  const shown = format.name(text);
  const code = html('code', {}, shown);
  const button = html('button', { type: 'button', 'data-key': `copy ${shown}`, 'aria-live': 'polite' }, 'Copy');
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(shown);
      button.textContent = 'Copied';
    } catch {
      // A page that comes over plain HTTP from another machine has no clipboard.
      getSelection()?.selectAllChildren(code);
      const copied = document.execCommand('copy');
      if (copied) getSelection()?.removeAllRanges();
      button.textContent = copied ? 'Copied' : 'Selected';
    }
    setTimeout(() => { button.textContent = 'Copy'; }, CONFIRM_MS);
  });
  return html('span', { class: 'command' }, code, button);
}
