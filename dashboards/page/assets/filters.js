// The row of controls for the time range and the variables.

import * as address from './address.js';
import { get } from './api.js';
import { html, replace } from './dom.js';
import { dropdown } from './dropdown.js';
import * as format from './format.js';
import { rangeControl, rangeParams } from './range.js';

/** @import { Result, Variable } from './api.js' */

const MAX_CHOICES = 200;

/** @param {Variable} variable */
function variableControl(variable) {
  const search = html('input', { type: 'search', placeholder: variable.options ? 'Search' : 'Type a value', 'aria-label': variable.title });
  const list = html('div', { class: 'choices' });
  const { element, label } = dropdown(variable.title, search, list);
  const chosen = () => address.current().getAll(variable.name);
  /** @type {string[]} */
  let offered = [];
  let remark = '';

  /** @param {string} value */
  function toggle(value) {
    const others = variable.multi ? chosen().filter((v) => v !== value) : [];
    address.go(address.changed({ [variable.name]: chosen().includes(value) ? others : [...others, value] }));
  }

  function matches() {
    const typed = search.value.trim();
    const found = [...new Set([...offered, ...chosen()])].filter((v) => v.toLowerCase().includes(typed.toLowerCase()));
    return found.length || !typed ? found : [typed];
  }

  function sync() {
    const values = chosen();
    const text = values.length > 1 ? `${values.length} chosen` : values.length ? format.name(values[0]) : 'All';
    label(text, values.length > 0);
    element.hidden = Boolean(variable.by_link) && !values.length;
    const found = matches();
    replace(list, ...found.slice(0, MAX_CHOICES).map((value) => {
      const box = html('input', { type: 'checkbox', 'data-key': `=${value}`, checked: values.includes(value) ? '' : undefined });
      box.addEventListener('change', () => toggle(value));
      return html('label', {}, box, format.name(value));
    }), html('p', {}, found.length > MAX_CHOICES ? 'Search to see the rest.' : remark));
  }

  element.addEventListener('toggle', async () => {
    if (!element.open) return;
    // On a touch screen the keyboard would cover the choices.
    if (!variable.options || !matchMedia('(pointer: coarse)').matches) search.focus();
    if (!variable.options) return;
    try {
      /** @type {Result} */
      const result = await get(`variables/${variable.name}`, rangeParams());
      offered = result.rows.map((row) => String(row.value));
      remark = offered.length ? '' : 'Nothing in this time range.';
    } catch (error) {
      remark = `No list: ${/** @type {Error} */ (error).message}.`;
    }
    sync();
  });
  search.addEventListener('input', sync);
  search.addEventListener('keydown', (event) => {
    if (event.key === 'Enter' && search.value.trim()) toggle(matches()[0]);
  });
  return { element, sync };
}

/**
 * Fills a parent with controls, and returns a function that makes them agree
 * with the address.
 * @param {HTMLElement} parent
 * @param {Variable[]} variables
 */
export function createFilters(parent, variables) {
  const controls = [rangeControl(), ...variables.map(variableControl)];
  const clear = html('a', {}, 'Clear');
  parent.replaceChildren(...controls.map((control) => control.element), clear);
  const names = ['from', 'to', ...variables.map((variable) => variable.name)];
  return () => {
    for (const control of controls) control.sync();
    clear.href = address.changed(Object.fromEntries(names.map((name) => [name, []])));
    clear.hidden = !names.some((name) => address.current().has(name));
  };
}
