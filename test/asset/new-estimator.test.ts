import { expect, it } from 'vitest';
import { MINUTE_MS, START_MS } from '../../scripts/support/soft-sensor-runs.js';
import { AssetPipeline } from '../../src/asset/pipeline.js';
import { plain, rowsOf, train } from '../analytics/soft-sensor/rig.js';
import { assetFrom } from '../config/written-config.js';
import { rawFrame } from './raw-frame.js';

it('a retrained soft sensor goes on from the lags that the old one had filled', async () => {
  const rows = rowsOf(700, (ago, _, noise) => 2 * ago(0, 10) + 0.01 * noise());
  const asset = await assetFrom({ sample: '1m', softSensors: { y_now: plain } });
  const modelsOf = (version, some) =>
    new Map([['soft-sensors/y_now', { version, body: train(plain, some), released: true }]]);
  const pipeline = new AssetPipeline(asset, modelsOf(1, rows.slice(0, 300)));
  const step = (at) => {
    const [a, b, c] = rows[at];
    const { displays } = pipeline.step(rawFrame(asset, START_MS + at * MINUTE_MS, { a, b, c }));
    return displays.find(({ subtopic }) => subtopic === 'soft-sensors/y_now').shown;
  };
  expect(step(600).reason).toBe('warming up');
  for (let at = 601; at < 620; at++) step(at);
  pipeline.useModels(modelsOf(2, rows.slice(300, 600)));
  for (let at = 620; at < 640; at++) expect(step(at).value).toBeCloseTo(rows[at][3], 1);
});
