// Reads [{panel, fields}] on stdin, passes each frame through its panel's
// transformations and field settings with the real @grafana/data, and prints what
// the panel would be handed to draw.

const { readFileSync } = require("node:fs");
const data = require("@grafana/data");

globalThis.window ??= {};
globalThis.navigator ??= { languages: ["en-US"] };

// Grafana's application fills these two registries, and the package leaves them empty.
data.standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(data.standardTransformers))].map((transformer) => ({
    id: transformer.id,
    name: transformer.name,
    transformation: async () => transformer,
  })),
);
const processors = {
  displayName: data.displayNameOverrideProcessor,
  unit: data.unitOverrideProcessor,
  decimals: data.numberOverrideProcessor,
  min: data.numberOverrideProcessor,
  max: data.numberOverrideProcessor,
  noValue: data.stringOverrideProcessor,
  color: data.identityOverrideProcessor,
  links: data.dataLinksOverrideProcessor,
  mappings: data.valueMappingsOverrideProcessor,
};
const fieldConfigRegistry = new data.FieldConfigOptionsRegistry(() =>
  Object.entries(processors).map(([id, process]) => ({ id, name: id, path: id, process, shouldApply: () => true })),
);

const common = { theme: data.createTheme(), timeZone: "utc", replaceVariables: (text) => text };

async function draw({ panel, fields }) {
  // Grafana passes over what it doesn't know in silence.
  for (const { id } of panel.transformations ?? []) data.standardTransformersRegistry.get(id);
  for (const { id } of panel.fieldConfig.overrides.flatMap((override) => override.properties)) {
    if (!id.startsWith("custom.")) fieldConfigRegistry.get(id);
  }

  const transformed = await new Promise((next, error) =>
    data.transformDataFrame(panel.transformations ?? [], [data.createDataFrame({ fields })]).subscribe({ next, error }),
  );
  let [frame] = data.applyFieldOverrides({ ...common, data: transformed, fieldConfig: panel.fieldConfig, fieldConfigRegistry });
  if (panel.type === "timeseries") frame = data.nullToValue(frame);

  // A link reads its row through this proxy.
  const rows = Array.from({ length: frame.length }, (_, rowIndex) => data.getFieldDisplayValuesProxy({ frame, rowIndex }));
  const figures =
    panel.type === "stat"
      ? data.getFieldDisplayValues({ ...common, data: [frame], fieldConfig: panel.fieldConfig, reduceOptions: panel.options.reduceOptions })
      : [];
  return {
    fields: frame.fields.map((field) => ({
      name: field.name,
      title: data.getFieldDisplayName(field, frame),
      values: field.values,
      texts: field.values.map((value) => data.formattedValueToString(field.display(value))),
      linked: rows.map((row) => String(row[field.name])),
    })),
    figures: figures.map(({ display }) => data.formattedValueToString(display)),
  };
}

Promise.all(JSON.parse(readFileSync(0, "utf8")).map(draw)).then((drawn) => console.log(JSON.stringify(drawn)));
