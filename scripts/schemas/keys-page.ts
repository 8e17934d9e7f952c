import type { JsonSchema } from './json-schema.js';

const INTRODUCTION = `<!-- Written by \`npm run schemas\` from the descriptions in src/config. -->

# Keys

Every key of the [configuration](configuration.md). \`NAME\` stands for a name of your choice, and \`[]\` for each item of a list.`;

/** Each key stands in the section with the longest path that leads to it. */
const SECTIONS: readonly { title: string; paths: readonly string[]; see: string }[] = [
  { title: 'Gateway', paths: [''], see: '[History](history.md), [Security](security.md#the-page)' },
  { title: 'Delivery', paths: ['mqtt', 'buffer', 'telemetry'], see: '[Delivery](delivery.md)' },
  { title: 'Sparkplug', paths: ['sparkplug'], see: '[Sparkplug B](sparkplug.md)' },
  { title: 'Modbus source', paths: ['modbus'], see: '[Modbus](modbus.md)' },
  { title: 'OPC UA source', paths: ['opcua'], see: '[OPC UA](opcua.md)' },
  {
    title: 'Asset',
    paths: ['asset'],
    see: '[Frames](configuration.md#frames), [Steady state](steady-state.md), [Training](training.md)',
  },
  {
    title: 'Benchmark',
    paths: ['asset.benchmark', 'asset.shifts', 'asset.trial'],
    see: '[Benchmarks and advice](benchmarks.md), [Ledger and trial](ledger.md)',
  },
  { title: 'Monitors', paths: ['asset.monitors'], see: '[Monitors](monitors.md)' },
  {
    title: 'Alerts and operations',
    paths: ['asset.alerts', 'asset.operations'],
    see: '[Alerts](alerts.md)',
  },
  {
    title: 'Estimates',
    paths: ['asset.softSensors', 'asset.classifiers'],
    see: '[Lab results and estimates](lab-results.md)',
  },
];
/** The first step of a path, for keys that are not at the top level. */
const UNDER = new Map([
  ['modbus', 'sources.NAME'],
  ['opcua', 'sources.NAME'],
  ['asset', 'assets.NAME'],
]);
const TYPE_WORDS = new Map([
  ['string', 'text'],
  ['integer', 'whole number'],
]);

interface Key {
  readonly path: string;
  readonly schema: JsonSchema;
  readonly isRequired: boolean;
}

export function keysPage(config: JsonSchema): string {
  const { sources, assets } = config.properties ?? {};
  const [modbus, opcua] = (sources.additionalProperties as JsonSchema).anyOf ?? [];
  const asset = assets.additionalProperties as JsonSchema;
  const isListedElsewhere = /^(sources|assets|sparkplug\.buffer)\./;
  const keys = [
    ...keysIn(config, '').filter(({ path }) => !isListedElsewhere.test(path)),
    ...Object.entries({ modbus, opcua, asset }).flatMap(([name, each]) => keysIn(each, name)),
  ];
  const sections = SECTIONS.map((section) => {
    const [root] = section.paths[0].split('.');
    const under = UNDER.get(root);
    const rows = keys
      .filter(({ path }) => sectionOf(path) === section)
      .map((key) => rowOf(under ? { ...key, path: key.path.slice(root.length + 1) } : key));
    return [
      `## ${section.title}\n`,
      `${under ? `Under \`${under}\`. ` : ''}See ${section.see}.\n`,
      '| Key | Takes | Default | Meaning |\n|---|---|---|---|',
      ...rows,
    ].join('\n');
  });
  return `${[INTRODUCTION, ...sections].join('\n\n')}\n`;
}

function sectionOf(path: string): (typeof SECTIONS)[number] {
  const reach = ({ paths }: (typeof SECTIONS)[number]): number =>
    Math.max(
      -1,
      ...paths
        .filter((each) => !each || `${path}.`.startsWith(`${each}.`))
        .map(({ length }) => length),
    );
  return SECTIONS.toSorted((a, b) => reach(b) - reach(a))[0];
}

function keysIn(schema: JsonSchema, above: string): Key[] {
  const { anyOf = [], properties = {}, required = [], additionalProperties, items } = schema;
  return [
    ...anyOf.flatMap((each) => keysIn(each, above)),
    ...Object.entries(properties).flatMap(([name, each]) => {
      const path = above ? `${above}.${name}` : name;
      return [{ path, schema: each, isRequired: required.includes(name) }, ...keysIn(each, path)];
    }),
    ...(typeof additionalProperties === 'object'
      ? keysIn(additionalProperties, `${above}.NAME`)
      : []),
    ...(items && !Array.isArray(items) ? keysIn(items, `${above}[]`) : []),
  ];
}

function rowOf({ path, schema, isRequired }: Key): string {
  if (!schema.description) throw new Error(`${path} needs a .describe() in src/config`);
  const [meaning, leftOut] = schema.description.split(/ Left out: (.*)\.$/);
  const written = [schema.default ?? []].flat().filter((each) => typeof each !== 'object');
  const fallback = leftOut ?? written.map((each) => `\`${each}\``).join(', ');
  const cells = [
    `\`${path}\``,
    formsOf(schema).join(', '),
    isRequired ? 'required' : fallback,
    meaning,
  ];
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

/** What may be written, in words. */
function formsOf(schema: JsonSchema): string[] {
  const { title, anyOf, items, maxItems, minimum, maximum } = schema;
  if (title) return [title];
  const choices = schema.enum ?? schema.examples ?? ('const' in schema && [schema.const]);
  if (choices) return [...new Set(choices.map((choice) => `\`${choice}\``))];
  if (anyOf?.some(({ format }) => format === 'date-time')) return ['time'];
  if (anyOf) return [...new Set(anyOf.flatMap(formsOf))];
  if (Array.isArray(items)) return [`list of ${items.length}`];
  if (items) return [maxItems ? `list of up to ${maxItems}` : 'list'];
  if (minimum !== undefined && maximum !== undefined) return [`${minimum} to ${maximum}`];
  const types = [schema.type ?? []].flat().filter((type) => type !== 'null');
  return types.map((type) => (type === 'object' ? 'keys' : (TYPE_WORDS.get(type) ?? type)));
}
