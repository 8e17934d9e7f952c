import { existsSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { chooseAssets } from '../config/choose-assets.js';
import { loadConfig } from '../config/load-config.js';
import { storedLedger } from '../gateway/report/ledger.js';
import { studyAsset } from '../gateway/report/study.js';
import { History } from '../store/history.js';
import { ModelStore } from '../store/models.js';
import { UserError } from '../user-error.js';
import { assetChapter } from '../web/report/chapter.js';
import { reportPage } from '../web/report/page.js';
import { showProgress } from './progress.js';
import { storedOtherwiseLines } from './stored-otherwise.js';

export interface ReportOptions {
  readonly config: string;
  readonly asset?: string;
  readonly output?: string;
}

export async function reportCommand(options: ReportOptions): Promise<void> {
  const { output = 'report.html' } = options;
  checkOutput(output);
  const config = await loadConfig(options.config);
  const assets = chooseAssets(config, options.asset);
  const setting = { timeZone: config.timezone ?? 'UTC', assetCount: assets.length };
  const history = History.read(config.dataFolder);
  const store = ModelStore.read(config.dataFolder);
  const nowMs = Date.now();
  const progress = showProgress('Reporting');
  // Each asset's history is let go before the next is read.
  const chapters = assets.map((asset, index) => {
    const onProgress = (done: number): void => progress.update((index + done) / assets.length);
    onProgress(0);
    const study = studyAsset(asset, history, store, onProgress);
    const unused = storedOtherwiseLines(asset, history.summary(asset));
    const ledger = storedLedger(asset, store, nowMs);
    return assetChapter({ ...study, ledger, notices: [...unused, ...study.notices] }, setting);
  });
  progress.done();
  store.close();
  history.close();
  const page = reportPage({ ...setting, gateway: config.gateway, nowMs, chapters });
  writeFileSync(output, page);
  const lines = chapters.map(({ name, headlines }) => `${name}: ${headlines.join('; ')}`);
  process.stdout.write(`${[...lines, `Wrote ${output}. Open it in a browser.`].join('\n')}\n`);
}

/** A slip of the hand must not put a page in the place of a configuration or an export. */
function checkOutput(path: string): void {
  if (!existsSync(dirname(path))) {
    throw new UserError(`${path}: there is no folder ${dirname(path)}. Make it, or change -o.`);
  }
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing && !(existing.isFile() && /\.html?$/i.test(path))) {
    throw new UserError(`${path} exists, and is not an HTML file. Name another with -o.`);
  }
}
