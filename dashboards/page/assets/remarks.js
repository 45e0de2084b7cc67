// Says which parts of the address have no effect, so that nobody takes unfiltered figures for filtered ones.

import * as address from './address.js';
import { byId, html, replace } from './dom.js';
import * as format from './format.js';

/** @import { Catalog, Dashboard } from './api.js' */

/**
 * @param {string} text
 * @param {string} parameter
 */
function remark(text, parameter) {
  return html('p', {}, `${text} `, html('a', { href: address.changed({ [parameter]: [] }) }, 'Remove it from the address'));
}

/**
 * @param {Catalog} catalog
 * @param {Dashboard} dashboard
 * @param {(name: string) => boolean} isUsed Whether the dashboard reads a parameter.
 */
export function showRemarks({ variables }, dashboard, isUsed) {
  const params = address.current();
  const remarks = [...new Set(params.keys())].filter((name) => name !== 'dashboard' && !isUsed(name)).map((name) => {
    const variable = variables.find((v) => v.name === name);
    const cause = variable ? `This dashboard has no ${variable.title} filter` : `There is no filter named “${format.name(name)}”`;
    return remark(`${cause}, so “${format.name(params.getAll(name).join(', '))}” does not narrow these figures.`, name);
  });
  const asked = params.get('dashboard');
  if (asked && asked !== dashboard.name) {
    remarks.unshift(remark(`There is no dashboard named “${format.name(asked)}”. This is ${dashboard.title}.`, 'dashboard'));
  }
  replace(byId('remarks'), ...remarks);
  byId('remarks').hidden = !remarks.length;
}
