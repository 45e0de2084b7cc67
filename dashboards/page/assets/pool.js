// Widens the steps of a rate's trend, since a rate of one or two cases leaps between 0% and 100%.

/** @import { Column, Row } from './api.js' */

/** A rate of fewer cases than this says little. */
export const FEW = 10;

const STEPS = [300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 86400, 2 * 86400, 7 * 86400, 14 * 86400, 28 * 86400];
const FEWEST_STEPS = 4;

/**
 * @param {Row[]} rows
 * @param {string} name
 */
const sum = (rows, name) => rows.reduce((total, row) => total + Number(row[name]), 0);

/**
 * Returns the finest step at which most steps hold enough cases, and a row for
 * each, with only the time, the rate and its whole.
 * @param {Row[]} rows
 * @param {number} step In seconds.
 * @param {{time: Column, rate: Column, whole: Column}} columns
 */
export function pool(rows, step, { time, rate, whole }) {
  let pooled = { rows, step };
  for (const wider of STEPS.filter((s) => s > step && s % step === 0)) {
    if (pooled.rows.filter((row) => Number(row[whole.name]) >= FEW).length * 2 > pooled.rows.length) break;
    /** @type {Map<number, Row[]>} */
    const groups = new Map();
    for (const row of rows) {
      const start = Math.floor(Date.parse(String(row[time.name])) / 1000 / wider) * wider;
      groups.set(start, [...groups.get(start) ?? [], row]);
    }
    if (groups.size < FEWEST_STEPS) break;
    pooled = {
      step: wider,
      rows: [...groups].map(([start, group]) => {
        const known = group.filter((row) => row[rate.name] !== null);
        const cases = sum(known, whole.name);
        const part = known.reduce((total, row) => total + Number(row[rate.name]) * Number(row[whole.name]), 0);
        return { [time.name]: new Date(start * 1000).toISOString(), [rate.name]: cases ? part / cases : null, [whole.name]: cases };
      }),
    };
  }
  return pooled;
}
