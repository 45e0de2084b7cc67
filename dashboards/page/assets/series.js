// The time series panel: stacked columns, or a line for a rate, with a tooltip and zoom.

import * as address from './address.js';
import { valueColumns } from './api.js';
import { html, replace, svg } from './dom.js';
import * as format from './format.js';
import { FEW, pool } from './pool.js';

/** @import { Axis, Column, Panel, Row } from './api.js' */

const COLUMNS_HEIGHT = 236;
const LINE_HEIGHT = 150;
const TOP = 10;
const LABELS_HEIGHT = 24;
const LEFT = 44;

/**
 * @param {Column[]} columns
 * @param {(column: Column) => string} [figure]
 */
export function legend(columns, figure) {
  return html('ul', { class: 'legend' }, ...columns.map((column) =>
    html('li', { 'data-color': column.color }, html('i'), column.title, figure && html('b', {}, figure(column)))));
}

/**
 * Round values from zero to at least the peak.
 * @param {number} peak
 * @param {boolean} whole
 */
function ticks(peak, whole) {
  const rough = Math.max(peak / 4, whole ? 1 : 0.001);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((n) => n * power >= rough) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(peak / step)) + 1 }, (_, i) => i * step);
}

/** @typedef {{x: number, y: number, few: boolean}} Point */

/**
 * A rate's line. It is solid between neighbours with enough cases, and dashed
 * elsewhere, since an undefined rate is not zero. A point with few is hollow.
 * @param {(Point | undefined)[]} points
 * @param {number} bottom
 * @param {Column} column
 */
function line(points, bottom, column) {
  const path = (/** @type {Point[]} */ run) => run.map(({ x, y }) => `${x},${y}`).join(' ');
  const known = points.filter((point) => point !== undefined);
  /** @type {Point[][]} */
  const runs = [[]];
  for (const point of points) {
    if (point && !point.few) runs[runs.length - 1].push(point);
    else runs.push([]);
  }
  const solid = runs.filter((run) => run.length > 1);
  const dots = known.filter((point) => point === known.at(-1) || !solid.some((run) => run.includes(point)));
  return svg('g', { 'data-color': column.color },
    svg('polyline', { class: 'bridge', points: path(known) }),
    ...solid.flatMap((run) => [
      svg('polygon', { points: `${run[0].x},${bottom} ${path(run)} ${run[run.length - 1].x},${bottom}` }),
      svg('polyline', { points: path(run) }),
    ]),
    ...dots.map(({ x, y, few }) => svg('circle', { class: few ? 'few' : undefined, cx: x, cy: y, r: 2.5 })));
}

/** A chart that keeps its cursor and focus while its data changes. */
export class Series {
  /** @type {Row[]} */
  #rows = [];
  #step = 60;
  #cursor = -1;
  #band = 1;
  #panel;
  #columns;
  #plot;
  #isRate;
  #whole;
  #tapZooms = true;
  #touched = false;
  #height;
  #highlight = svg('rect', { class: 'cursor', y: TOP });
  #tooltip = html('div', { class: 'tooltip', role: 'status' });
  #canvas = svg('svg', { 'aria-hidden': 'true' });
  #footer = html('div', { class: 'chart-footer' });

  /** @param {Panel} panel */
  constructor(panel) {
    this.#panel = panel;
    this.#columns = valueColumns(panel);
    this.#isRate = this.#columns.length === 1 && this.#columns[0].unit === 'ratio';
    this.#whole = this.#isRate ? panel.query.columns.find((column) => column.name === panel.of?.whole) : undefined;
    this.#height = this.#isRate ? LINE_HEIGHT : COLUMNS_HEIGHT;
    this.#canvas.setAttribute('height', String(this.#height));
    this.#highlight.setAttribute('height', String(this.#height - LABELS_HEIGHT - TOP));
    const label = `${panel.title}. Arrow keys read the values, and Enter zooms in.`;
    const plot = this.#plot = html('div', { class: 'plot', tabindex: 0, role: 'application', 'aria-label': label }, this.#canvas, this.#tooltip);
    this.element = html('div', {}, plot, this.#footer);
    const under = (/** @type {PointerEvent} */ e) => Math.floor((e.clientX - plot.getBoundingClientRect().left - LEFT) / this.#band);
    // A finger can't hover, so its first tap reads a step, and a second zooms in.
    plot.addEventListener('pointerdown', (e) => {
      this.#touched = e.pointerType === 'touch';
      this.#tapZooms = !this.#touched || under(e) === this.#cursor;
      this.#point(under(e));
    });
    plot.addEventListener('pointermove', (e) => this.#point(under(e)));
    plot.addEventListener('pointerleave', (e) => e.pointerType === 'touch' || this.#point(-1));
    plot.addEventListener('pointercancel', () => this.#point(-1));
    plot.addEventListener('blur', () => this.#point(-1));
    plot.addEventListener('click', () => this.#tapZooms && this.#zoom());
    plot.addEventListener('keydown', (e) => this.#key(e));
    new ResizeObserver(() => this.#draw()).observe(plot);
  }

  /**
   * @param {Row[]} rows
   * @param {Axis} axis
   */
  update(rows, axis) {
    const whole = this.#whole;
    const given = { rows, step: axis.step_seconds };
    const shown = whole ? pool(rows, given.step, { time: this.#panel.query.columns[0], rate: this.#columns[0], whole }) : given;
    this.#rows = shown.rows;
    this.#step = shown.step;
    const hollow = this.#rows.some((row) => row[this.#columns[0].name] !== null && this.#hasFew(row));
    const total = (/** @type {Column} */ c) => c.unit === 'count' ? format.number(rows.reduce((sum, row) => sum + Number(row[c.name]), 0)) : '';
    replace(this.#footer, legend(this.#columns, total), html('span', {}, `${hollow ? `○ fewer than ${FEW} · ` : ''}per ${format.step(this.#step)}, UTC`));
    this.#draw();
  }

  /** @param {Row} row */
  #hasFew(row) {
    return this.#whole !== undefined && Number(row[this.#whole.name]) < FEW;
  }

  /** @param {Row} row */
  #time(row) {
    return new Date(String(row[this.#panel.query.columns[0].name]));
  }

  /**
   * @param {Row} row
   * @param {boolean} brief
   */
  #label(row, brief) {
    const time = this.#time(row);
    if (this.#step >= format.DAY) {
      const year = brief && this.#step === format.DAY ? undefined : 'numeric';
      return time.toLocaleDateString(undefined, { year, month: 'short', day: 'numeric', timeZone: 'UTC' });
    }
    if (brief && this.#step < 3600) return time.toLocaleTimeString(undefined, { timeStyle: 'short', hourCycle: 'h23', timeZone: 'UTC' });
    return format.moment(time);
  }

  #draw() {
    const width = this.#plot.clientWidth;
    if (width <= LEFT || !this.#rows.length) return;
    const band = this.#band = (width - LEFT) / this.#rows.length;
    const [first] = this.#columns;
    const totals = this.#rows.map((row) => this.#columns.reduce((sum, c) => sum + Number(row[c.name]), 0));
    const peak = Math.max(...totals);
    // A rate that is always zero has no scale of its own.
    const levels = ticks(this.#isRate && !peak ? 1 : peak, first.type === 'integer');
    const bottom = this.#height - LABELS_HEIGHT;
    const y = (/** @type {number} */ value) => bottom - (bottom - TOP) * value / levels[levels.length - 1];
    const marks = svg('g');
    for (const level of levels) {
      const text = level.toLocaleString(undefined, first.unit === 'ratio' ? { style: 'percent', maximumFractionDigits: 1 } : { notation: 'compact' });
      marks.append(
        svg('line', { x1: LEFT, x2: width, y1: y(level), y2: y(level) }),
        svg('text', { x: LEFT - 8, y: y(level) + 4, 'text-anchor': 'end' }, text));
    }
    const labelEvery = Math.ceil((this.#step === format.DAY ? 64 : 110) / band);
    const thickness = Math.min(band * 0.74, 40);
    this.#rows.forEach((row, i) => {
      const middle = LEFT + (i + 0.5) * band;
      if (i % labelEvery === 0 && middle < width - 40) {
        marks.append(svg('text', { x: middle, y: this.#height - 5, 'text-anchor': 'middle' }, this.#label(row, true)));
      }
      if (this.#isRate) return;
      let base = 0;
      for (const column of this.#columns) {
        const value = Number(row[column.name]);
        if (!value) continue;
        const height = Math.max(1, y(base) - y(base + value) - 0.5);
        marks.append(svg('rect', { 'data-color': column.color, x: middle - thickness / 2, y: y(base) - height, width: thickness, height, rx: 1 }));
        base += value;
      }
    });
    if (this.#isRate) {
      const points = this.#rows.map((row, i) => row[first.name] === null ? undefined : { x: LEFT + (i + 0.5) * band, y: y(totals[i]), few: this.#hasFew(row) });
      marks.append(line(points, bottom, first));
    }
    this.#canvas.replaceChildren(this.#highlight, marks);
    this.#point(this.#cursor);
  }

  /** @param {number} index */
  #point(index) {
    const row = this.#rows[index];
    this.#cursor = row ? index : -1;
    this.#tooltip.hidden = !row;
    this.#highlight.setAttribute('width', String(row ? this.#band : 0));
    if (!row) return;
    const x = LEFT + index * this.#band;
    this.#highlight.setAttribute('x', String(x));
    // A rate's query holds its denominator too.
    const ofRate = this.#whole ? [...this.#columns, this.#whole] : this.#panel.query.columns.slice(1);
    replace(this.#tooltip, html('strong', {}, this.#label(row, false)), legend(this.#isRate ? ofRate : this.#columns, (c) => format.cell(c, row[c.name])));
    if (this.#touched) this.#tooltip.append(html('p', {}, 'Tap again to zoom in.'));
    const left = x > this.#plot.clientWidth / 2 ? x - this.#tooltip.offsetWidth - 8 : x + this.#band + 8;
    this.#tooltip.style.left = `${Math.max(0, Math.min(left, this.#plot.clientWidth - this.#tooltip.offsetWidth))}px`;
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const last = this.#rows.length - 1;
    const before = this.#cursor < 0 ? last : Math.max(0, this.#cursor - 1);
    const target = { ArrowLeft: before, ArrowRight: Math.min(last, this.#cursor + 1), Home: 0, End: last, Escape: -1 }[event.key];
    if (event.key === 'Enter') this.#zoom();
    if (target === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.#point(target);
  }

  #zoom() {
    const row = this.#rows[this.#cursor];
    if (!row) return;
    const from = this.#time(row);
    const to = new Date(from.getTime() + this.#step * 1000);
    address.go(address.changed({ from: [from.toISOString()], to: [to.toISOString()] }));
  }
}
