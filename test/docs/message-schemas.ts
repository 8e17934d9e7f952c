import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';

const FOLDER = 'schemas/messages';
const ajv = new Ajv({ strict: true, allowUnionTypes: true });

/** The shipped schemas let later versions add fields. Today's may have none that they lack. */
const closed = (_key, node) =>
  node?.type === 'object' && node.properties ? { additionalProperties: false, ...node } : node;

const schemas = readdirSync(FOLDER).map((file) => {
  const text = readFileSync(`${FOLDER}/${file}`, 'utf8');
  const filters = JSON.parse(text).title.split(', ').join('|');
  return {
    name: file.replace('.json', ''),
    topics: new RegExp(`^(${filters.replaceAll('+', '[^/]+').replaceAll('/#', '(/backfill)?')})$`),
    forms: [JSON.parse(text), JSON.parse(text, closed)].map((schema) => ajv.compile(schema)),
  };
});

/** Throws for a message that its topic's schema refuses. Gives the variants that were seen. */
export function variantsOf(messages) {
  const seen = new Set<string>();
  for (const { topic, payload } of messages) {
    const schema = schemas.find(({ topics }) => topics.test(topic));
    if (!schema) throw new Error(`No schema is for ${topic}`);
    for (const validate of schema.forms) {
      if (validate(payload)) continue;
      const faults = JSON.stringify(validate.errors.filter(({ keyword }) => keyword !== 'enum'));
      throw new Error(`${topic} ${JSON.stringify(payload)} does not fit: ${faults}`);
    }
    const { status, kind, action, reason, cause } = payload;
    seen.add([schema.name, status ?? kind ?? action, reason ?? cause].filter(Boolean).join(' '));
    for (const field of Object.keys(payload)) seen.add(`${schema.name}.${field}`);
    if (/\/backfill$/.test(topic)) seen.add(`${schema.name} backfill`);
    if (/\/groups\//.test(topic)) seen.add(`${schema.name} of a group`);
  }
  return [...seen];
}
