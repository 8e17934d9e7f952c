// Writes the JSON Schemas and the page of keys.
import { mkdirSync, writeFileSync } from 'node:fs';
import { generatedFiles } from './schemas/generated-files.js';

for (const [path, text] of generatedFiles()) {
  const file = new URL(`../${path}`, import.meta.url);
  mkdirSync(new URL('.', file), { recursive: true });
  writeFileSync(file, text);
}
