import { Workspace } from '../../scripts/support/trimtab.js';
import { boilerAsset, boilerCsv } from '../daemon/small-boiler.js';

export const SAMPLE_MS = 600_000;
/** It would run, or end a script, if it were ever taken for markup. */
export const MARKUP_TAG = '</script><img src=x onerror=alert(1)>';
export const MARKUP_ASSET = '<img src=y>锅炉';

/** Two weeks of a boiler that burns 2 more for each 1 of oxygen, trained on. */
export async function trainedBoiler(otherAssets = {}) {
  const asset = boilerAsset({
    sample: '10m',
    tags: { rate: { formula: '1000 * coal / load', unit: 'g/kWh' }, [MARKUP_TAG]: { from: 'o2' } },
    benchmark: { minimize: 'rate', conditions: { load: 10 }, levers: [MARKUP_TAG] },
    monitors: { process: { tags: ['load', 'coal', MARKUP_TAG] } },
  });
  const workspace = new Workspace({
    gateway: 'plant',
    timezone: 'Asia/Shanghai',
    assets: { [MARKUP_ASSET]: asset, ...otherAssets },
  });
  await workspace.run('import', workspace.write('a.csv', boilerCsv(0, 2000, SAMPLE_MS)));
  await workspace.run('train');
  return workspace;
}

/** Later days, in which the coal feeder reads 10 % high for ten hours. */
export function laterCsvWithFault() {
  const lines = boilerCsv(2000, 2800, SAMPLE_MS).split('\n');
  const faulty = (line) =>
    line.replace(/^([^,]*,[^,]*,)([^,]*)/, (_, head, coal) => head + 1.1 * coal);
  return lines.map((line, at) => (at > 300 && at <= 360 ? faulty(line) : line)).join('\n');
}
