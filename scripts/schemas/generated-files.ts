import { editorSchema, writtenConfigSchema } from './config.js';
import { toJsonSchema } from './json-schema.js';
import { keysPage } from './keys-page.js';
import { MESSAGES } from './messages.js';

const jsonText = (schema: object): string => `${JSON.stringify(schema, null, 2)}\n`;

/** The text of each generated file, by its path from the project's root. */
export function generatedFiles(): Map<string, string> {
  return new Map([
    ['schemas/config.json', jsonText(editorSchema())],
    ['docs/keys.md', keysPage(writtenConfigSchema())],
    ...Object.entries(MESSAGES).map(([name, { topics, schema }]): [string, string] => {
      const title = topics.map((topic) => `trimtab/+/${topic}`).join(', ');
      // Not every validator knows formats, and the pattern beside one says the same.
      const written = toJsonSchema(schema, (node) => delete node.format);
      return [`schemas/messages/${name}.json`, jsonText({ title, ...written })];
    }),
  ]);
}
