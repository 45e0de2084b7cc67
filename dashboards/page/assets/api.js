// The JSON API, whose types mirror those of the Go package internal/centre/catalog.

/**
 * @typedef {string | number | null} Cell
 * @typedef {Record<string, Cell>} Row
 * @typedef {{name: string, title: string, type: string, unit?: string, color?: string, under?: string, words?: Record<string, string>}} Column
 * @typedef {{name: string, columns: Column[], limit?: number}} Query
 * @typedef {{title: string, column?: string, dashboard?: string, panel?: string, set?: Record<string, string>, optional?: string[], fixed?: Record<string, string>}} Link
 * @typedef {object} Panel
 * @property {'stat' | 'timeseries' | 'bars' | 'table'} kind
 * @property {string} title
 * @property {string} description
 * @property {number} width
 * @property {Query} query
 * @property {string[]} [values]
 * @property {{part?: string, whole: string, noun: string}} [of]
 * @property {string} empty
 * @property {Link[]} [links]
 * @typedef {{name: string, title: string, description: string, group?: string, subject?: string, variables: string[], panels: Panel[]}} Dashboard
 * @typedef {{name: string, title: string, multi: boolean, by_link?: boolean, options?: Query}} Variable
 * @typedef {{dashboards: Dashboard[], variables: Variable[], notice: string}} Catalog
 * @typedef {{rows: Row[], truncated: boolean, total: number, command?: string, no_data?: string}} Result
 * @typedef {{from: string, to: string, step_seconds: number}} Axis
 * @typedef {{coverage: {sessions: number, machines: number}, axis: Axis, notice?: string, results: Record<string, Result>}} Answer
 * @typedef {{name: string, title: string, severity: string, summary: string, remedy: string, link: Link, row: Row}} Firing
 */

/** The server wants a token, and this browser has not given it. */
export class SignedOut extends Error {}

/** The server found a fault in the request, so asking again would not help. */
export class Refused extends Error {}

// The server gives a query 30 seconds, and then says so itself. A stamp takes it two at most.
const QUERY_SECONDS = 35;
const QUICK_SECONDS = 10;

/**
 * Fetches a route. Its errors are written for the viewer.
 * @param {string} route
 * @param {URLSearchParams} [params]
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function get(route, params, signal) {
  const seconds = route === 'stamp' || route === 'catalog' ? QUICK_SECONDS : QUERY_SECONDS;
  const timeout = AbortSignal.timeout(seconds * 1000);
  const unanswered = () => {
    throw new Error(timeout.aborted ? `skilltail gave no answer in ${seconds} seconds` : 'skilltail is not answering; check that it is still running');
  };
  const response = await fetch(`api/v1/${route}?${params ?? ''}`, { signal: signal ? AbortSignal.any([signal, timeout]) : timeout }).catch(unanswered);
  if (response.ok) return response.json().catch(unanswered);
  if (response.status === 401) throw new SignedOut('sign in again');
  const body = await response.json().catch(() => ({}));
  if (response.status === 400 && body.error) throw new Refused(body.error);
  throw new Error(body.error ?? `the server answered with status ${response.status}`);
}

/**
 * The columns that a panel draws.
 * @param {Panel} panel
 */
export function valueColumns(panel) {
  return (panel.values ?? []).flatMap((name) => panel.query.columns.filter((column) => column.name === name));
}
