// The data source's front end. Grafana loads this file as it is: there is no
// build step, and React and the components are Grafana's own.

/**
 * @typedef {object} Target
 * @property {string} [kind] panel, variable or alert
 * @property {string} [name]
 * @property {Record<string, string | string[]>} [filters] as typed, or as lists once variables are replaced
 *
 * @typedef {{value: string, label: string}} Choice
 * @typedef {Record<string, Choice[]>} Choices the names by kind, and the filters under "filter"
 * @typedef {{getResource(path: string): Promise<Choices>}} Resources
 *
 * @typedef {object} Settings
 * @property {Record<string, string | number | boolean | undefined>} jsonData
 * @property {{password?: string}} [secureJsonData]
 * @property {{password?: boolean}} [secureJsonFields]
 *
 * @typedef {{currentTarget: HTMLInputElement}} FieldEvent
 */

define(["react", "@grafana/data", "@grafana/runtime", "@grafana/ui"], (React, data, runtime, ui) => {
  "use strict";

  const h = React.createElement;
  const ALL = "$__all";
  const LONE_VARIABLE = /^\$(\w+|\{[^}]+\})$/;
  const WIDTH = 44;
  const KINDS = [
    { value: "panel", label: "Panel" },
    { value: "variable", label: "Variable" },
    { value: "alert", label: "Alert" },
  ];

  /**
   * Returns the values that a filter stands for, and none if it lets all through.
   * A variable's values are taken before Grafana formats them, so that a comma, a
   * quote or a dollar sign in a name stays part of it.
   * @param {string | string[]} filter
   * @param {object} scopedVars
   * @returns {string[]}
   */
  function valuesOf(filter, scopedVars) {
    if (Array.isArray(filter)) return filter;
    /** @type {unknown} */
    let chosen;
    const capture = (/** @type {unknown} */ value) => {
      chosen = value;
      return "";
    };
    const text = runtime.getTemplateSrv().replace(filter, scopedVars, LONE_VARIABLE.test(filter) ? capture : "raw");
    // A custom value for All skips the format, and comes back as the text.
    const value = chosen ?? text;
    if (value === "") return [];
    const values = [value].flat().map(String);
    return values.includes(ALL) ? [] : values;
  }

  class Variables extends data.DataSourceVariableSupport {}

  class DataSource extends runtime.DataSourceWithBackend {
    /** @param {object} settings */
    constructor(settings) {
      super(settings);
      this.variables = new Variables();
    }

    getDefaultQuery() {
      return { kind: "panel" };
    }

    /** @param {Target} target */
    filterQuery(target) {
      return Boolean(target.name);
    }

    /**
     * @param {Target} target
     * @param {object} scopedVars
     * @returns {Target}
     */
    applyTemplateVariables(target, scopedVars) {
      const filters = Object.entries(target.filters ?? {})
        .map(([name, filter]) => /** @type {const} */ ([name, valuesOf(filter, scopedVars)]))
        .filter(([, values]) => values.length > 0);
      return { ...target, filters: Object.fromEntries(filters) };
    }
  }

  /**
   * @param {string} label
   * @param {object} control
   * @param {string} [tooltip]
   */
  function field(label, control, tooltip) {
    return h(ui.InlineField, { key: label, label, labelWidth: 16, tooltip }, control);
  }

  /** @param {{datasource: Resources, query: Target, onChange(query: Target): void, onRunQuery(): void}} props */
  function QueryEditor({ datasource, query, onChange, onRunQuery }) {
    /** @type {[Choices, (choices: Choices) => void]} */
    const [choices, setChoices] = React.useState({});
    const [failed, setFailed] = React.useState(false);
    React.useEffect(() => {
      datasource.getResource("choices").then(setChoices, () => setFailed(true));
    }, [datasource]);
    const id = React.useId();
    const kind = query.kind ?? "panel";

    /** @param {Choice} filter */
    const filterField = ({ value: name, label }) =>
      field(
        label,
        h(ui.Input, {
          id: `${id}-${name}`,
          width: WIDTH,
          placeholder: "All",
          value: String(query.filters?.[name] ?? ""),
          onChange: (/** @type {FieldEvent} */ event) =>
            onChange({ ...query, filters: { ...query.filters, [name]: event.currentTarget.value } }),
          onBlur: () => onRunQuery(),
        }),
        `One value, or a dashboard variable such as $${name}.`,
      );

    return h(
      "div",
      null,
      failed && h(ui.Alert, { title: "The list of queries didn't load. Test the data source in its settings." }),
      field(
        "Kind",
        h(ui.RadioButtonGroup, {
          options: KINDS,
          value: kind,
          onChange: (/** @type {string} */ next) =>
            onChange({ ...query, kind: next, name: undefined, filters: next === "alert" ? {} : query.filters }),
        }),
      ),
      field(
        "Query",
        h(ui.Select, {
          inputId: `${id}-query`,
          width: WIDTH,
          options: (choices[kind] ?? []).map((choice) => ({ ...choice, description: choice.value })),
          value: query.name ?? null,
          onChange: (/** @type {Choice} */ choice) => {
            onChange({ ...query, kind, name: choice.value });
            onRunQuery();
          },
        }),
      ),
      kind !== "alert" && (choices.filter ?? []).map(filterField),
    );
  }

  /** @param {{options: Settings, onOptionsChange(options: Settings): void}} props */
  function ConfigEditor({ options, onOptionsChange }) {
    const secure = String(options.jsonData.secure) === "true";
    /** @param {Settings["jsonData"]} change */
    const set = (change) => onOptionsChange({ ...options, jsonData: { ...options.jsonData, ...change } });
    /**
     * @param {string} key
     * @param {string} placeholder
     */
    const input = (key, placeholder) =>
      h(ui.Input, {
        id: `skilltail-${key}`,
        width: WIDTH,
        placeholder,
        value: options.jsonData[key] ?? "",
        onChange: (/** @type {FieldEvent} */ event) => set({ [key]: event.currentTarget.value }),
      });

    return h(
      "div",
      null,
      field("Host", input("host", "Name or address"), "The ClickHouse server, as Grafana's server reaches it."),
      field("Port", input("port", secure ? "9440" : "9000"), "The native protocol's port, not the HTTP one."),
      field(
        "TLS",
        h(ui.InlineSwitch, {
          id: "skilltail-secure",
          value: secure,
          onChange: (/** @type {FieldEvent} */ event) => set({ secure: event.currentTarget.checked }),
        }),
      ),
      field("Database", input("database", "skilltail")),
      field("User", input("username", "default"), "It needs only SELECT on the database."),
      field(
        "Password",
        h(ui.SecretInput, {
          id: "skilltail-password",
          width: WIDTH,
          isConfigured: Boolean(options.secureJsonFields?.password),
          value: options.secureJsonData?.password ?? "",
          onChange: (/** @type {FieldEvent} */ event) =>
            onOptionsChange({ ...options, secureJsonData: { password: event.currentTarget.value } }),
          onReset: () =>
            onOptionsChange({ ...options, secureJsonFields: { password: false }, secureJsonData: { password: "" } }),
        }),
      ),
    );
  }

  return { plugin: new data.DataSourcePlugin(DataSource).setConfigEditor(ConfigEditor).setQueryEditor(QueryEditor) };
});
