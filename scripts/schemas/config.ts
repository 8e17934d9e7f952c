// The configuration as it is written, which is more than zod sees: the loader has by then filled
// in the environment, read tag lists and written out templates.
import { z } from 'zod';
import { assetSchema } from '../../src/config/asset-schema.js';
import { configSchema } from '../../src/config/config-schema.js';
import { modbusSourceSchema } from '../../src/config/modbus-schema.js';
import { opcuaSourceSchema } from '../../src/config/opcua-schema.js';
import { tagName } from '../../src/config/scalars.js';
import { strideSchema } from '../../src/config/templates.js';
import { type JsonSchema, toJsonSchema } from './json-schema.js';

const FILLED_IN_LATER = String.raw`\$\{[A-Za-z_]\w*\}|\{n\}`;

const keysOf = (schema: JsonSchema): Record<string, JsonSchema> => schema.properties ?? {};

/** Text that has yet to be filled in cannot be held to a pattern or a list of choices. */
function allowPlaceholders(node: JsonSchema): void {
  delete node.format;
  if (node.pattern && !node.pattern.endsWith(FILLED_IN_LATER))
    node.pattern += `|${FILLED_IN_LATER}`;
  const choices = node.enum ?? [node.const];
  if (!choices.some((choice) => typeof choice === 'string')) return;
  node.anyOf = [{ enum: choices }, { type: 'string', pattern: FILLED_IN_LATER }];
  for (const keyword of ['enum', 'const', 'type'] as const) delete node[keyword];
}

function partOf(schema: z.ZodType, adjust?: (node: JsonSchema) => void): JsonSchema {
  const { $schema: _, ...part } = toJsonSchema(schema, adjust);
  return part;
}

function orShorthand({ description, ...full }: JsonSchema, short: JsonSchema): JsonSchema {
  return { description, anyOf: [short, full] };
}

export function writtenConfigSchema(adjust?: (node: JsonSchema) => void): JsonSchema {
  const [modbus, opcua, asset] = [modbusSourceSchema, opcuaSourceSchema, assetSchema].map(
    (schema) => partOf(schema, adjust),
  );
  keysOf(keysOf(modbus).tags.additionalProperties as JsonSchema).stride = partOf(strideSchema);
  for (const keys of [modbus, opcua].map(keysOf)) {
    keys.tags = orShorthand(keys.tags, { title: 'path', type: 'string' });
  }
  const benchmark = keysOf(keysOf(asset).benchmark);
  benchmark.levers.items = orShorthand(benchmark.levers.items as JsonSchema, partOf(tagName));
  benchmark.price = orShorthand(benchmark.price, partOf(z.number().positive()));

  // The URL tells an editor which protocol's keys to offer, unless it comes from the environment.
  keysOf(modbus).url.pattern = `^(modbus|MODBUS)-|${FILLED_IN_LATER}`;
  keysOf(opcua).url.pattern = `^(opc|OPC)\\.|${FILLED_IN_LATER}`;
  const source = { anyOf: [modbus, opcua] };
  const config = toJsonSchema(configSchema, adjust);
  for (const [key, each] of Object.entries({ sources: source, assets: asset })) {
    const { description } = keysOf(config)[key];
    keysOf(config)[key] = { description, type: ['object', 'null'], additionalProperties: each };
  }
  return config;
}

export function editorSchema(): JsonSchema {
  return { title: 'Trimtab configuration', ...writtenConfigSchema(allowPlaceholders) };
}
