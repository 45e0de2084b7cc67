// Loads module.js into jsdom beside Grafana's real packages, which ./run bundles
// in the working directory. The loader and the two services that only a Grafana
// server provides, templates and HTTP, are stand-ins.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { setImmediate } from "node:timers/promises";

const { JSDOM } = createRequire(`${process.cwd()}/`)("jsdom");
const { window } = new JSDOM("", { url: "http://localhost/", runScripts: "outside-only", pretendToBeVisual: true });
after(() => window.close());

class Observer {
  observe() {}
  unobserve() {}
  disconnect() {}
}
Object.assign(window, {
  TextEncoder,
  TextDecoder,
  // Node's own would keep the process alive.
  MessageChannel: class {
    port1 = {};
    port2 = { postMessage: () => window.setTimeout(() => this.port1.onmessage()) };
  },
  ResizeObserver: Observer,
  IntersectionObserver: Observer,
  matchMedia: () => ({ matches: false, addListener() {}, addEventListener() {}, removeEventListener() {} }),
  fetch: async () => new Response("<svg/>", { headers: { "content-type": "image/svg+xml" } }),
});
window.HTMLCanvasElement.prototype.getContext = () => ({ measureText: () => ({ width: 0 }) });
window.eval(readFileSync("grafana.js", "utf8"));

const { react, rxjs, "react-dom/client": dom, "@grafana/data": data, "@grafana/runtime": runtime } = window.modules;
window.define = (names, factory) => (window.loaded = factory(...names.map((name) => window.modules[name])));
window.eval(readFileSync(new URL("../module.js", import.meta.url), "utf8"));
const { plugin } = window.loaded;

const HOSTILE = `<img src=x>'), "$repo" \\`;
const variables = { repo: ["shop", HOSTILE], skill: "deploy", session: "" };
runtime.setTemplateSrv({
  replace: (text, _scoped, format) =>
    text.replace(/\$(\w+)/g, (_, name) => {
      if (!(name in variables)) return "$__all";
      return typeof format === "function" ? format(variables[name]) : String(variables[name]);
    }),
});

const requests = [];
const choices = { panel: [{ value: "rates", label: HOSTILE }], filter: [{ value: "repo", label: "Repository" }] };
const frame = { schema: { refId: "A", fields: [{ name: "value", type: "string" }] }, data: { values: [["shop"]] } };
runtime.setBackendSrv({
  fetch(request) {
    requests.push(request);
    const body = request.url.endsWith("/resources/choices") ? choices : { results: { A: { frames: [frame] } } };
    return rxjs.of({ status: 200, data: body });
  },
});
const datasource = new plugin.DataSourceClass({ id: 1, uid: "skilltail", type: "skilltail", meta: {}, jsonData: {} });

/** Copies a value out of jsdom's realm, whose prototypes are not Node's. */
const plain = (value) => JSON.parse(JSON.stringify(value));

async function render(component, props, selector) {
  const host = window.document.body.appendChild(window.document.createElement("div"));
  dom.createRoot(host).render(react.createElement(component, props));
  for (const deadline = Date.now() + 30_000; !host.querySelector(selector); await setImmediate()) {
    assert.ok(Date.now() < deadline, `${selector} never appeared`);
  }
  return host;
}

function type(input, text) {
  Object.getOwnPropertyDescriptor(window.HTMLInputElement.prototype, "value").set.call(input, text);
  input.dispatchEvent(new window.Event("input", { bubbles: true }));
}

test("a query sends each filter as a list, and leaves out All and empty ones", async () => {
  const filters = { repo: "$repo", skill: "$skill", team: "$team", session: "$session", model: "a,b" };
  const targets = [{ refId: "A", kind: "panel", name: "rates", filters }];
  const response = await rxjs.lastValueFrom(datasource.query({ targets, range: data.getDefaultTimeRange(), scopedVars: {} }));
  assert.deepEqual(plain(requests.at(-1).data.queries[0].filters), { repo: ["shop", HOSTILE], skill: ["deploy"], model: ["a,b"] });
  assert.equal(response.data[0].fields[0].values[0], "shop");
});

test("replacing twice, as Explore does, leaves a dollar sign in a name alone", () => {
  const once = datasource.applyTemplateVariables({ filters: { repo: "$repo" } }, {});
  assert.deepEqual(plain(datasource.applyTemplateVariables(once, {})), plain(once));
});

test("variables use the data source's own queries", () => {
  assert.equal(datasource.variables.getType(), data.VariableSupportType.Datasource);
});

test("the query editor offers the back end's choices, and edits a filter", async () => {
  let changed;
  const query = { refId: "A", kind: "panel", name: "rates", filters: { skill: "$skill" } };
  const props = { datasource, query, onChange: (next) => (changed = next), onRunQuery() {} };
  const host = await render(plugin.components.QueryEditor, props, "input[id$='-repo']");
  assert.ok(host.textContent.includes(HOSTILE));
  type(host.querySelector("input[id$='-repo']"), "$repo");
  assert.deepEqual(plain(changed), { ...query, filters: { skill: "$skill", repo: "$repo" } });
});

test("the config editor keeps the password out of jsonData", async () => {
  let changed;
  const props = { options: { jsonData: { port: 9000 } }, onOptionsChange: (next) => (changed = next) };
  const host = await render(plugin.components.ConfigEditor, props, "#skilltail-password");
  type(host.querySelector("#skilltail-host"), "db");
  assert.deepEqual(plain(changed), { jsonData: { port: 9000, host: "db" } });
  type(host.querySelector("#skilltail-password"), "secret");
  assert.deepEqual(plain(changed), { jsonData: { port: 9000 }, secureJsonData: { password: "secret" } });
});
