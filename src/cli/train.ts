import type { AssetDefinition } from '../asset/definition.js';
import { neededInputs } from '../asset/model-parts.js';
import { chooseAssets } from '../config/choose-assets.js';
import { loadConfig } from '../config/load-config.js';
import { loadFittingModels } from '../gateway/stored-models.js';
import { trainFromHistory } from '../gateway/training/train-from-history.js';
import { History, type HistoryReader } from '../store/history.js';
import { ModelStore } from '../store/models.js';
import { UserError } from '../user-error.js';
import { showProgress } from './progress.js';
import { storedOtherwiseLines } from './stored-otherwise.js';

interface TrainOptions {
  readonly config: string;
  readonly asset?: string;
  readonly seed?: number;
  readonly undoReset?: boolean;
}

export async function trainCommand({
  config: path,
  asset: name,
  seed,
  undoReset,
}: TrainOptions): Promise<void> {
  const config = await loadConfig(path);
  const history = History.read(config.dataFolder);
  const assets = chooseAssets(config, name);
  const ready = assets.filter((asset) => hasHistory(history, asset));
  if (ready.length === 0) {
    throw new UserError(
      `${config.dataFolder}: there is no history to train on. ` +
        'Add some with `trimtab import FILE`, or let `trimtab run` collect it.',
    );
  }
  const store = ModelStore.open(config.dataFolder);
  const progress = showProgress('Training');
  const trainings = ready.map((asset, index) =>
    trainFromHistory(history, asset, {
      seed,
      resetAtMs: undoReset ? undefined : store.resetAtMs(asset.name),
      inUse: loadFittingModels(store, asset, { use: 'newest' }).models,
      nowMs: Date.now(),
      automatic: false,
      onProgress: (fraction) => progress.update((index + fraction) / ready.length),
    }),
  );
  progress.done();
  history.close();
  if (undoReset) for (const asset of ready) store.undoReset(asset.name);
  store.add(trainings.flatMap(({ models }) => models));
  store.close();
  for (const asset of assets) {
    const findings = trainings[ready.indexOf(asset)]?.findings ?? ['No history, so not trained'];
    console.log([asset.name, ...findings.map((line) => line && `  ${line}`), ''].join('\n'));
  }
}

/** Throws where there is history, but a tag that a model needs has no part in it. */
function hasHistory(history: HistoryReader, asset: AssetDefinition): boolean {
  const summary = history.summary(asset);
  const isEmpty = summary.frameCount === 0;
  const lacking = neededInputs(asset).filter(({ name }) => summary.withoutHistory.includes(name));
  if (!isEmpty && lacking.length === 0) return true;
  const otherwise = storedOtherwiseLines(asset, summary);
  if (isEmpty && otherwise.length === 0) return false;
  const unknown = lacking
    .filter(({ name }) => !summary.storedOtherwise.some((stored) => stored.name === name))
    .map(
      ({ from, writtenAt }) =>
        `${writtenAt}: unknown tag ${from} in asset ${asset.name}: history has no value of it. ` +
        'Correct the name, or import a file with that column.',
    );
  throw new UserError([...otherwise, ...unknown].join('\n'));
}
