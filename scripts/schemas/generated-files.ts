import { editorSchema, writtenConfigSchema } from './config.js';
import { keysPage } from './keys-page.js';

const jsonText = (schema: object): string => `${JSON.stringify(schema, null, 2)}\n`;

/** The text of each generated file, by its path from the project's root. */
export function generatedFiles(): Map<string, string> {
  return new Map([
    ['schemas/config.json', jsonText(editorSchema())],
    ['docs/keys.md', keysPage(writtenConfigSchema())],
  ]);
}
