import { beforeAll, expect, it } from 'vitest';
import { AssetPipeline } from '../../src/asset/pipeline.js';
import { trainFromFrames } from '../../src/gateway/training/train-from-history.js';
import { DAY, frames, MINUTE, plant, plus, TAGS } from '../analytics/monitor/rig.js';
import { assetFrom } from '../config/written-config.js';
import { rawFrame } from './raw-frame.js';

let [asset, models] = [undefined, undefined];

beforeAll(async () => {
  asset = await assetFrom({
    tags: { rate: { formula: '1000 * coal / load' } },
    benchmark: { minimize: 'rate', conditions: { load: 30 }, levers: ['o2'] },
    monitors: { process: { tags: TAGS } },
  });
  const next = plant(1);
  const history = frames(4 * DAY, (minute) => rawFrame(asset, minute * MINUTE, next()));
  const source = { mostFrames: history.length, frames: () => history };
  const trained = trainFromFrames(asset, source, { onProgress() {} }).models;
  models = new Map(trained.map(({ part, body }) => [part, { version: 1, body }]));
});

it.each([
  ['a new setting that beats the benchmark', { o2: -1.2, flue: -4.8, coal: -3 }, 'novel'],
  ['the same setting with no gain', { o2: -1.2, flue: -4.8 }, 'anomalous'],
  ['the same gain from a feeder that reads low', { coal: -3 }, 'anomalous'],
])("by the asset's own benchmark, %s", (_, changes, status) => {
  const [pipeline, next] = [new AssetPipeline(asset, models), plant(2, [200])];
  const statuses = frames(600, (minute) => {
    pipeline.step(rawFrame(asset, minute * MINUTE, plus(next(), minute < 300 ? {} : changes)));
    return pipeline.watch.verdictAt(0).status;
  });
  expect([...new Set(statuses.slice(340))]).toEqual([status]);
});
