// Runs each measurement in eval/ or bench/, and prints its figures against their targets.
import { readdirSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { figureText, type Measurement, meetsTarget } from './figure.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string', multiple: true } },
});
const [folder, dataFolder] = positionals;
const known = readdirSync(new URL(folder, import.meta.url)).map((file) => basename(file, '.ts'));
const chosen = values.only ?? known;

if ((folder === 'eval' && !dataFolder) || chosen.some((name) => !known.includes(name))) {
  const data = folder === 'eval' ? 'DATA_FOLDER ' : '';
  console.error(`Usage: npm run ${folder} -- ${data}[--only NAME]\nNames: ${known.join(', ')}`);
  process.exit(2);
}

for (const name of chosen) {
  console.log(`\n## ${name}`);
  const measure: Measurement = (await import(`./${folder}/${name}.ts`)).default;
  for (const figure of await measure(resolve(dataFolder ?? '.'))) {
    console.log(figureText(figure));
    if (!meetsTarget(figure)) process.exitCode = 1;
  }
}
